"""A lazy networkx graph whose edges are computed when a search expands a node."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import networkx as nx


class NodeLimitError(Exception):
    """A search exceeded its limit of expanded nodes."""


class _LazyAdjacency[N: Hashable]:
    def __init__(self, get_edges: Callable[[N], Mapping[N, float]], max_nodes: float) -> None:
        self._get_edges = get_edges
        self._remaining_nodes = max_nodes

    def __contains__(self, node: N) -> bool:
        return True

    def __getitem__(self, node: N) -> Mapping[N, float]:
        self._remaining_nodes -= 1
        if self._remaining_nodes < 0:
            raise NodeLimitError
        return self._get_edges(node)


class _LazyGraph(nx.DiGraph):  # type: ignore[type-arg]
    """A graph whose nodes and successors come from `adjacency`, through networkx's dict factories."""

    def __init__(self, adjacency: _LazyAdjacency[Any]) -> None:
        self._lazy_adjacency = adjacency
        super().__init__()

    def node_dict_factory(self) -> Any:
        return self._lazy_adjacency

    def adjlist_outer_dict_factory(self) -> Any:
        return self._lazy_adjacency


def _get_edge_weight(_: object, __: object, edge: Any) -> Any:
    """Return the weight of `edge` for networkx. The lazy graph stores the weight itself as the edge data."""
    return edge


def find_shortest_path[N: Hashable](
    get_edges: Callable[[N], Mapping[N, float]], start: N, goal: N, heuristic: Callable[[N], float], max_nodes: float
) -> list[N]:
    """Run A* from `start` to `goal`, and return the path including both endpoints, or an empty list if none exists.

    `get_edges(node)` returns the edge weights by neighbor, and `heuristic(node)` estimates the remaining weight. Raise
    `NodeLimitError` if more than `max_nodes` nodes are expanded.
    """
    graph = _LazyGraph(_LazyAdjacency(get_edges, max_nodes))
    try:
        path: list[N] = nx.astar_path(graph, start, goal, lambda node, _: heuristic(node), _get_edge_weight)
    except nx.NetworkXNoPath:
        return []
    return path
