"""Derives which connected players are awaited from the questions that the table session has published."""

from collections.abc import Sequence
from typing import cast

from app.service.map_content import JsonObject
from app.ui.framework.remote_players import RemotePlayers, RemoteRoll
from app.web.access import Device
from app.web.table_session import TableSession
from rules.model.events import InputRequired


def publish_question_status(
    remote_players: RemotePlayers,
    session: TableSession | None,
    request: InputRequired | None,
    connected_devices: Sequence[Device],
) -> None:
    """Update `remote_players` with the players' rolls and unanswered questions for the pending `request`.

    `session` is `None` while sharing is off.
    """
    if session is None:
        remote_players.set_questions({}, (), {})
        return
    questions = cast(Sequence[JsonObject], session.state.sections["questions"])
    player_names = {device.character: device.name for device in connected_devices if device.character}
    open_questions = [
        question for question in questions if question["character"] in player_names and question["answer"] is None
    ]
    if request is None:
        choices: dict[str, str] = {}
        for question in open_questions:
            character = question["character"]
            choices[character] = ", ".join(filter(None, (choices.get(character), question["title"])))
        remote_players.set_questions({}, (), choices)
        return
    awaited_names = {question["character"]: player_names[question["character"]] for question in open_questions}
    rolls = {}
    for roll in request.rolls:
        name = request.get_member_name(roll)
        if (answer := session.answers.get(roll.key)) is not None:
            rolls[roll.key] = RemoteRoll(player_names.get(name, name), int(answer))
        elif name in awaited_names:
            rolls[roll.key] = RemoteRoll(awaited_names[name], None)
    remote_players.set_questions(rolls, tuple(dict.fromkeys(awaited_names.values())), {})
