import click

from app.campaign.rule_set_options import get_rule_set_option, list_rule_set_options
from maps.errors import UserError
from rules.catalog import list_shipped_ids
from rules.registry import list_builtin_ids


@click.command("rules", short_help="List the rule sets, or print one as TOML.")
@click.argument("rule_set_id", metavar="[ID]", required=False)
def command(rule_set_id: str | None) -> None:
    """List the rule sets, or print the definition of the rule set ID, which --rules accepts as a file."""
    if rule_set_id is None:
        click.echo("\n".join(f"{option.id:<8}{option.title}: {option.summary}" for option in list_rule_set_options()))
        return
    choices = f"Choose from: {', '.join(list_shipped_ids())}."
    if rule_set_id.lower() not in list_builtin_ids():
        raise UserError(f"There is no rule set {rule_set_id!r}. {choices}")
    option = get_rule_set_option(rule_set_id.lower())
    if option.definition_text is None:
        raise UserError(f"{option.title} is written in Python and has no TOML definition. {choices}")
    # TOML is UTF-8, whatever the encoding of standard output.
    click.echo(option.definition_text.encode(), nl=False)
