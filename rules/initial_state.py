"""Initial game states for new campaigns."""

from maps.model.coordinates import Position
from rules.model.company import Company, Member, Vessel
from rules.model.state import RuleSetId, ScopedState
from rules.registry import DEFAULT_RULE_SET_ID, list_registered_hooks


def create_initial_state(position: Position, seed: int, rule_set_id: RuleSetId = DEFAULT_RULE_SET_ID) -> ScopedState:
    """Return a state with four unencumbered members on foot at `position`, at dawn in spring."""
    members = (
        Member("Aldith", "pathfinder"),
        Member("Bram", "company"),
        Member("Corvin", "company"),
        Member("Dunya", "company"),
    )
    state = ScopedState(position, position.coordinate, seed=seed, rule_set_id=rule_set_id, company=Company(members))
    for hooks in list_registered_hooks():
        state = hooks.equip_starting_party(state)
    return state


def create_sample_state(position: Position, seed: int, rule_set_id: RuleSetId = DEFAULT_RULE_SET_ID) -> ScopedState:
    """Return a state with a well-equipped Company and a crewed ship moored at `position`."""
    members = (
        Member("Maren Tolliver", "pathfinder"),
        Member("Wick", "scout"),
        Member("Brother Osric", "company"),
        Member("Hild Ironside", "company"),
    )
    ship = Vessel("The Petrel", "sailing ship", sailors=20, captain=True, navigator=True, left_at=position)
    company = Company(members, vessels=(ship,))
    state = ScopedState(position, position.coordinate, seed=seed, rule_set_id=rule_set_id, company=company)
    for hooks in list_registered_hooks():
        state = hooks.equip_sample_party(state)
    return state
