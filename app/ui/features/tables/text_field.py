"""A text input that reports a finished edit once, so that it is one undo step."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QPlainTextEdit


class TextField(QPlainTextEdit):
    """Calls `on_commit` with the edited text on Return or on losing focus. Shift+Return inserts a line break."""

    def __init__(self, name: str, placeholder: str, line_count: int, on_commit: Callable[[str], object]) -> None:
        super().__init__(placeholderText=placeholder, tabChangesFocus=True)
        self._on_commit = on_commit
        self.setAccessibleName(name)
        self.document().setDocumentMargin(2)
        self.set_line_count(line_count)

    def set_line_count(self, line_count: int) -> None:
        self.setFixedHeight(self.fontMetrics().lineSpacing() * line_count + (17 if line_count > 1 else 14))
        if line_count == 1:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_text(self, text: str) -> None:
        """Display `text`, unless the field has an uncommitted edit."""
        if not self.document().isModified() and text != self.toPlainText():
            self.setPlainText(text)
            self.document().setModified(False)

    def commit_edit(self) -> None:
        if self.document().isModified():
            self.document().clearUndoRedoStacks()
            self.document().setModified(False)
            self._on_commit(self.toPlainText().strip())

    def event(self, event: QEvent) -> bool:
        # With no uncommitted edit, Undo and Redo apply to the campaign.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            is_history_key = event.matches(QKeySequence.StandardKey.Undo) or event.matches(
                QKeySequence.StandardKey.Redo
            )
            if is_history_key and not self.document().isModified():
                event.ignore()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_return and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.commit_edit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.commit_edit()
