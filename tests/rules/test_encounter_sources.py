"""Tests of the tables and the rolls from which encounters come."""

from contextlib import closing
from itertools import product

import pytest

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from rules.model.orders import MakeCamp, Relocate, Rest
from rules.systems.clocks.danger import replace_enemy_pool
from rules.systems.clocks.state import DANGER, get_danger
from rules.tables.assignments import TableTarget
from rules.tables.rolling import roll_table
from tests.builders import create_hex_world, paint_terrain
from tests.rules.clocks_driver import ClocksDriver
from tests.rules.definition_driver import DefinitionDriver
from tests.rules.rules_driver import RulesDriver


def test_encounter_after_nightfall_in_a_daytime_turn_uses_the_night_table():
    game = RulesDriver().update_state(elapsed_minutes=20 * 60)
    for time in ("day", "night"):
        game.add_table(time, [f"A {time} hag"], TableTarget("terrain_kind", "plains"), time=time)
    event = game.execute_order(Rest(), {"Event Die": 1}).get_event("encounter")
    assert (event.minute, event.data["what"]) == (22 * 60, "A night hag")


def test_pool_replaces_rolled_land_enemies_at_sea_and_keeps_entered_ones():
    world = create_hex_world()
    paint_terrain(world, "Ocean", "0506")
    game = ClocksDriver(world)
    for kind, name in (("plains", "Wolf"), ("ocean", "Shark")):
        game.add_table(name, [f"{name} (HD 2)"], TableTarget("terrain_kind", kind), purpose="enemy")
    danger = get_danger(game.execute_order(MakeCamp()).state)
    game.set_slot(DANGER, replace_enemy_pool(danger, [*danger.pool, "Sable"]))
    game.board_vessel("canoe").execute_order(Relocate(game.get_position("0506"))).execute_order(MakeCamp())
    assert get_danger(game.state).pool == ("Sable", *["Shark"] * 2 * len(danger.pool))


@pytest.mark.parametrize(("frequency", "expected_count"), [("normal", 6), ("double", 12)])
def test_cairn_encounters_scale_over_all_roll_combinations(frequency, expected_count):
    game, event_kinds = DefinitionDriver("cairn", rules={"encounter_frequency": frequency}), []
    for event_face, extra_face in product(range(1, 7), repeat=2):
        rolls = {"Event die": event_face, "Twice as many encounters": extra_face}
        result = game.preview_order(Rest(), rolls, is_unattended=True)
        event_kinds += [event.kind for event in result.events]
    assert [event_kinds.count(kind) for kind in ("encounter", "sign", "rule-choice")] == [expected_count] * 2 + [6]


def test_regional_tables_of_the_sample_also_yield_terrain_rows(tmp_path):
    create_sample_campaign(tmp_path / "a.hexwend", seed=1)
    with closing(Campaign(tmp_path / "a.hexwend")) as campaign:
        library = campaign.table_library
    for region, suffix in product(("Hushwood", "The Sallows"), ("encounters", "by night")):
        table = library.get_table(f"{region}: {suffix}")
        results = [roll_table(library, table, 1, number) for number in range(40)]
        assert len({result.public_name for result in results}) >= 12
        assert all(result.read_aloud for result in results)
