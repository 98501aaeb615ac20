"""Widget and dialog that ask whether players see a backdrop image. Neither answer is preselected."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QDialog, QDialogButtonBox, QRadioButton, QWidget

from app.ui.framework.widgets import create_column, create_label

PLAYER_VISIBLE_LABEL = "Players see this picture as the map"


class ImageVisibilitySelector(QWidget):
    """Pair of radio buttons that selects whether an image is shown to players or only to the Guide."""

    answer_selected = Signal()

    def __init__(self, answer: bool | None = None) -> None:
        super().__init__()
        self._button_group = QButtonGroup(self)
        for value, text in ((True, PLAYER_VISIBLE_LABEL), (False, "Only I see it, to trace over")):
            self._button_group.addButton(QRadioButton(text), int(value))
        self._button_group.buttonClicked.connect(self.answer_selected)
        heading = create_label("Who sees the picture?", "heading")
        hint = create_label(
            "Players would see all that is printed in the parts that they have seen, secrets too.", "muted", True
        )
        self.setLayout(create_column(heading, *self._button_group.buttons(), hint))
        self.set_player_visibility(answer)

    def get_player_visibility(self) -> bool | None:
        """Return whether the backdrop image is set to be player-visible, or `None` if no option is selected."""
        return bool(self._button_group.checkedId()) if self._button_group.checkedButton() else None

    def set_player_visibility(self, answer: bool | None) -> None:
        # An exclusive group does not allow its checked button to be cleared.
        self._button_group.setExclusive(False)
        for button in self._button_group.buttons():
            button.setChecked(self._button_group.id(button) == answer)
        self._button_group.setExclusive(True)


def prompt_for_image_visibility(parent: QWidget) -> bool | None:
    """Ask in a modal dialog over `parent` whether players see the backdrop image.

    Return the answer, or `None` if the dialog is cancelled.
    """
    dialog, selector = QDialog(parent), ImageVisibilitySelector()
    dialog.setWindowTitle("Use a picture")
    button_box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    accept_button = button_box.addButton("Use the picture", QDialogButtonBox.ButtonRole.AcceptRole)
    accept_button.setDefault(True)
    accept_button.setEnabled(False)
    selector.answer_selected.connect(lambda: accept_button.setEnabled(True))
    button_box.accepted.connect(dialog.accept)
    button_box.rejected.connect(dialog.reject)
    dialog.setLayout(create_column(selector, button_box, spacing=14, margin=16))
    is_accepted = dialog.exec()
    dialog.deleteLater()
    return selector.get_player_visibility() if is_accepted else None
