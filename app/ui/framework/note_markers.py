"""The markers of the players' notes on a map."""

from PySide6.QtGui import QPainter

from app.render.camera import Camera
from app.ui.framework import theme
from app.ui.framework.badges import paint_badge
from app.ui.framework.remote_players import NotesByCoordinate
from maps.model.game_map import Map

MARKER_OFFSET = 0.42
"""The distance of a marker above the center of its coordinate, in map units."""
_MIN_TEXT_SCALE, _MIN_MARKER_SCALE = 40, 8
"""The minimum scales, in pixels per hex, at which the authors' names and the markers are drawn."""
_MAX_NAME_LENGTH = 14


def paint_note_markers(painter: QPainter, camera: Camera, game_map: Map, notes: NotesByCoordinate) -> None:
    """Draw a marker above each coordinate of `notes`, with the last author's name and the number of other notes."""
    if camera.scale < _MIN_MARKER_SCALE:
        return
    box = camera.visible_box.add_margin(1)
    for coordinate, coordinate_notes in notes.items():
        if game_map.info.kind != "hex" and coordinate not in game_map:
            continue
        x, y = game_map.get_center(coordinate)
        if box.left < x < box.right and box.top < y < box.bottom:
            names = [note.author for note in reversed(coordinate_notes.values())]
            name = names[0] if len(names[0]) <= _MAX_NAME_LENGTH else f"{names[0][: _MAX_NAME_LENGTH - 1]}…"
            text = f"✎ {name}{f' +{len(names) - 1}' if len(names) > 1 else ''}"
            center = camera.to_screen(x, y - MARKER_OFFSET)
            paint_badge(painter, center, text if camera.scale >= _MIN_TEXT_SCALE else "✎", theme.PLAYER_INPUT)
