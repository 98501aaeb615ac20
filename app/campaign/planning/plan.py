"""Route plans, which list the Guide's chosen stops, and the routes computed from them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from app.campaign.campaign import Campaign
from app.campaign.itinerary import Itinerary, build_itinerary
from app.storage.records import NamedRoute
from maps.model.coordinates import Coordinate
from maps.model.game_map import Map
from rules.forecast.route_options import RouteKind, plan_route_by_kind
from rules.forecast.simulation import JourneySimulation
from rules.model.orders import Depart
from rules.model.state import Journey
from rules.travel.planning import RouteLeg
from rules.travel.routing import drop_reached_waypoints


@dataclass(frozen=True)
class RoutePlan:
    """The stops of a route that starts at the party's believed coordinate."""

    stops: tuple[Coordinate, ...] = ()
    """The waypoints, followed by the goal."""
    landmark_waypoints: tuple[Coordinate, ...] = ()
    """The stops that end a leg navigated by a landmark."""

    @classmethod
    def from_named_route(cls, named_route: NamedRoute, party_coordinate: Coordinate) -> RoutePlan:
        """Return a plan with the stops of `named_route` that follow `party_coordinate`.

        If `party_coordinate` is the last stop of a non-circular route, the route is reversed. If it is not a stop, all
        stops are included.
        """
        if party_coordinate == named_route.stops[-1] != named_route.stops[0]:
            return cls(named_route.stops[-2::-1])
        return cls(
            named_route.stops[named_route.stops.index(party_coordinate) + 1 :]
            if party_coordinate in named_route.stops
            else named_route.stops,
            named_route.landmark_waypoints,
        )

    def replace_stops(self, start_index: int, end_index: int, *stops: Coordinate) -> RoutePlan:
        """Return a copy in which `stops` replace the slice `self.stops[start_index:end_index]`.

        Each new stop inherits the landmark waypoint status of the stop that it replaces.
        """
        new_stops = (*self.stops[:start_index], *stops, *self.stops[end_index:])
        replacements = dict(zip(self.stops[start_index:end_index], stops, strict=False))
        return RoutePlan(
            new_stops,
            tuple(
                coordinate
                for coordinate in (replacements.get(old_stop, old_stop) for old_stop in self.landmark_waypoints)
                if coordinate in new_stops
            ),
        )

    def set_landmark_navigation(self, stop: Coordinate, uses_landmark: bool) -> RoutePlan:
        other_waypoints = tuple(coordinate for coordinate in self.landmark_waypoints if coordinate != stop)
        return replace(self, landmark_waypoints=(*other_waypoints, stop) if uses_landmark else other_waypoints)

    def remove_redundant_stops(self, party_coordinate: Coordinate) -> RoutePlan:
        """Return a copy without consecutive duplicate stops or leading stops at `party_coordinate`."""
        return replace(
            self, stops=drop_reached_waypoints(tuple(stop for stop, _ in groupby(self.stops)), party_coordinate)
        )


class RouteSection(NamedTuple):
    """A consecutive sequence of a route's moves."""

    legs: tuple[RouteLeg, ...]

    @property
    def hours(self) -> float:
        return sum(leg.hours for leg in self.legs)

    @property
    def lost_probability(self) -> float:
        """The probability of becoming lost anywhere in the section."""
        return 1 - math.prod(1 - leg.lost_probability for leg in self.legs)


class PlannedRoute(NamedTuple):
    itinerary: Itinerary
    order: Depart

    @property
    def full_section(self) -> RouteSection:
        return RouteSection(self.itinerary.estimate.legs)

    def iter_sections(self) -> Iterator[RouteSection]:
        """Yield the route split at its waypoints, as `RouteSection` objects in travel order."""
        remaining_legs = self.full_section.legs
        for stop in (*self.order.via, self.order.goal):
            end_index = [leg.move.coordinate for leg in remaining_legs].index(stop) + 1
            yield RouteSection(remaining_legs[:end_index])
            remaining_legs = remaining_legs[end_index:]

    def create_simulation(self, campaign: Campaign) -> JourneySimulation:
        """Return a simulation of this route in `campaign`. Raise `UserError` if the party cannot depart."""
        player_map = campaign.get_player_map(campaign.map.key) if self.order.uses_player_map else None
        return JourneySimulation.from_departure(campaign.world, campaign.rules, campaign.state, self.order, player_map)


def compute_route(campaign: Campaign, plan: RoutePlan, kind: RouteKind, uses_player_map: bool) -> PlannedRoute:
    """Return the route of `kind` through the stops of `plan`. Raise `NoRouteError` if there is none."""
    world, rules, state, (*waypoints, goal) = campaign.world, campaign.rules, campaign.state, plan.stops
    moves = plan_route_by_kind(world, rules, state, kind, plan.stops, _get_planning_map(campaign, uses_player_map))
    journey = (
        Journey(goal, tuple(waypoints), moves, landmark_waypoints=plan.landmark_waypoints)
        if plan.landmark_waypoints
        else None
    )
    itinerary = build_itinerary(campaign, replace(state, journey=journey), moves, uses_player_map)
    return PlannedRoute(itinerary, Depart(goal, tuple(waypoints), uses_player_map, moves, plan.landmark_waypoints))


def select_safest_route(routes: Iterable[PlannedRoute]) -> PlannedRoute:
    """Return the route in `routes` with the lowest probability of becoming lost. The first route wins a tie."""
    return min(routes, key=lambda route: round(route.full_section.lost_probability, 9))


def _get_planning_map(campaign: Campaign, uses_player_map: bool) -> Map | None:
    return campaign.get_player_map(campaign.state.position.map).map if uses_player_map else None
