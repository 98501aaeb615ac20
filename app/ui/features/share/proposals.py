"""The routes that players propose. They are displayed over the map, and never take focus or stop travel."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QLayout

from app.render import overlays
from app.render.camera import Camera
from app.render.geometry import to_xy
from app.ui.framework import theme
from app.ui.framework.badges import paint_badge
from app.ui.framework.cards import Card
from app.ui.framework.context import FeatureContext
from app.ui.framework.note_markers import MARKER_OFFSET
from app.ui.framework.widgets import (
    clear_layout,
    create_button,
    create_column,
    create_container,
    create_icon_button,
    create_label,
    create_row,
    format_tooltip,
)
from app.web.routes import RouteProposal
from maps.model.coordinates import Coordinate

_MAX_VISIBLE_PROPOSALS = 4
_MAX_TEXT_WIDTH_PX = 420
_BADGE_SPACING_PX = 25


class ProposalCard(Card):
    """Lists the proposals, oldest first, so that a new one does not move the buttons of the others."""

    def __init__(self, context: FeatureContext, dismiss_proposal: Callable[[int], None]) -> None:
        self._rows_layout = create_column(spacing=4, margin=5)
        super().__init__(self._rows_layout)
        self._context, self._dismiss_proposal = context, dismiss_proposal
        self._proposals: dict[int, RouteProposal] = {}
        context.canvas.top_cards.addWidget(self, alignment=Qt.AlignmentFlag.AlignLeft)
        context.canvas.overlays.insert(0, self._paint_routes)
        context.tools.tool_changed.connect(self._update_visibility)
        self.hide()

    def show_proposals(self, proposals: Mapping[int, RouteProposal]) -> None:
        """Display `proposals`, which are keyed by device ID."""
        if proposals == self._proposals:
            return
        self._proposals = dict(proposals)
        clear_layout(self._rows_layout)
        for device_id, proposal in list(proposals.items())[:_MAX_VISIBLE_PROPOSALS]:
            self._rows_layout.addWidget(create_container(self._create_proposal_row(device_id, proposal)))
        if (hidden_count := len(proposals) - _MAX_VISIBLE_PROPOSALS) > 0:
            self._rows_layout.addWidget(create_label(f" {hidden_count} more after these", "muted"))
        self._update_visibility()

    def _create_proposal_row(self, device_id: int, proposal: RouteProposal) -> QLayout:
        goal = proposal.order.goal
        player_map = self._context.view_model.service.player_display.published_map.player_map.map
        goal_text = player_map.describe_coordinate(goal, found_places=())
        row = create_row(
            create_column(
                _create_elided_label(f"{proposal.author} proposes a route to {goal_text}"),
                _create_elided_label(proposal.text, "muted"),
                spacing=1,
            ),
            create_button("Set out", partial(self._accept_proposal, device_id), "primary"),
            create_icon_button("close", "Dismiss this route", partial(self._dismiss_proposal, device_id)),
        )
        row.setStretch(0, 1)
        return row

    def _update_visibility(self) -> None:
        self.setVisible(bool(self._proposals) and self._context.tools.mode == "play")
        self._context.canvas.update()

    def _accept_proposal(self, device_id: int) -> None:
        proposal, view_model = self._proposals[device_id], self._context.view_model
        if proposal.map_key != view_model.state.position.map:
            view_model.show_message("The party has left the map of that route.")
        else:
            view_model.show_map(proposal.map_key)
            goal_text = view_model.map.format_coordinate(proposal.order.goal)
            self._context.journey.submit_order(f"Journey to {goal_text}", proposal.order)
        self._dismiss_proposal(device_id)

    def _paint_routes(self, painter: QPainter, camera: Camera) -> None:
        """Draw each proposed route at its believed coordinates, with its author's badge at the goal."""
        if self.isHidden():
            return
        game_map, paths = self._context.canvas.scene.map, self._context.canvas.move_paths
        badge_texts: dict[Coordinate, list[str]] = {}
        for proposal in self._proposals.values():
            coordinates = proposal.coordinates
            is_drawable = game_map.info.kind == "hex" or all(map(game_map.__contains__, coordinates))
            if proposal.map_key == game_map.key and len(coordinates) > 1 and is_drawable:
                visible_paths = paths.get_visible_paths(coordinates, camera.visible_box, camera.scale)
                goal_position = paths.get_token_position(coordinates[-1], 0)
                overlays.draw_route_paths(painter, camera, visible_paths, goal_position, theme.PLAYER_INPUT)
                badge_texts.setdefault(coordinates[-1], []).append(f"{proposal.author}'s route")
        for goal, texts in badge_texts.items():
            # The badges are stacked above the position of a note's marker.
            goal_point = camera.to_screen(*to_xy(paths.get_token_position(goal, 0) - MARKER_OFFSET * 1j))
            for index, text in enumerate(texts, 1):
                paint_badge(painter, goal_point - QPointF(0, index * _BADGE_SPACING_PX), text, theme.PLAYER_INPUT, True)


def _create_elided_label(text: str, role: str = "") -> QLabel:
    label = create_label(role=role)
    label.setText(label.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _MAX_TEXT_WIDTH_PX))
    label.setToolTip(format_tooltip(text))
    label.setContentsMargins(4, 0, 8, 0)
    return label
