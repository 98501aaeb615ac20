"""Protection of a file that is in use from being overwritten by an output."""

from pathlib import Path
from typing import Literal

from maps.errors import UserError


def reject_same_file(
    output_path: Path,
    protected_path: Path,
    description: Literal["the open campaign", "the file being read"] = "the open campaign",
) -> None:
    """Raise `UserError` if `output_path` and `protected_path` are the same file, directly or through a link.

    `description` names that file in the message.
    """
    if output_path.exists() and protected_path.exists() and output_path.samefile(protected_path):
        raise UserError(f"{output_path.name} is {description}. Choose another name.")
