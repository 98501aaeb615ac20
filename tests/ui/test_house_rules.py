import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QSpinBox, QWidget

from app.campaign.house_rules import get_settings_tree
from app.ui.features import house_rules
from tests.builders import create_hex_world
from tests.campaigns import open_campaign
from tests.ui.window_driver import LEFT, NO_MODIFIERS


@pytest.fixture
def driver(create_driver, tmp_path):
    return create_driver(open_campaign(tmp_path / "c.hexwend", create_hex_world(terrain="Swamp"), "0505"))


def get_overrides(driver):
    return dict(driver.campaign.records["house_rules"])


def create_dialog_runner(driver, menu_path="Rules/House rules"):
    """Return a decorator that clicks `menu_path` and immediately runs the decorated handler on the dialog."""

    def run_dialog(handler):
        driver.handle_next_dialog(handler)
        driver.click_menu_item(menu_path)

    return run_dialog


def search_settings(dialog, query):
    dialog.search_field.setFocus()
    dialog.search_field.selectAll()
    QTest.keyClicks(dialog.search_field, query)
    QTest.keyClick(dialog.search_field, Qt.Key.Key_Return)
    QApplication.processEvents()


def find_field(dialog, key):
    QApplication.processEvents()
    return next(widget for widget in dialog.findChildren(QWidget, key) if widget.isVisible())


def type_number(spin_box, number):
    spin_box.selectAll()
    QTest.keyClicks(spin_box, str(number))


def list_visible_labels(dialog):
    QApplication.processEvents()
    return [label.text() for label in dialog.findChildren(QLabel) if label.isVisible()]


def test_dialog_shows_every_setting_and_unmodified_accept_is_no_op(driver):
    undo_entry, widget_names = driver.campaign.undo_entry, set()

    @create_dialog_runner(driver)
    def collect_widget_names(dialog):
        dialog.tree.expandAll()
        while True:
            widget_names.update(widget.objectName() for widget in dialog.findChildren(QWidget))
            if not dialog.tree.itemBelow(dialog.tree.currentItem()):
                break
            QTest.keyClick(dialog.tree, Qt.Key.Key_Down)
        driver.click_button("OK", dialog)

    assert {".".join(leaf.key) for leaf in get_settings_tree().iter_leaves()} <= widget_names
    assert (driver.campaign.undo_entry, get_overrides(driver)) == (undo_entry, {})


def test_first_page_has_twelve_settings_and_sets_encounter_frequency(driver):
    @create_dialog_runner(driver)
    def edit_first_page(dialog):
        leaf_names = {".".join(leaf.key) for leaf in get_settings_tree().iter_leaves()}
        assert len(leaf_names & {widget.objectName() for widget in dialog.findChildren(QWidget)}) == 12
        QTest.keyClicks(find_field(dialog, "encounter_frequency"), "Twice")
        assert "Random encounters  ●" in list_visible_labels(dialog)
        driver.click_button("OK", dialog)

    assert get_overrides(driver) == {"encounter_frequency": "double"}


def test_changed_settings_are_marked_and_are_one_undo_step(driver):
    @create_dialog_runner(driver)
    def edit_settings(dialog):
        search_settings(dialog, "sight from")
        type_number(find_field(dialog, "sight.hills"), 5)
        assert {"Sight from hills  ●", "Sight from mountains"} <= set(list_visible_labels(dialog))
        search_settings(dialog, "chance jungle")
        type_number(find_field(dialog, "mishaps.chances.jungle.horse"), 9)
        driver.click_button("OK", dialog)

    assert get_overrides(driver) == {"sight": {"hills": 5}, "mishaps": {"chances": {"jungle": {"horse": 9}}}}
    driver.click_menu_item("Edit/Undo")
    assert get_overrides(driver) == {} and driver.campaign.rules.sight.hills == 2


def test_changed_settings_can_be_filtered_and_reset(driver):
    driver.click_menu_item("Rules/Mishaps")
    driver.click_menu_item("Rules/Getting lost/Never")

    @create_dialog_runner(driver)
    def filter_and_reset_settings(dialog):
        QTest.mouseClick(dialog.modified_check_box, LEFT, pos=QPoint(8, 8))
        assert [text for text in list_visible_labels(dialog) if "●" in text] == [
            "Getting lost  ●",
            "Test for mishaps  ●",
        ]
        driver.click_button("Reset to off", dialog)
        QApplication.processEvents()
        driver.click_button("OK", dialog)

    assert get_overrides(driver) == {"lost_style": "never"}
    for button_text, expected_overrides in (("Cancel", {"lost_style": "never"}), ("OK", {})):
        create_dialog_runner(driver)(
            lambda dialog, button_text=button_text: (
                driver.click_button("Reset all", dialog),
                driver.click_button(button_text, dialog),
            )
        )
        assert get_overrides(driver) == expected_overrides


def test_table_rows_are_inserted_in_sorted_order_and_removed(driver):
    @create_dialog_runner(driver)
    def edit_table_rows(dialog):
        search_settings(dialog, "reaction roll")
        table = find_field(dialog, "encounters.reactions")
        QTest.mouseClick(table.findChildren(QAbstractButton)[1], LEFT)
        driver.click_button("Add a row", table)
        QApplication.processEvents()
        type_number([spin_box for spin_box in table.findChildren(QSpinBox) if spin_box.isVisible()][-1], 6)
        driver.click_button("OK", dialog)

    assert [row.up_to for row in driver.campaign.rules.encounters.reactions] == [5, 6, 8, 11, 12]


def test_wheel_event_does_not_change_unfocused_spin_box(driver):
    @create_dialog_runner(driver)
    def send_wheel_event(dialog):
        search_settings(dialog, "sight from")
        spin_box, point, delta = find_field(dialog, "sight.hills"), QPointF(5, 5), QPoint(0, 120)
        event = QWheelEvent(
            point, point, delta, delta, Qt.MouseButton.NoButton, NO_MODIFIERS, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(spin_box, event)
        driver.click_button("OK", dialog)

    assert get_overrides(driver) == {}


@pytest.mark.parametrize(
    ("menu_path", "expected_overrides"),
    [
        ("Travel/Stop for/An encounter sign", {"stops": {"sign": False}}),
        ("Rules/Real dice/Navigation", {"real_dice": {"navigation": True}}),
        ("Rules/Mishaps", {"mishaps": {"on": True}}),
        ("Rules/Danger Clock under", {"clocks": {"on_errant": {"danger_clock": True}}}),
        ("Rules/Scouting under", {"clocks": {"on_errant": {"scouting": True}}}),
    ],
)
def test_menu_toggle_sets_and_clears_override(driver, menu_path, expected_overrides):
    driver.click_menu_item(menu_path)
    assert get_overrides(driver) == expected_overrides
    driver.click_menu_item(menu_path)
    assert get_overrides(driver) == {}


def test_house_rules_round_trip_and_invalid_import_is_rejected(driver, tmp_path, monkeypatch):
    path = tmp_path / "ours.toml"
    for function_name in ("prompt_for_open_path", "prompt_for_save_path"):
        monkeypatch.setattr(house_rules, function_name, lambda *_: path)
    driver.click_menu_item("Rules/Mishaps")
    driver.click_menu_item("Rules/Export house rules")
    driver.click_menu_item("Rules/Mishaps")
    driver.click_menu_item("Rules/Getting lost/Never")
    driver.click_menu_item("Rules/Import house rules")
    assert get_overrides(driver) == {"mishaps": {"on": True}}

    path.write_text("[mishaps]\non = false\n[sight]\nhills = 0\n")
    messages = []
    create_dialog_runner(driver, "Rules/Import house rules")(
        lambda message_box: (messages.append(message_box.text()), message_box.reject())
    )
    assert "sight.hills: expected a whole number from 1 to 12, not 0" in messages[0]
    assert get_overrides(driver) == {"mishaps": {"on": True}}
