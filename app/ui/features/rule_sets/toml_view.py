"""The TOML text editor, with syntax colors and a marker on the line of an error."""

import re

from PySide6.QtGui import QColor, QFontDatabase, QSyntaxHighlighter, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from app.ui.framework import theme

_TOKEN_PATTERN = re.compile(
    r"""(?P<header>^\s*\[[^#=,]*\](?=\s*(#|$)))|(?P<string>"(\\.|[^"\\])*"|'[^']*')|(?P<comment>#.*)"""
)
_TOKEN_COLORS = {"header": theme.GOLD, "string": theme.BLUE, "comment": theme.MUTED}


class _TomlHighlighter(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        for match in _TOKEN_PATTERN.finditer(text):
            self.setFormat(match.start(), len(match[0]), QColor(_TOKEN_COLORS[match.lastgroup or "comment"]))


class TomlView(QPlainTextEdit):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setAccessibleName("TOML")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(13)
        self.setFont(font)
        self._highlighter = _TomlHighlighter(self.document())
        self.error_line: int | None = None
        """The 0-based index of the marked line."""

    def get_text(self) -> str:
        """Return the text. Unlike `toPlainText`, this preserves no-break spaces."""
        return self.document().toRawText().replace("\N{PARAGRAPH SEPARATOR}", "\n").replace("\N{LINE SEPARATOR}", "\n")

    def replace_text(self, text: str) -> None:
        """Replace the text as one undoable edit, keeping the scroll position."""
        scroll_position, cursor = self.verticalScrollBar().value(), QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.insertText(text)
        self.verticalScrollBar().setValue(scroll_position)

    def mark_error_line(self, line_index: int | None) -> None:
        self.error_line = None if line_index is None else min(line_index, self.blockCount() - 1)
        selections = []
        if self.error_line is not None:
            selection = QTextEdit.ExtraSelection()
            selection.cursor = QTextCursor(self.document().findBlockByNumber(self.error_line))
            selection.format.setBackground(QColor(theme.ALARM))
            selection.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(selection)
        self.setExtraSelections(selections)

    def go_to_error_line(self) -> None:
        if self.error_line is not None:
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(self.error_line)))
            self.centerCursor()
        self.setFocus()
