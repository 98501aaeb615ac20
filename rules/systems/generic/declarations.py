"""Reading of the tables that declare names: watches, terrain groups, weathers, counters, supplies and options."""

from operator import attrgetter
from typing import get_args

from rules.model.company import MAX_COUNT
from rules.model.field_specs import FieldSpec, format_display_name
from rules.model.state import DAY_MINUTES, Severity, Sky, Weather
from rules.systems.generic.definition import Supply
from rules.systems.generic.document import DefinitionError, Node, normalize_word
from rules.systems.generic.lookups import compile_value
from rules.systems.generic.names import Category, Namespace, Option
from rules.systems.generic.scope import Watch
from rules.systems.generic.state import Counter

_DEFAULT_TRAVEL_HOURS = 8
_MAX_WATCH_COUNT = 24
_COUNTER_KEYS = ("title", "short_title", "hint", "start", "min", "max", "hidden", "reset_at_dawn", "change_at_dawn")


def list_watch_nodes(root: Node) -> list[Node]:
    """Return the `[[watch]]` nodes of `root`, or default Day and Night watches if there are none."""
    hours_node, watch_nodes = root.get_child("day").get_child("travel_hours"), root.get_child("watch").list_items()
    if watch_nodes and hours_node.is_present:
        raise hours_node.create_error("either this key or [[watch]] tables, not both")
    if len(watch_nodes) > _MAX_WATCH_COUNT:
        raise root.get_child("watch").create_error(f"at most {_MAX_WATCH_COUNT} watches")
    minutes = round(hours_node.read_number(_DEFAULT_TRAVEL_HOURS, 1, 23) * 60)
    return watch_nodes or [
        Node({"name": "Day", "hours": minutes / 60}, hours_node.path),
        Node({"name": "Night", "hours": (DAY_MINUTES - minutes) / 60, "travel": False}, hours_node.path),
    ]


def declare_watches(names: Namespace, nodes: list[Node]) -> None:
    watch_names: dict[str, str] = {}
    for number, node in enumerate(nodes, 1):
        name = node.validate_keys("name", "hours", "travel").get_child("name").read_label(f"Watch {number}")
        if normalize_word(name) in watch_names:
            raise node.get_child("name").create_error("a name that no other watch has")
        watch_names[normalize_word(name)] = name
    names.categories["watch"] = Category.from_values(attrgetter("watch"), watch_names.values())


def compile_watches(names: Namespace, nodes: list[Node]) -> tuple[Watch, ...]:
    watches, start_minute = [], 0
    for node, (name,) in zip(nodes, names.categories["watch"].words.values(), strict=True):
        end_minute = start_minute + round(node.get_child("hours").read_number(24 / len(nodes), 0.25, 24) * 60)
        travel_node = node.get_child("travel", True)
        condition = None if isinstance(travel_node.value, bool) else compile_value(names, travel_node)
        watches.append(Watch(name, start_minute, end_minute, travel_node.value is True, condition))
        start_minute = end_minute
    if start_minute != DAY_MINUTES:
        raise DefinitionError(("watch", "hours"), round(start_minute / 60, 2), "hours that add up to 24")
    if not any(watch.is_daytime for watch in watches):
        raise nodes[0].get_child("travel").create_error("true in at least one watch, or the party would never move")
    return tuple(watches)


def declare_terrain_groups(names: Namespace, node: Node) -> None:
    terrain = names.categories["terrain"]
    for name, child in node.iter_named_children():
        if name in terrain.words or name in ("by", "if", "else"):
            raise DefinitionError(child.path, name, "a name that is not already a terrain or a group")
        terrain.words[name] = frozenset(
            kind for item in child.list_items() for kind in terrain.resolve_word(item.read_text(), item)
        )


def declare_weathers(names: Namespace, node: Node) -> dict[str, Weather]:
    """Register the weather types of `node` in `names`, and return them by name.

    The first is the default for days without a weather roll.
    """
    weathers = {
        name: Weather(
            child.validate_keys("title", "severity", "sky").get_child("title").read_label(format_display_name(name)),
            child.get_child("severity").read_choice(get_args(Severity), "mild"),
            child.get_child("sky").read_choice(get_args(Sky), "clear"),
        )
        for name, child in node.iter_named_children()
    } or {"fair": Weather("Fair", sky="clear")}
    names.categories["weather"] = Category(attrgetter("weather"), {name: frozenset({name}) for name in weathers})
    return weathers


def _add_counter(names: Namespace, counter: Counter, node: Node) -> None:
    names.validate_new_name(counter.name, node)
    names.counters[counter.name] = counter


def declare_counters(names: Namespace, node: Node, key_prefix: str, is_per_member: bool) -> None:
    for name, child in node.iter_named_children():
        child.validate_keys(*_COUNTER_KEYS, *(("exhaustion", "problem") if is_per_member else ("secret",)))
        minimum = child.get_child("min").read_integer(0, -MAX_COUNT, MAX_COUNT)
        maximum = child.get_child("max").read_integer(MAX_COUNT, minimum, MAX_COUNT)
        counter = Counter(
            name,
            key_prefix + name,
            child.get_child("title").read_label(format_display_name(name)),
            is_per_member,
            child.get_child("start").read_integer(max(minimum, min(0, maximum)), minimum, maximum),
            minimum,
            maximum,
            child.get_child("short_title").read_label(),
            child.get_child("hint").read_text(),
            child.get_child("hidden").read_flag(),
            child.get_child("secret").read_flag(),
            child.get_child("reset_at_dawn").read_flag(),
            child.get_child("change_at_dawn").read_integer(0, -MAX_COUNT, MAX_COUNT),
            child.get_child("problem").read_label(),
        )
        _add_counter(names, counter, child)


def declare_supplies(names: Namespace, node: Node, key_prefix: str) -> None:
    for name, child in node.iter_named_children():
        child.validate_keys("title", "short_title", "hint", "start", "per_day", "per_mount", "restock", "refill_when")
        title = child.get_child("title").read_label(format_display_name(name))
        start = child.get_child("start").read_integer(7, 0, MAX_COUNT)
        short_title, hint = child.get_child("short_title").read_label(), child.get_child("hint").read_text()
        _add_counter(
            names, Counter(name, key_prefix + name, title, True, start, short_title=short_title, hint=hint), child
        )
        days_name, problem = f"days_without_{name}", f"went without {title.lower()}"
        days_title = f"Days without {title.lower()}"
        _add_counter(names, Counter(days_name, key_prefix + days_name, days_title, True, problem=problem), child)


def compile_supply(names: Namespace, name: str, node: Node) -> Supply:
    stock = names.counters[name]
    with names.override_settings(has_member=True):
        get_daily_need = compile_value(names, node.get_child("per_day"), 1)
    return Supply(
        stock,
        names.counters[f"days_without_{name}"],
        get_daily_need,
        node.get_child("per_mount").read_integer(0, 0, 100),
        compile_value(names, node.get_child("restock"), stock.start),
        compile_value(names, node.get_child("refill_when")),
    )


def declare_options(names: Namespace, node: Node, key_prefix: str) -> dict[str, Option]:
    options = {}
    for name, child in node.iter_named_children():
        child.validate_keys("title", "hint", "default", "choices", "min", "max")
        names.validate_new_name(name, child)
        option = options[name] = _read_option(name, child, key_prefix)
        if option.spec.choices:
            names.categories[name] = Category.from_values(option.get_value, option.spec.choices)
        else:
            names.numbers[name] = option.get_value
    return options


def _read_option(name: str, node: Node, key_prefix: str) -> Option:
    title, default_node = node.get_child("title").read_label(format_display_name(name)), node.get_child("default")
    spec = FieldSpec(name, bool, title=title, group="On the march", hint=node.get_child("hint").read_text())
    if choices := tuple(dict.fromkeys(item.read_label("-") for item in node.get_child("choices").list_items())):
        default = default_node.read_choice(choices, choices[0])
        return Option(key_prefix + name, spec._replace(value_type=str, choices=choices), default)
    if isinstance(default_node.value, bool) or not any(key in node.value for key in ("default", "min", "max")):
        return Option(key_prefix + name, spec, default_node.read_flag())
    minimum = node.get_child("min").read_integer(0, -MAX_COUNT, MAX_COUNT)
    maximum = node.get_child("max").read_integer(max(99, minimum), minimum, MAX_COUNT)
    spec = spec._replace(value_type=int, minimum=minimum, maximum=maximum)
    return Option(key_prefix + name, spec, default_node.read_integer(minimum, minimum, maximum))
