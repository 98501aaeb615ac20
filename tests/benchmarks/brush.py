"""Benchmarks of editing a map of one million hexes through the window."""

import os
import statistics
import tempfile
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.campaign.campaign import Campaign
from app.campaign.creation import create_campaign
from app.ui.framework import theme
from app.ui.main import create_main_window
from maps.edit.extent import Extent
from maps.generate import GeneratorOptions, generate_world
from maps.model.terrain import get_terrain_code
from tests.benchmarks import Measurement, compute_p95, measure_ms

LEFT_BUTTON, SHIFT_MODIFIER, NO_MODIFIER = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.NoModifier,
)


def run_benchmarks():
    application = QApplication([])
    theme.apply_theme(application)
    with tempfile.TemporaryDirectory() as directory:
        os.environ["HEXWEND_HOME"] = directory
        create_campaign(
            path := Path(directory, "large.hexwend"), generate_world(GeneratorOptions(5, 1000, 1000, "inland"))
        )
        window = create_main_window(Campaign(path))
        window.showNormal()
        window.resize(1920, 1080)
        yield from _measure_editing(window)
        window.close()
        window.view_model.campaign.close()


def _measure_editing(window):
    canvas, campaign, tools = window.canvas, window.view_model.campaign, window.tools.tools_by_id
    window.tools.activate_tool("terrain")
    brush, center = tools["terrain"], window.view_model.map.get_center(window.view_model.state.position.coordinate)

    def wait_for_canvas_render():
        while not canvas.is_fully_rendered:
            QApplication.processEvents()

    def measure_action_and_repaint_ms(action):
        """Return the milliseconds needed to run `action` and repaint the canvas."""
        return measure_ms(lambda: (action(), canvas.repaint()))

    def measure_strokes(name, scale):
        canvas.set_camera(*center, scale)
        paint_times_ms, commit_times_ms = [], []
        for index, terrain in enumerate(("Jungle", "Badlands", "Swamp") * 2):
            brush.palette.select_value(get_terrain_code(terrain))
            points = [QPoint(300 + round(step * max(scale, 8)), 300 + index * 70) for step in range(14)]
            QTest.mousePress(canvas, LEFT_BUTTON, NO_MODIFIER, points[0])
            for point in points[1:]:
                wait_for_canvas_render()
                paint_times_ms.append(measure_action_and_repaint_ms(lambda point=point: QTest.mouseMove(canvas, point)))
            wait_for_canvas_render()
            commit_times_ms.append(
                measure_ms(lambda end=points[-1]: QTest.mouseRelease(canvas, LEFT_BUTTON, NO_MODIFIER, end))
            )
        yield Measurement(
            f"{name}: a dab on screen, p95",
            compute_p95(paint_times_ms),
            target=16,
            comment=f"median {statistics.median(paint_times_ms):.1f} ms",
        )
        yield Measurement(
            f"{name}: the stroke committed",
            statistics.median(commit_times_ms),
            target=50,
            comment=f"worst {max(commit_times_ms):.0f} ms",
        )

    for brush_size, scale in ((1, 64), (3, 64), (10, 16), (30, 4)):
        brush.size_input.setValue(brush_size)
        yield from measure_strokes(f"Brush of size {brush_size}, hexes of {scale} px", scale)
    brush.size_input.setValue(1)
    for tool, mode, name in (("regions", "brush", "Region brush"), ("terrain", "erase", "Eraser")):
        window.tools.activate_tool(tool)
        tools[tool].mode_switch.select_value(mode)
        yield from measure_strokes(name, 64)
    brush.mode_switch.select_value("brush")
    grown_extent = Extent.from_map(window.view_model.map).add_margins(10, 0, 0, 0)
    yield Measurement(
        "Grow by ten columns",
        measure_ms(lambda: tools["map"].resize_map(grown_extent)),
    )
    window.commands["edit.select_all"].trigger()
    yield Measurement("Clear every hex", measure_ms(window.commands["edit.delete"].trigger))
    window.tools.activate_tool("terrain")
    fill_times_ms = []
    for terrain in ("Jungle", "Badlands", "Swamp"):
        brush.palette.select_value(get_terrain_code(terrain))
        wait_for_canvas_render()
        fill_times_ms.append(
            measure_action_and_repaint_ms(
                lambda: QTest.mouseClick(canvas, LEFT_BUTTON, SHIFT_MODIFIER, QPoint(500, 900))
            )
        )
    yield Measurement(
        "Fill a million hexes, and save",
        statistics.median(fill_times_ms),
        comment=f"the first {fill_times_ms[0]:.0f} ms",
    )
    yield Measurement("Undo that", measure_ms(campaign.undo_changes))
