"""Tests of the Help menu."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QTextBrowser


def test_shortcut_list_shows_command_text_without_history_label(driver):
    driver.view_model.set_state("Custom history label", replace(driver.view_model.state, afloat=True))
    driver.click_menu_item("Help/Keyboard and mouse")
    dialog = next(dialog for dialog in driver.window.findChildren(QDialog) if dialog.isVisible())
    shortcut_text = dialog.findChild(QTextBrowser).toPlainText()
    assert "Ctrl+Z\nUndo\n" in shortcut_text
    assert "Custom history label" not in shortcut_text
