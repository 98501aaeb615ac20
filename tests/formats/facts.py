"""Helpers that extract the contents of an imported map, keyed by printed hex number."""

from maps.model.coordinates import Coordinate
from maps.model.world import FIRST_MAP_KEY


def get_imported_map(result):
    return result.world.maps[FIRST_MAP_KEY]


def get_terrain_names(game_map):
    coordinates = map(Coordinate, *(axis.tolist() for axis in game_map.terrain.find_nonzero_coordinates()))
    return {game_map.format_coordinate(coordinate): game_map.get_terrain(coordinate).name for coordinate in coordinates}


def get_place_summaries(game_map):
    return {
        (game_map.format_coordinate(place.coordinate), place.name, place.symbol, place.visibility)
        for place in game_map.places.values()
    }


def get_way_endpoints(game_map, kind):
    return {
        (game_map.format_coordinate(way.start), game_map.format_coordinate(way.end))
        for way in game_map.ways.values()
        if way.kind == kind
    }


def get_note_texts(game_map):
    return {game_map.format_coordinate(note.coordinate): note.text for note in game_map.notes.values()}


def snapshot_imported_map(game_map):
    texts = sorted(
        (game_map.format_coordinate(place.coordinate), place.text, place.notes) for place in game_map.places.values()
    )
    return get_terrain_names(game_map), get_place_summaries(game_map), get_note_texts(game_map), texts


def get_visibilities(source_map):
    return {place.title: place.visibility for place in source_map.places.values()}


def get_way_secrecy(source_map):
    return {
        tuple(sorted((source_map.format_coordinate(way.start), source_map.format_coordinate(way.end)))): way.secret
        for way in source_map.ways.values()
    }


def find_report_line(result, text):
    """Return the first report line that contains `text`, or an empty string."""
    return next((line for line in result.report if text in line), "")
