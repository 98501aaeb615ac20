"""Benchmarks of the players' window, whole-map fog changes, search and a long journal."""

import random
import statistics

from PySide6.QtWidgets import QApplication

from app.campaign.creation import create_campaign
from app.ui.features.journal.panel import JournalPanel
from app.ui.features.key.panel import KeyPanel
from app.ui.features.players.controller import PlayerViewController
from app.ui.features.search import SearchPanel
from maps.generate import GeneratorOptions, generate_world
from tests.benchmarks import Measurement, measure_ms
from tests.benchmarks.play import (
    create_long_campaign,
    measure_action_and_repaint_ms,
    stage_random_journey,
    summarize_durations,
)
from tests.benchmarks.window_setup import open_window, use_temporary_home, wait_for_window_render


def measure_turns(driver, turn_count=30):
    rng, campaign = random.Random(1), driver.campaign
    for _ in range(turn_count):
        if not campaign.state.has_journey:
            stage_random_journey(campaign, rng, 4)
            campaign.commit_changes("Journey")
            wait_for_window_render(driver.window)
        yield measure_action_and_repaint_ms(driver, driver.window.journey.resume_travel)


def measure_fog_commands(path):
    with open_window(path) as driver:
        commands = driver.window.commands
        yield summarize_durations("1000x1000: a Turn, one window", list(measure_turns(driver)), 50)
        commands["players.toggle_window"].trigger()
        driver.window.findChild(PlayerViewController).player_window.resize(1920, 1080)
        wait_for_window_render(driver.window, 1)
        yield summarize_durations("1000x1000: a Turn, both windows", list(measure_turns(driver)), 50)
        for command_id, name in (
            ("players.reveal_map", "reveal the whole map"),
            ("players.hide_map", "hide the whole map"),
            ("edit.undo", "undo"),
        ):
            yield Measurement(
                f"1000x1000: {name}, saved and on both screens",
                measure_action_and_repaint_ms(driver, commands[command_id].trigger),
            )


def measure_panels(path):
    with open_window(path) as driver:
        window = driver.window
        search_panel, journal_panel, key_panel = map(window.findChild, (SearchPanel, JournalPanel, KeyPanel))
        yield summarize_durations("10,000 Turns: a Turn", list(measure_turns(driver)), 50)
        yield Measurement(
            "The key, refreshed", statistics.median(measure_ms(key_panel.update_content) for _ in range(20))
        )
        journal_panel.filter_input.setText("no such words")
        slice_times_ms = []
        while not journal_panel.is_loaded:
            slice_times_ms.append(measure_ms(QApplication.processEvents))
        yield Measurement(
            "10,000 Turns: the whole journal searched",
            sum(slice_times_ms),
            comment=f"in slices of {max(slice_times_ms):.0f} ms",
        )
        journal_panel.filter_input.clear()
        yield Measurement(
            "10,000 Turns: filtered by sort",
            measure_action_and_repaint_ms(driver, lambda: journal_panel.category_input.setCurrentText("Encounters")),
        )
        yield Measurement(
            "5,000 places: Search opened",
            measure_action_and_repaint_ms(driver, search_panel.focus_search_field),
            target=100,
        )
        keystroke_times_ms = [
            measure_action_and_repaint_ms(
                driver, lambda length=length: search_panel.query_input.setText("line site 42"[:length])
            )
            for length in range(1, 13)
        ]
        yield summarize_durations("5,000 places: a letter typed in Search", keystroke_times_ms, 16)


def run_benchmarks():
    with use_temporary_home() as directory:
        create_campaign(directory / "large.hexwend", generate_world(GeneratorOptions(8, 1000, 1000, "inland")), seed=8)
        yield from measure_fog_commands(directory / "large.hexwend")
        create_long_campaign(directory / "long.hexwend", 10_000, 5000, 1)
        yield from measure_panels(directory / "long.hexwend")
