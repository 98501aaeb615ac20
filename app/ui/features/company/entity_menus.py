"""Menu items that add members, mounts, vehicles and vessels to the Company or act on them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QMenu

from app.ui.features.company.condition_dialog import show_add_condition_dialog
from app.ui.features.company.rule_set_commands import submit_action
from app.ui.framework.context import FeatureContext
from app.ui.framework.menus import MenuItem, add_menu_items
from app.ui.framework.rule_queries import create_step_context, submit_order_and_show_result
from app.ui.framework.view_model import CampaignViewModel
from maps.model.coordinates import Position
from rules import roster
from rules.model import orders
from rules.model.company import Asset, CompanyEntity, Member, Mount, MountKind, Vehicle, VehicleKind, Vessel, VesselKind
from rules.model.state import ScopedState

_ASSET_FACTORIES: dict[type, tuple[Any, Callable[..., ScopedState]]] = {
    Mount: (MountKind, roster.add_mount),
    Vehicle: (VehicleKind, roster.add_vehicle),
    Vessel: (VesselKind, roster.add_vessel),
}


def _create_state_edit_menu_item(
    view_model: CampaignViewModel,
    text: str,
    transform_state: Callable[[ScopedState], ScopedState],
    history_label: str = "",
) -> MenuItem:
    return MenuItem(text, lambda: view_model.set_state(history_label or text, transform_state(view_model.state)))


def _create_order_menu_item(context: FeatureContext, text: str, order: orders.Order) -> MenuItem:
    return MenuItem(text, partial(submit_order_and_show_result, context, text, order))


def build_add_entity_menu_items(view_model: CampaignViewModel, entity_type: type) -> list[MenuItem]:
    if entity_type is Member:
        return [_create_state_edit_menu_item(view_model, "Member", roster.add_member, "Add a member")]
    kind_literal, add_asset = _ASSET_FACTORIES[entity_type]
    return [
        _create_state_edit_menu_item(
            view_model,
            asset_kind.capitalize(),
            partial(add_asset, view_model.campaign.rules, kind=asset_kind),
            f"Add {asset_kind}",
        )
        for asset_kind in get_args(kind_literal)
    ]


def build_riding_menu_items(view_model: CampaignViewModel) -> list[MenuItem]:
    rules = view_model.campaign.rules
    return [
        _create_state_edit_menu_item(view_model, "A horse for each walker", partial(roster.mount_all_members, rules)),
        _create_state_edit_menu_item(
            view_model, "Everyone rides who can", partial(roster.assign_available_seats, rules)
        ),
        _create_state_edit_menu_item(view_model, "Everyone on foot", roster.dismount_all_members),
    ]


def populate_add_entity_menu(view_model: CampaignViewModel, menu: QMenu) -> None:
    add_menu_items(menu, view_model, build_add_entity_menu_items(view_model, Member))
    for entity_type in _ASSET_FACTORIES:
        add_menu_items(
            menu.addMenu(entity_type.__name__), view_model, build_add_entity_menu_items(view_model, entity_type)
        )
    menu.addSeparator()
    add_menu_items(menu, view_model, build_riding_menu_items(view_model))


def iter_entity_menu_items(context: FeatureContext, entity: CompanyEntity) -> Iterator[MenuItem]:
    view_model, rules = context.view_model, context.view_model.campaign.rules
    if isinstance(entity, Member | Mount) and entity.dead:
        yield _create_state_edit_menu_item(
            view_model, "Revive", partial(roster.revive_entity, rules, entity=entity), f"Revive {entity.name}"
        )
    elif isinstance(entity, Member):
        yield from _iter_member_menu_items(context, entity)
    else:
        yield from (
            _iter_vessel_menu_items(context, entity)
            if isinstance(entity, Vessel)
            else _iter_carrier_menu_items(context, entity)
        )
        yield from _iter_relocation_menu_items(view_model, entity)
    if not isinstance(entity, Vessel):
        if entity.conditions:
            yield MenuItem("Treat a condition…", context.commands["mishaps.treat_condition"].trigger)
        for condition in entity.conditions:
            remaining_conditions = tuple(candidate for candidate in entity.conditions if candidate is not condition)
            yield _create_state_edit_menu_item(
                view_model,
                f"Dismiss {condition.name}",
                partial(roster.update_entity, entity=entity, conditions=remaining_conditions),
            )
        yield MenuItem("Add a condition…", partial(show_add_condition_dialog, context, entity))
    yield _create_state_edit_menu_item(
        view_model, "Remove", partial(roster.remove_entity, entity=entity), f"Remove {entity.name}"
    )


def _iter_member_menu_items(context: FeatureContext, member: Member) -> Iterator[MenuItem]:
    state = context.view_model.state
    step_context = create_step_context(context.view_model.campaign)
    for action_spec in step_context.rule_set.list_member_actions(step_context, member):
        yield MenuItem(action_spec.title, partial(submit_action, context, action_spec))
    if member != state.company.members[0]:
        yield _create_state_edit_menu_item(
            context.view_model, "Move to the top", partial(roster.move_member_to_top, member=member)
        )


def _iter_carrier_menu_items(context: FeatureContext, carrier: Mount | Vehicle) -> Iterator[MenuItem]:
    view_model, state = context.view_model, context.view_model.state
    if isinstance(carrier, Vehicle) and carrier.broken:
        yield _create_repair_menu_item(context, carrier, "broken")
    if carrier.left_at == state.position:
        yield _create_order_menu_item(context, "Take along", orders.TakeAlong(carrier.name))
    elif carrier.left_at is None:
        yield _create_order_menu_item(context, "Leave behind", orders.LeaveBehind(carrier.name))
        if isinstance(carrier, Mount) and carrier.hitched_to:
            yield _create_state_edit_menu_item(
                view_model, "Unhitch", partial(roster.update_entity, entity=carrier, hitched_to="")
            )
        elif isinstance(carrier, Mount):
            for vehicle in state.company.present_vehicles:
                yield _create_state_edit_menu_item(
                    view_model,
                    f"Hitch to {vehicle.name}",
                    partial(roster.update_entity, entity=carrier, hitched_to=vehicle.name),
                )


def _iter_vessel_menu_items(context: FeatureContext, vessel: Vessel) -> Iterator[MenuItem]:
    state, rules = context.view_model.state, context.view_model.campaign.rules
    is_with_party = vessel.left_at in (None, state.position)
    if vessel == roster.get_boarded_vessel(state):
        yield _create_order_menu_item(context, "Go ashore", orders.Land())
    elif is_with_party and not state.afloat:
        yield _create_order_menu_item(context, "Embark", orders.Embark(vessel.name))
    if vessel.carried:
        yield _create_order_menu_item(context, "Put it down", orders.LeaveBehind(vessel.name))
    elif is_with_party and rules.sea.vessels[vessel.kind].carry_slots:
        yield _create_order_menu_item(context, "Carry it", orders.TakeAlong(vessel.name))
    if vessel.water_damaged:
        yield _create_repair_menu_item(context, vessel, "water_damaged")
    if roster.hire_crew(rules, state, vessel) != state:
        yield _create_state_edit_menu_item(
            context.view_model, "Hire a full crew", partial(roster.hire_crew, rules, vessel=vessel)
        )


def _create_repair_menu_item(context: FeatureContext, asset: Vehicle | Vessel, damage_field: str) -> MenuItem:
    """Return a menu item that submits the rule set's repair action for `asset`.

    If the rule set has no such action, the item sets the field of `asset` named `damage_field` to `False`.
    """
    step_context = create_step_context(context.view_model.campaign)
    if action_spec := step_context.rule_set.get_repair_action(step_context, asset):
        return MenuItem(action_spec.title, partial(submit_action, context, action_spec._replace(title="Repair")))
    return _create_state_edit_menu_item(
        context.view_model, "Mark as repaired", partial(roster.update_entity, entity=asset, **{damage_field: False})
    )


def _iter_relocation_menu_items(view_model: CampaignViewModel, asset: Asset) -> Iterator[MenuItem]:
    party_position = view_model.state.position
    if asset.left_at not in (None, party_position):
        yield _create_state_edit_menu_item(
            view_model, "Bring it here", partial(roster.relocate_asset, asset=asset, position=party_position)
        )
    target_position = Position(view_model.map.key, view_model.selection) if view_model.selection else party_position
    if target_position not in (party_position, asset.left_at):
        yield _create_state_edit_menu_item(
            view_model,
            f"Put it at {view_model.map.format_coordinate(target_position.coordinate)}",
            partial(roster.relocate_asset, asset=asset, position=target_position),
        )
