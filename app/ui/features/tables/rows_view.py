"""The grid of a table's rows, with their probabilities and problems."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from app.ui.framework import theme
from app.ui.framework.widgets import format_tooltip
from maps.errors import UserError
from rules.tables.editing import format_row_selector, replace_row, replace_row_selector
from rules.tables.model import RandomTable
from rules.tables.probabilities import compute_row_probabilities
from rules.tables.problems import TableProblem

SELECTOR_COLUMN, PROBABILITY_COLUMN, TEXT_COLUMN = range(3)
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT_INDEX = QModelIndex()


def format_probability(probability: Fraction) -> str:
    percentage = float(probability) * 100
    return "<0.1%" if 0 < percentage < 0.1 else f"{percentage:.1f}%"


class RowsModel(QAbstractTableModel):
    table_edited = Signal(object)
    """Emitted with the `RandomTable` that results from editing a cell."""
    edit_rejected = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.table = RandomTable("", ())
        self._probabilities: list[Fraction] = []
        self._problem_messages: dict[int | None, str] = {}

    def show_table(self, table: RandomTable, problems: Sequence[TableProblem] = ()) -> None:
        is_reset = (table.name, len(table.rows)) != (self.table.name, len(self.table.rows))
        if is_reset:
            self.beginResetModel()
        self.table = table
        self._problem_messages = {problem.row_index: problem.message for problem in problems}
        try:
            self._probabilities = compute_row_probabilities(table)
        except UserError:
            self._probabilities = [Fraction()] * len(table.rows)
        if is_reset:
            self.endResetModel()
        elif table.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(table.rows) - 1, TEXT_COLUMN))
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, 0)

    def rowCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return TEXT_COLUMN + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return (self.table.dice or "Weight", "Chance", "Result")[section]
        return None

    def flags(self, index: _Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags if index.column() == PROBABILITY_COLUMN else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self.table.rows[index.row()], index.column()
        probability, problem_message = self._probabilities[index.row()], self._problem_messages.get(index.row())
        if role in (_Role.DisplayRole, _Role.EditRole):
            text = f"Roll again ×{row.roll_count}" if row.roll_count and role == _Role.DisplayRole else row.text
            return (format_row_selector(self.table, row), format_probability(probability), text)[column]
        if role == _Role.ForegroundRole and (problem_message or column == PROBABILITY_COLUMN):
            return QColor(theme.SECRET if problem_message else theme.MUTED)
        if role == _Role.ToolTipRole:
            odds = f"{probability.numerator:,} in {probability.denominator:,}"
            return format_tooltip(problem_message or (row.text if column == TEXT_COLUMN else odds))
        return None

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        table, row_index = self.table, index.row()
        try:
            if index.column() == SELECTOR_COLUMN:
                self.table_edited.emit(replace_row_selector(table, row_index, value))
            else:
                self.table_edited.emit(
                    replace_row(table, row_index, replace(table.rows[row_index], text=value.strip()))
                )
        except UserError as error:
            self.edit_rejected.emit(str(error))
            return False
        return True


class RowsView(QTableView):
    def __init__(self, is_editable: bool) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows_model = RowsModel()
        self.setModel(self.rows_model)
        self.setAccessibleName("Rows")
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setStyleSheet(
            "QTableView { border: none; outline: none }"
            f"QTableView::item:selected {{ background: {theme.HOVER} }}"
            "QTableView QLineEdit { border-radius: 0; padding: 0 }"
        )
        if not is_editable:
            self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setDefaultSectionSize(76)
        header.setSectionResizeMode(TEXT_COLUMN, QHeaderView.ResizeMode.Stretch)
