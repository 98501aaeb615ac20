"""The curve geometry of way segments. A segment's curve depends only on the map contents at its two endpoints."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from app.render.geometry import (
    BoolArray,
    FloatArray,
    PointArray,
    build_box_mask,
    compute_jitter,
    evaluate_cubics,
    expand_counts_to_indices,
    hash_positions,
    normalize_vectors,
)
from app.render.spatial_query import find_coordinates_in_box, get_center_positions
from maps.model.coordinates import Coordinate
from maps.model.game_map import HexMap, Map
from maps.model.layout import Box, Layout
from maps.model.records import WayKind, WaySegment

_MEANDER_AMPLITUDES: dict[WayKind, float] = {"river": 0.085, "path": 0.04, "road": 0.018, "link": 0.03, "lane": 0}
_CORNER_CUT_FRACTION = 0.13
_RIVER_WIDTHS = (0.04, 0.06, 0.085, 0.115, 0.15)
_RIVER_MOUTH_FRACTION = 0.56
"""The fraction of a land-to-water segment that is drawn as river."""


HexOffset = tuple[int, int]
Endpoint = tuple[complex, float, complex, float, bool]
"""A segment endpoint: its offset from the hex center, maximum jitter, heading, width, and whether it is in water."""


@dataclass(frozen=True)
class WayCurves:
    """Way segments subdivided into sections about one map unit long. Each array has one row per section."""

    segments: list[WaySegment]
    segment_indices: NDArray[np.intp]
    """The index in `segments` of each section's segment."""
    cubics: PointArray
    parameter_ranges: FloatArray
    """The start and end parameters of each section on its segment's cubic curve."""
    meander_amplitudes: FloatArray
    widths: FloatArray
    """The river width at both ends of each section."""

    def build_section_mask(self, segment_mask: list[bool]) -> BoolArray:
        return np.asarray(np.array(segment_mask, bool)[self.segment_indices])

    def sample_points(self, t: FloatArray, selection: BoolArray | slice = slice(None)) -> PointArray:
        """Return the positions at parameters `t` (0 to 1) along each section in `selection`."""
        cubics, ranges = self.cubics[selection], self.parameter_ranges[selection]
        normals = 1j * normalize_vectors(cubics[:, 3] - cubics[:, 0]) * self.meander_amplitudes[selection]
        phase = 2 * np.pi * hash_positions(evaluate_cubics(cubics, ranges[:, :1]), 5)
        displacements = np.sin(np.pi * t) ** 2 * np.sin(1.7 * np.pi * t + phase)
        points: PointArray = (
            evaluate_cubics(cubics, ranges[:, :1] + np.diff(ranges) * t) + normals[:, None] * displacements
        )
        return points

    def compute_midpoints(self) -> tuple[PointArray, PointArray]:
        """Return, for each section, the midpoint of its segment's cubic curve and the unit tangent there."""
        samples = evaluate_cubics(self.cubics, np.array([0.4, 0.5, 0.6]))
        return samples[:, 1], normalize_vectors(samples[:, 2] - samples[:, 0])

    @property
    def midpoint_mask(self) -> BoolArray:
        """The mask of the sections that contain the midpoint of their segment."""
        return (self.parameter_ranges[:, 0] <= 0.5) & (self.parameter_ranges[:, 1] > 0.5)


def is_long_segment(game_map: Map, segment: WaySegment) -> bool:
    return not isinstance(game_map, HexMap) or (
        bool(game_map.ways.long_segments) and segment.start.compute_distance(segment.end) > 1
    )


def find_segments_in_box(game_map: Map, box: Box) -> list[WaySegment]:
    """Return the segments that may cross `box`, in an order that depends only on their positions."""
    search_box = box.add_margin(1.6)
    by_coordinate, is_hex_map = game_map.ways.by_coordinate, isinstance(game_map, HexMap)
    segments = [
        segment
        for coordinate in find_coordinates_in_box(game_map, by_coordinate if is_hex_map else (), search_box)
        for segment in by_coordinate[coordinate]
        if segment.start == coordinate
    ]
    long_segments = list((game_map.ways.long_segments if is_hex_map else game_map.ways).values())
    if not long_segments:
        return segments
    endpoints = get_segment_endpoints(game_map, long_segments)
    x, y = np.sort(endpoints.real), np.sort(endpoints.imag)
    overlap_mask = (
        (x[:, 0] <= search_box.right)
        & (x[:, 1] >= search_box.left)
        & (y[:, 0] <= search_box.bottom)
        & (y[:, 1] >= search_box.top)
    )
    order = np.lexsort((np.array([segment.kind for segment in long_segments]), endpoints[:, 1], endpoints[:, 0]))
    overlapping_segments = [long_segments[index] for index in order[overlap_mask[order]].tolist()]
    return [segment for segment in segments if not is_long_segment(game_map, segment)] + overlapping_segments


def get_segment_endpoints(game_map: Map, segments: list[WaySegment]) -> PointArray:
    """Return an array with one row for each of `segments`: the map positions of its start and its end."""
    return get_center_positions(
        game_map, [end for segment in segments for end in (segment.start, segment.end)]
    ).reshape(-1, 2)


def build_way_curves(game_map: Map, box: Box, segments: list[WaySegment] | None = None) -> WayCurves:
    """Return the curves of `segments`, split into sections about one map unit long.

    Sections far outside `box` are culled. `segments` defaults to the segments of `game_map` that may cross `box`.
    """
    segments = find_segments_in_box(game_map, box) if segments is None else segments
    offsets, jitter, heading, width, in_water = np.moveaxis(
        _JunctionCache(game_map).build_endpoint_array(segments), 2, 0
    )
    centers = get_segment_endpoints(game_map, segments)
    endpoints = centers + offsets + compute_jitter(centers, 2) * jitter
    chord = endpoints[:, 1] - endpoints[:, 0]
    length = abs(chord)
    # The curvature varies by kind, so that a road and a river between the same two points do not overlap.
    amplitudes = np.array([_MEANDER_AMPLITUDES[segment.kind] for segment in segments])
    bulge = (
        1j
        * normalize_vectors(chord)[:, None]
        * np.sin(hash_positions(centers + centers.sum(1)[:, None]) * 6.3 + amplitudes[:, None] * 70)
    )
    handles = np.where(
        heading != 0,
        heading * length[:, None] / 3,
        chord[:, None] * [1 / 3, -1 / 3] + bulge * np.minimum(length * 0.14, 0.7)[:, None],
    )
    cubics = np.stack([endpoints[:, 0], *(endpoints + handles).T, endpoints[:, 1]], 1)
    start_t, end_t = (
        np.where(in_water[:, 0], 1 - _RIVER_MOUTH_FRACTION, 0),
        np.where(in_water[:, 1], _RIVER_MOUTH_FRACTION, 1),
    )
    counts = np.maximum(np.round(length - 0.1), 1).astype(int) * ~in_water.all(1)
    indices, ordinals = expand_counts_to_indices(counts)
    fractions = (ordinals[:, None] + [0, 1]) / counts[indices, None]
    ranges = start_t[indices, None] + (end_t - start_t)[indices, None] * fractions
    widths = width.real[indices, :1] + np.diff(width.real)[indices] * fractions
    visible_mask = build_box_mask(evaluate_cubics(cubics[indices], ranges[:, :1])[:, 0], box.add_margin(2))
    indices = indices[visible_mask]
    return WayCurves(
        segments,
        indices,
        cubics[indices],
        ranges[visible_mask],
        amplitudes[indices] * (end_t - start_t)[indices] ** 2,
        widths[visible_mask],
    )


class _JunctionCache(dict[tuple[Coordinate, WayKind], dict[HexOffset, Endpoint]]):
    """A lazy mapping from a coordinate and way kind to the endpoints of the segments that meet there."""

    def __init__(self, game_map: Map) -> None:
        self._map, self._is_pointy = game_map, game_map.info.layout.pointy
        self._has_long_segments = not isinstance(game_map, HexMap) or bool(game_map.ways.long_segments)

    def build_endpoint_array(self, segments: list[WaySegment]) -> PointArray:
        """Return the endpoints of `segments` as an array indexed by segment, end and `Endpoint` field."""
        fields: list[complex] = []
        for segment in segments:
            if self._has_long_segments and is_long_segment(self._map, segment):
                fields += (0, 0, 0, _RIVER_WIDTHS[segment.size - 1] * 1.4, False) * 2
            else:
                (q0, r0), (q1, r1) = segment.start, segment.end
                fields += self[segment.start, segment.kind][q1 - q0, r1 - r0]
                fields += self[segment.end, segment.kind][q0 - q1, r0 - r1]
        return np.fromiter(fields, complex, len(fields)).reshape(-1, 2, 5)

    def __missing__(self, key: tuple[Coordinate, WayKind]) -> dict[HexOffset, Endpoint]:
        game_map, (coordinate, kind) = self._map, key
        q, r = coordinate
        branches: tuple[tuple[HexOffset, int, bool], ...] = ()
        for segment in game_map.ways.by_coordinate[coordinate]:
            if segment.kind == kind and not (self._has_long_segments and is_long_segment(game_map, segment)):
                neighbor = segment.end if (is_outgoing := segment.start == coordinate) else segment.start
                branches += (((neighbor[0] - q, neighbor[1] - r), segment.size, is_outgoing),)
        if kind == "river":
            terrain = game_map.get_terrain(coordinate)
            is_source = terrain is not None and all(map(itemgetter(2), branches))
            endpoints = _compute_junction_endpoints(
                self._is_pointy, branches, 0.13, None, terrain is not None and terrain.is_water, is_source
            )
        elif coordinate in game_map.places.by_coordinate:
            endpoints = _compute_junction_endpoints(self._is_pointy, branches, 0, 0)
        else:
            roads = self[coordinate, "road"] if kind == "path" else None
            endpoints = _compute_junction_endpoints(
                self._is_pointy, branches, 0.07, next(iter(roads.values()))[0] if roads else None
            )
        self[key] = endpoints
        return endpoints


@lru_cache(maxsize=8192)
def _compute_junction_endpoints(
    is_pointy: bool,
    branches: tuple[tuple[HexOffset, int, bool], ...],
    jitter: float,
    offset: complex | None,
    is_water: bool = False,
    is_source: bool = False,
) -> dict[HexOffset, Endpoint]:
    """Return the curve `Endpoint` of each branch of a way junction, keyed by neighbor offset.

    Each of `branches` is (neighbor offset, size, is outgoing). `offset` is the junction's displacement from the hex
    center; `None` selects a displacement that smooths the bend.
    """
    directions = {step: complex(*Layout(is_pointy).get_center(*step)) for step, _, _ in branches}
    main_pair = min(combinations(directions.values(), 2), key=lambda pair: round(abs(sum(pair)), 3), default=None)
    if offset is None:
        offset = sum(main_pair) * _CORNER_CUT_FRACTION if main_pair else 0
    max_size = max((size for _, size, _ in branches), default=1)
    endpoints: dict[HexOffset, Endpoint] = {}
    for step, size, _ in branches:
        heading = direction = directions[step]
        if main_pair and not is_water:
            axis = normalize_vectors(main_pair[0] - main_pair[1])
            tangent = axis if (axis * direction.conjugate()).real > -1e-6 else -axis
            heading = tangent if direction in main_pair else normalize_vectors(direction + tangent * 0.7)
        width = _RIVER_WIDTHS[min(max_size, size + 1) - 1 if len(branches) > 2 else max_size - 1]
        endpoints[step] = offset, jitter, heading, width * (1.9 if is_water else 0.25 if is_source else 1), is_water
    return endpoints
