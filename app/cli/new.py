import re
import secrets
from pathlib import Path

import click

from app.campaign.creation import create_campaign
from app.campaign.rule_set_options import RuleSetOption
from app.cli import options
from maps.errors import UserError
from maps.generate import CLIMATES, LANDFORMS, WILDNESS_LEVELS, GeneratorOptions, generate_world
from maps.generate.options import Landform, Wildness
from maps.model.records import Climate
from maps.model.world import FIRST_MAP_KEY


@click.command("new", short_help="Generate a region and start a campaign on it.")
@options.output_argument
@click.option("--size", default="40x30", show_default=True, metavar="COLUMNSxROWS")
@click.option("--seed", type=int, help="The same seed gives the same map and dice. By default a random one.")
@click.option("--points", is_flag=True, help="Make a point-crawl of a region of that size.")
@click.option("--land", type=click.Choice(LANDFORMS), default="coast", show_default=True)
@click.option("--climate", type=click.Choice(CLIMATES), default="temperate", show_default=True)
@click.option("--wildness", type=click.Choice(WILDNESS_LEVELS), default="frontier", show_default=True)
@options.rule_set_option
@options.force_option
def command(
    out: Path,
    size: str,
    seed: int | None,
    points: bool,
    land: Landform,
    climate: Climate,
    wildness: Wildness,
    rule_set: RuleSetOption,
    force: bool,
) -> None:
    """Make the campaign OUT on a generated map."""
    options.validate_output_file(out, force)
    size_match = re.fullmatch(r"\s*(\d{1,12})\s*[xX×]\s*(\d{1,12})\s*", size)
    if not size_match:
        raise UserError(f"--size takes columns and rows, such as 60x40, not {size!r}.")
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    world = generate_world(
        GeneratorOptions(seed, int(size_match[1]), int(size_match[2]), land, climate, wildness, points)
    )
    create_campaign(out, world, rule_set.id, seed, rule_set.definitions)
    click.echo(f"Wrote {out}: {world.maps[FIRST_MAP_KEY].info.name}, from seed {seed}.")
