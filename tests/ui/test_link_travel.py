"""Tests of the token while the party is part of the way along a point-crawl link."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from rules.model.orders import Depart, Proceed
from tests.builders import add_way, create_point_world, parse_coordinate
from tests.campaigns import NO_STOP_RULES, open_campaign


def test_token_rests_on_the_link_and_can_be_dragged_from_there(create_driver, tmp_path):
    world = create_point_world([(0, 0), (6, 0)])
    add_way(world, "road", "1 2", length=6)
    driver = create_driver(open_campaign(tmp_path / "a.hexwend", world, "1", house_rules=NO_STOP_RULES))
    driver.campaign.execute_order("Depart", Depart(parse_coordinate(world, "2")))
    driver.campaign.execute_order("Proceed", Proceed(), {"Event Die": 6})
    progress, position = float(driver.view_model.state.progress), driver.canvas.get_token_position()
    assert 0.1 < progress < 1 and position.real == pytest.approx(6 * progress, abs=0.15)
    point = driver.canvas.camera.to_screen(position.real, position.imag).toPoint()
    QTest.mousePress(driver.canvas, Qt.MouseButton.LeftButton, pos=point)
    assert driver.canvas.is_dragging
    driver.press_keys("Escape")
