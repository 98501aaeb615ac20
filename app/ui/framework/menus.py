"""Menus whose items depend on the current state and are rebuilt each time they open."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from app.ui.framework.view_model import CampaignViewModel
from app.ui.framework.widgets import escape_mnemonics


class MenuItem(NamedTuple):
    text: str
    handler: Callable[[], object]
    is_checked: bool | None = None

    def run_handler(self, view_model: CampaignViewModel) -> None:
        with view_model.report_user_errors():
            self.handler()


def add_menu_items(menu: QMenu, view_model: CampaignViewModel, items: Iterable[MenuItem]) -> None:
    for item in items:
        action = menu.addAction(escape_mnemonics(item.text))
        action.setCheckable(item.is_checked is not None)
        action.setChecked(bool(item.is_checked))
        action.triggered.connect(lambda _=False, item=item: item.run_handler(view_model))


def populate_on_show(menu: QMenu, populate_menu: Callable[[QMenu], object]) -> QMenu:
    def rebuild_menu() -> None:
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        menu.clear()
        populate_menu(menu)

    menu.aboutToShow.connect(rebuild_menu)
    return menu


def create_menu_button(text: str, populate_menu: Callable[[QMenu], object]) -> QPushButton:
    button = QPushButton(escape_mnemonics(text), autoDefault=False)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setMenu(populate_on_show(QMenu(button), populate_menu))
    button.setStyleSheet("QPushButton::menu-indicator { image: none; width: 0 }")
    return button
