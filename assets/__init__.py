"""The data files bundled with Hexwend: rule tables, terrain types, artwork, fonts and samples."""

import tomllib
from pathlib import Path
from typing import Any

ASSETS_DIRECTORY = Path(__file__).parent


def read_toml(relative_path: str) -> dict[str, Any]:
    """Parse the TOML file at `relative_path` within this package."""
    return tomllib.loads((ASSETS_DIRECTORY / relative_path).read_text(encoding="utf-8"))
