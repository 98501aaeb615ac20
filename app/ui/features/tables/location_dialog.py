"""The dialog that shows which tables apply at a coordinate and why, and assigns others."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout

from app.ui.features.tables.targets import (
    KIND_TITLES,
    SEASON_OPTIONS,
    TIME_TITLES,
    describe_assignment,
    get_current_season,
    get_target_name,
    list_location_targets,
)
from app.ui.framework.context import FeatureContext
from app.ui.framework.widgets import (
    clear_layout,
    create_button,
    create_column,
    create_combo_box,
    create_label,
    create_row,
    create_title_label,
    get_selected_value,
)
from maps.model.coordinates import Coordinate
from rules.tables.assignments import PURPOSE_TITLES, TableAssignment, TableTarget, TableTime
from rules.tables.changes import build_assign_changes, build_unassign_changes


def show_location_dialog(context: FeatureContext, coordinate: Coordinate) -> None:
    dialog = LocationDialog(context, coordinate)
    dialog.exec()
    dialog.deleteLater()
    if dialog.requested_table_name:
        context.commands.execute_command("tables.open", dialog.requested_table_name)


class LocationDialog(QDialog):
    def __init__(self, context: FeatureContext, coordinate: Coordinate) -> None:
        super().__init__(context.dialog_parent)
        self._view_model = view_model = context.view_model
        self._targets = list_location_targets(view_model, coordinate, includes_inactive_ways=True)
        self._active_targets = list_location_targets(view_model, coordinate)
        self.requested_table_name = ""
        """The table to open in the editor after the dialog closes."""
        self.setWindowTitle("Encounters here")
        self.purpose_combo = create_combo_box({title: purpose for purpose, title in PURPOSE_TITLES.items()})
        self.season_combo = create_combo_box(SEASON_OPTIONS)
        self._summary_layout = QGridLayout()
        self._summary_layout.setHorizontalSpacing(14)
        self._summary_layout.setColumnStretch(2, 1)
        self.table_combos: dict[tuple[TableTarget, TableTime], QComboBox] = {}
        title = view_model.map.describe_coordinate(coordinate, view_model.map.places)
        hint = "The first line with a table applies. A way counts only while the party is on it."
        self.setLayout(
            create_column(
                create_row(create_title_label(title), None, self.purpose_combo, self.season_combo),
                self._summary_layout,
                self._create_assignment_grid(),
                None,
                create_row(create_label(hint, "muted"), None, create_button("Close", self.accept)),
                spacing=16,
                margin=16,
            )
        )
        self.purpose_combo.currentIndexChanged.connect(self._update_content)
        self.season_combo.currentIndexChanged.connect(self._update_content)
        self._update_content()

    def _create_assignment_grid(self) -> QGridLayout:
        campaign, grid = self._view_model.campaign, QGridLayout()
        grid.setSpacing(8)
        names = ["—", *(table.name for table in campaign.table_library.list_tables())]
        for column, title in enumerate(TIME_TITLES.values(), 2):
            grid.addWidget(create_label(title, "muted"), 0, column)
        for row, target in enumerate(self._targets, 1):
            target_name = get_target_name(campaign.world, target)
            grid.addWidget(create_label(KIND_TITLES[target.kind], "muted"), row, 0)
            grid.addWidget(create_label(target_name[:40]), row, 1)
            for column, (time, title) in enumerate(TIME_TITLES.items(), 2):
                combo_box = self.table_combos[target, time] = QComboBox(maxVisibleItems=20, minimumContentsLength=18)
                combo_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
                combo_box.setStyleSheet("QComboBox { combobox-popup: 0 }")
                combo_box.setAccessibleName(f"{target_name}, {title}")
                combo_box.addItems(names)
                combo_box.activated.connect(partial(self._assign_table, target, time))
                grid.addWidget(combo_box, row, column)
        return grid

    def _build_assignment(self, table_name: str, target: TableTarget, time: TableTime) -> TableAssignment:
        purpose, season = get_selected_value(self.purpose_combo), get_selected_value(self.season_combo)
        return TableAssignment(table_name, target, purpose, time, season)

    def _find_stored_assignment(self, target: TableTarget, time: TableTime) -> TableAssignment | None:
        key, library = self._build_assignment("", target, time).key, self._view_model.campaign.table_library
        return next((assignment for assignment in library.list_assignments() if assignment.key == key), None)

    def _update_content(self) -> None:
        campaign, layout = self._view_model.campaign, self._summary_layout
        library, season = campaign.table_library, get_selected_value(self.season_combo)
        for (target, time), combo_box in self.table_combos.items():
            assignment = self._find_stored_assignment(target, time)
            table = library.find_table(assignment.table_name) if assignment else None
            combo_box.setCurrentIndex(combo_box.findText(table.name) if table else 0)
        season = get_current_season(campaign) if season == "any" else season
        clear_layout(layout)
        for row, period in enumerate(("days", "nights")):
            purpose = get_selected_value(self.purpose_combo)
            assignment = library.find_assignment(self._active_targets, purpose, period == "nights", season)
            layout.addWidget(create_label(f"{season.capitalize()} {period}", "muted"), row, 0)
            layout.addWidget(create_title_label(assignment.table_name[:60] if assignment else "No table", 17), row, 1)
            if assignment:
                reason = f"from {describe_assignment(campaign.world, assignment)}"
                layout.addWidget(create_label(reason, "muted", word_wrap=True), row, 2)
                layout.addWidget(
                    create_button("Edit…", partial(self._open_table, assignment.table_name), "link"), row, 3
                )

    def _assign_table(self, target: TableTarget, time: TableTime, option_index: int) -> None:
        library, stored_assignment = self._view_model.campaign.table_library, self._find_stored_assignment(target, time)
        assignment = self._build_assignment(self.table_combos[target, time].itemText(option_index), target, time)
        if option_index and assignment != stored_assignment:
            self._view_model.apply_changes("Assign a table", build_assign_changes(library, assignment))
        elif not option_index and stored_assignment:
            self._view_model.apply_changes("Unassign a table", build_unassign_changes(library, stored_assignment))
        self._update_content()

    def _open_table(self, name: str) -> None:
        self.requested_table_name = name
        self.accept()
