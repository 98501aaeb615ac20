"""Tiled's object templates (.tx and .tj files)."""

from pathlib import Path
from typing import NamedTuple

from maps.errors import UserError
from maps.formats.report import ImportReport
from maps.formats.source import SourceFile, validate_model
from maps.formats.tiled_file import TiledObject, Tileset, read_tiled_data
from maps.formats.tiled_tiles import LoadedTileset, _resolve_relative_file


class Template(NamedTuple):
    defaults: TiledObject
    tileset: LoadedTileset | None = None
    """The tileset that `defaults.gid` refers to."""


def load_template(map_directory: Path, reference: str, report: ImportReport) -> Template:
    """Load the template at the path `reference`, which must be inside `map_directory`.

    On failure, add a message to `report` and return an invisible template, so that its instances are imported as
    secret.
    """
    path = _resolve_relative_file(map_directory, reference)
    try:
        if path and path.resolve().is_relative_to(map_directory.resolve()):
            return _parse_template(path, report)
        cause = "are not in or below the map's folder"
    except UserError:
        cause = "are damaged"
    report.add_occurrence(f"Templates that {cause}, so that their objects are secret", reference)
    return Template(TiledObject(visible=False))


def _parse_template(path: Path, report: ImportReport) -> Template:
    data = read_tiled_data(SourceFile(path))
    if not isinstance(data, dict):
        raise UserError(f"{path.name} is not a Tiled template.")

    def get_child_element(name: str) -> object:
        # XML children are converted to lists with plural names.
        children = data.get(f"{name}s")
        return children[0] if isinstance(children, list) and children else data.get(name)

    defaults, tileset = (
        validate_model(TiledObject, get_child_element("object"), "A template"),
        get_child_element("tileset"),
    )
    if not defaults.gid:
        return Template(defaults)
    return Template(defaults, LoadedTileset(validate_model(Tileset, tileset, "A template"), path.parent, report))


def apply_template(instance: TiledObject, template: Template) -> TiledObject:
    """Return the default object of `template`, overridden by the fields and properties that are set on `instance`."""
    overrides = {name: getattr(instance, name) for name in instance.model_fields_set}
    return template.defaults.model_copy(
        update=overrides | {"properties": template.defaults.property_values | instance.property_values}
    )
