"""Listing and naming of the parts of the world to which a table can be assigned."""

from app.campaign.campaign import Campaign
from app.ui.framework.view_model import CampaignViewModel
from maps.model.coordinates import Coordinate
from maps.model.game_map import Map
from maps.model.terrain import TERRAIN_KINDS
from maps.model.world import World
from rules.config.calendar import get_season_at_minute, is_night_at_minute
from rules.tables.assignments import (
    PURPOSE_TITLES,
    TableAssignment,
    TableTarget,
    TableTime,
    TargetKind,
    get_way_target_key,
    iter_coordinate_targets,
)

KIND_TITLES: dict[TargetKind, str] = {
    "terrain_kind": "Terrain kind",
    "terrain": "Terrain",
    "region": "Region",
    "way": "Way",
    "place": "Place",
}
TIME_TITLES: dict[TableTime, str] = {"any": "Any time", "day": "By day", "night": "By night"}
SEASON_OPTIONS = {"All year": "any", "Spring": "spring", "Summer": "summer", "Autumn": "autumn", "Winter": "winter"}


def list_location_targets(
    view_model: CampaignViewModel, coordinate: Coordinate, includes_inactive_ways: bool = False
) -> list[TableTarget]:
    """Return the table targets at `coordinate` on the displayed map, from the most specific to the terrain kind.

    Return `[]` if it is off the map. Undiscovered ways and all ways of a point-crawl are included only if
    `includes_inactive_ways`.
    """
    game_map, found_ways = view_model.map, view_model.knowledge.found_ways
    if not (terrain := game_map.get_terrain(coordinate)):
        return []
    ways = [
        way
        for way in game_map.ways.get_segments_at(coordinate)
        if includes_inactive_ways or (game_map.info.kind == "hex" and way.is_known_to_party(found_ways))
    ]
    targets = [
        target
        for target in dict.fromkeys(iter_coordinate_targets(game_map, coordinate, ways))
        if target.kind != "region" or target.key in game_map.regions
    ]
    return [*targets, TableTarget("terrain_kind", terrain.kind)]


def list_focused_targets(view_model: CampaignViewModel) -> list[TableTarget]:
    coordinate = view_model.focused_coordinate
    return list_location_targets(view_model, coordinate) if coordinate and not view_model.is_player_preview else []


def get_current_season(campaign: Campaign) -> str:
    return get_season_at_minute(campaign.rules, campaign.state.elapsed_minutes, campaign.state.start_day_of_year)


def find_local_table_name(view_model: CampaignViewModel) -> str:
    """Return the name of the current encounter table at the focused coordinate, or "" if there is none."""
    campaign, targets = view_model.campaign, list_focused_targets(view_model)
    is_night = is_night_at_minute(campaign.rules, campaign.state.elapsed_minutes, campaign.state.start_day_of_year)
    table = targets and campaign.table_library.find_assigned_table(
        targets, "encounter", is_night, get_current_season(campaign)
    )
    return table.name if table else ""


def list_assignable_targets(world: World, game_map: Map) -> dict[TargetKind, list[TableTarget]]:
    """Return the table assignment targets of `world` and `game_map`, grouped by kind and sorted by name.

    Unnamed ways are included only on a point-crawl.
    """
    way_keys = {get_way_target_key(way) for way in game_map.ways.values() if way.name or game_map.info.kind == "points"}
    targets: dict[TargetKind, list[TableTarget]] = {
        "terrain_kind": [TableTarget("terrain_kind", kind) for kind in TERRAIN_KINDS],
        "terrain": [TableTarget("terrain", str(code)) for code in world.terrains],
        "region": [TableTarget("region", key, game_map.key) for key in game_map.regions],
        "way": [TableTarget("way", key, game_map.key) for key in way_keys],
        "place": [TableTarget("place", key, game_map.key) for key in game_map.places],
    }
    return {
        kind: sorted(kind_targets, key=lambda target: get_target_name(world, target).casefold())
        for kind, kind_targets in targets.items()
    }


def get_target_name(world: World, target: TableTarget) -> str:
    game_map = world.maps.get(target.map)
    match target.kind:
        case "terrain_kind":
            return target.key.replace("-", " ").capitalize()
        case "terrain" if target.key.isdecimal() and (terrain := world.terrains.get(int(target.key))):
            return terrain.name
        case "region" if game_map and (region := game_map.regions.get(target.key)):
            return region.name
        case "place" if game_map and (place := game_map.places.get(target.key)):
            return place.name or f"{place.title} at {game_map.format_coordinate(place.coordinate)}"
        case "way" if game_map and (way := game_map.ways.get(target.key)):
            ends = map(game_map.format_coordinate, (way.start, way.end))
            return f"{way.kind.capitalize()} {' to '.join(ends)}"
    return target.key


def describe_assignment(world: World, assignment: TableAssignment) -> str:
    """Return a description of `assignment`, such as "Hushwood (region), by night, in winter"."""
    target = assignment.target
    parts = (
        f"{get_target_name(world, target)} ({KIND_TITLES[target.kind].lower()})",
        TIME_TITLES[assignment.time].lower() if assignment.time != "any" else "",
        f"in {assignment.season}" if assignment.season != "any" else "",
        PURPOSE_TITLES[assignment.purpose].lower() if assignment.purpose != "encounter" else "",
    )
    return ", ".join(filter(None, parts))
