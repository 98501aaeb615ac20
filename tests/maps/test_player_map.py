from hypothesis import given
from hypothesis import strategies as st

from maps.knowledge import fog
from maps.knowledge.sightings import SightingRecorder
from maps.model.changes import RecordChange
from maps.model.records import ExplorationLevel, Label, Marker, Note, Pin
from maps.model.world import World, build_clear_map_changes
from tests.builders import (
    PINS,
    add_place,
    add_way,
    create_hex_world,
    create_point_world,
    derive_player_map,
    get_knowledge,
    paint_terrain,
    parse_coordinate,
    parse_coordinates,
)
from tests.campaigns import snapshot_known_map


def record_sightings(world, numbers, believed_numbers=None, level=ExplorationLevel.SEEN):
    recorder = SightingRecorder(get_knowledge(world))
    for true_coordinate, believed_coordinate in zip(
        parse_coordinates(world, numbers), parse_coordinates(world, believed_numbers or numbers), strict=True
    ):
        recorder.record_sighting(true_coordinate, level, believed_coordinate)
    world.apply_changes(recorder.build_changes())


def test_player_map_excludes_guide_only_data():
    world = create_hex_world()
    seen_coordinate = parse_coordinate(world, "0303")
    add_place(world, "0303", "Mill", notes="SECRET", text="A mill.", supply=77)
    add_place(world, "0303", "SECRET cellar", visibility="hidden")
    add_place(world, "0303", "Found cave", visibility="secret", is_discovered=True)
    add_place(world, "0909", "SECRET far town")
    add_way(world, "path", "0303 0304", secret=True, name="SECRET")
    add_way(world, "road", "0303 0302 0301")
    for table, record in {
        "notes": Note(seen_coordinate, "SECRET"),
        "markers": Marker(seen_coordinate, "SECRET"),
        "labels": Label(seen_coordinate, "SECRET", secret=True),
        PINS: Pin(parse_coordinate(world, "0808"), "gold?", is_false=True),
    }.items():
        world.apply_change(RecordChange("1", table, "1", record))
    record_sightings(world, "0303")
    player_map = derive_player_map(world).map
    assert "SECRET" not in repr(snapshot_known_map(derive_player_map(world).knowledge))
    assert sorted(place.name for place in player_map.places.values()) == ["Found cave", "Mill"]
    assert [(way.kind, player_map.format_coordinate(way.end)) for way in player_map.ways.values()] == [("road", "0302")]
    assert list(derive_player_map(world).knowledge.pins.values()) == [Pin(parse_coordinate(world, "0808"), "gold?")]


def test_lost_sightings_use_believed_coordinates_without_overwriting():
    world = create_hex_world()
    paint_terrain(world, "Swamp", "0505 0506")
    add_place(world, "0505", "Hut")
    record_sightings(world, "0202")
    record_sightings(world, "0505 0506", believed_numbers="0201 0202")
    player_map = derive_player_map(world).map
    assert [
        player_map.get_terrain(coordinate) and player_map.get_terrain(coordinate).name
        for coordinate in parse_coordinates(world, "0201 0202 0505")
    ] == [
        "Swamp",
        "Plains",
        None,
    ]
    assert player_map.find_coordinate("Hut") == parse_coordinate(world, "0201")

    recorder = SightingRecorder(get_knowledge(world))
    recorder.correct_misplaced_sightings()
    world.apply_changes(recorder.build_changes())
    player_map = derive_player_map(world).map
    assert [coordinate in player_map for coordinate in parse_coordinates(world, "0201 0202 0505 0506")] == [
        False,
        True,
        True,
        True,
    ]
    assert player_map.find_coordinate("Hut") == parse_coordinate(world, "0505")


def test_point_crawl_link_is_visible_after_both_ends_are_seen():
    world = create_point_world([(0, 0), (3, 0), (6, 0)])
    add_way(world, "road", "1 2 3")
    record_sightings(world, "1 2")
    player_map = derive_player_map(world).map
    assert (list(player_map.points), list(player_map.ways)) == (["1", "2"], ["road 1,0 2,0"])


hex_number_strategy = st.builds("{:02}{:02}".format, st.integers(1, 4), st.integers(1, 4))


@given(
    st.lists(
        st.tuples(
            hex_number_strategy, hex_number_strategy, st.sampled_from(["see", "stray", "hide", "paint", "right"])
        ),
        max_size=14,
    )
)
def test_incremental_refresh_matches_full_rebuild(operations):
    world = create_hex_world(4, 4)
    add_way(world, "road", "0101 0102 0103 0203 0303 0403")
    add_way(world, "river", "0301 0302 0303 0304")
    add_way(world, "path", "0101 0404")
    add_place(world, "0202", "Mill")
    player_map = derive_player_map(world)
    for first_number, second_number, operation in operations:
        changed_coordinates = {
            *parse_coordinates(world, f"{first_number} {second_number}"),
            *(
                coordinate
                for sighting in get_knowledge(world).misplaced_sightings.values()
                for coordinate in (sighting.coordinate, sighting.believed_coordinate)
            ),
        }
        recorder = SightingRecorder(get_knowledge(world))
        if operation == "paint":
            paint_terrain(world, "Hills", first_number)
        elif operation == "hide":
            world.apply_changes(
                fog.build_hide_changes(
                    get_knowledge(world), fog.to_area(parse_coordinates(world, first_number)), ExplorationLevel.UNSEEN
                )
            )
        elif operation == "right":
            recorder.correct_misplaced_sightings()
        else:
            recorder.record_sighting(
                parse_coordinate(world, first_number),
                ExplorationLevel.SEEN,
                parse_coordinate(world, second_number if operation == "stray" else first_number),
            )
        world.apply_changes(recorder.build_changes())
        player_map.refresh_coordinates(changed_coordinates)
        assert snapshot_known_map(player_map.knowledge) == snapshot_known_map(derive_player_map(world).knowledge)


def test_world_round_trips_through_contents_and_map_removal_undo():
    world = create_hex_world()
    add_place(world, "0202", "Mill")
    add_way(world, "road", "0101 0102")
    original_contents = snapshot_known_map(get_knowledge(world))
    assert snapshot_known_map(get_knowledge(World(world.to_changes()))) == original_contents
    inverse_changes = world.apply_changes(build_clear_map_changes(world, world.maps["1"]))
    assert not world.maps
    world.apply_changes(inverse_changes)
    assert snapshot_known_map(get_knowledge(world)) == original_contents


def test_place_appears_once_on_player_map():
    world = create_hex_world()
    add_place(world, "0505", "Hut")
    add_place(world, "0808", "Keep")
    record_sightings(world, "0808")
    record_sightings(world, "0505 0808", believed_numbers="0201 0202")
    record_sightings(world, "0505", believed_numbers="0101")
    player_map = derive_player_map(world).map
    assert {(place.name, player_map.format_coordinate(place.coordinate)) for place in player_map.places.values()} == {
        ("Hut", "0201"),
        ("Keep", "0808"),
    }
    assert all(coordinate in player_map for coordinate in parse_coordinates(world, "0101 0202"))
