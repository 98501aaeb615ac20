"""The list of all players' notes, in which the Guide finds or removes them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem

from app.storage.records import PlayerNote
from app.ui.framework.context import FeatureContext
from app.ui.framework.widgets import create_button, create_column, create_label, create_row
from maps.model.world import World

_NOTE_ID_ROLE = Qt.ItemDataRole.UserRole


class NotesDialog(QDialog):
    def __init__(self, context: FeatureContext) -> None:
        super().__init__(context.dialog_parent)
        self.setWindowTitle("The players' notes")
        self.resize(620, 420)
        self._context, self._remote_players = context, context.remote_players
        self.list_widget = QListWidget()
        self.list_widget.setWordWrap(True)
        self.list_widget.setSpacing(3)
        self.list_widget.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list_widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._remove_button = create_button("Remove", self._remove_selected_notes)
        hint_label = create_label("Double-click a note to see its spot. Undo does not bring a note back.", "muted")
        buttons = create_row(hint_label, None, self._remove_button, create_button("Close", self.accept, "primary"))
        self.setLayout(create_column(self.list_widget, buttons, spacing=12, margin=16))
        self.list_widget.itemDoubleClicked.connect(self._go_to_note)
        self.list_widget.itemSelectionChanged.connect(self._update_remove_button)
        self._remote_players.notes_changed.connect(self._update_rows)
        self._update_rows()

    def _list_selected_note_ids(self) -> list[int]:
        return [item.data(_NOTE_ID_ROLE) for item in self.list_widget.selectedItems()]

    def _update_rows(self) -> None:
        selected_ids, world = set(self._list_selected_note_ids()), self._context.view_model.campaign.world
        self.list_widget.clear()
        for note_id, note in self._remote_players.notes.items():
            item = QListWidgetItem(_format_note(world, note), self.list_widget)
            item.setData(_NOTE_ID_ROLE, note_id)
            item.setSelected(note_id in selected_ids)
        self._update_remove_button()

    def _update_remove_button(self) -> None:
        self._remove_button.setEnabled(bool(self.list_widget.selectedItems()))

    def _remove_selected_notes(self) -> None:
        self._remote_players.note_removal_requested.emit(self._list_selected_note_ids())

    def _go_to_note(self, item: QListWidgetItem) -> None:
        note_id, view_model = item.data(_NOTE_ID_ROLE), self._context.view_model
        view_model.show_map(self._remote_players.notes[note_id].map)
        for coordinate, notes in self._remote_players.displayed_notes.items():
            if note_id in notes and (view_model.map.info.kind == "hex" or coordinate in view_model.map):
                self._context.go_to_coordinate(coordinate)
                self.accept()


def show_notes_dialog(context: FeatureContext) -> None:
    dialog = NotesDialog(context)
    dialog.exec()
    dialog.deleteLater()


def _format_note(world: World, note: PlayerNote) -> str:
    game_map = world.maps[note.map]
    location = f"{game_map.info.name}, {game_map.format_coordinate(note.coordinate)}"
    return f"{note.author} · {location}\n{' '.join(note.text.split())}"
