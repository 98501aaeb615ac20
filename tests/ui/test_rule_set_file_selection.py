"""Tests of the "From a file" item of the rule set list in the New campaign dialog."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.ui.framework import rule_set_input

DEFINITION = 'title = "Slow going"\n[travel]\nper_day = 9\n'


@pytest.fixture
def create_campaign_from_file(driver, monkeypatch):
    """Return a function that selects the file `path`, creates the campaign, and returns the list's displayed title."""

    def create_campaign(path, message_handler=None):
        monkeypatch.setattr(rule_set_input, "prompt_for_open_path", lambda *_: path)
        titles = []

        def select_file(dialog):
            combo_box = dialog.rule_set_combo
            QTest.keyClick(combo_box, Qt.Key.Key_Down)
            if message_handler:
                driver.handle_next_dialog(message_handler)
            QTest.keyClick(combo_box, Qt.Key.Key_End)
            titles.append(combo_box.currentText())
            driver.click_button("Create", dialog)

        old_path = driver.campaign.path
        driver.handle_next_dialog(select_file)
        driver.click_menu_item("File/New")
        assert driver.campaign.path != old_path
        return titles[0]

    return create_campaign


def test_valid_file_is_selected_and_stored_in_the_campaign(driver, create_campaign_from_file, tmp_path):
    (path := tmp_path / "slow.toml").write_text(DEFINITION)
    assert create_campaign_from_file(path) == driver.view_model.rule_set.title == "Slow going"
    assert "per_day = 9" in driver.campaign.definitions["slow-going"]


def test_cancelled_file_dialog_restores_the_previous_selection(driver, create_campaign_from_file):
    assert create_campaign_from_file(None) == driver.view_model.rule_set.title
    assert driver.view_model.rule_set.id == "clocks"


def test_invalid_file_is_reported_and_restores_the_previous_selection(driver, create_campaign_from_file, tmp_path):
    (path := tmp_path / "bad.toml").write_text("[travel]\nper_dya = 3\n")
    messages = []

    def close_message_box(message_box):
        messages.append(message_box.text())
        message_box.accept()

    assert create_campaign_from_file(path, close_message_box) == driver.view_model.rule_set.title
    assert driver.view_model.rule_set.id == "clocks"
    assert "travel.per_dya" in messages[0]
