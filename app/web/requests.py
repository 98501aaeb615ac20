"""The messages that the page sends, and their validation."""

from itertools import product
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from app.service.map_content import TileAddress
from app.web import limits
from app.web.limits import RequestError

_MapUnits = Annotated[float, Field(ge=-1e5, le=1e5)]
_TileIndex = Annotated[int, Field(ge=-200_000, le=200_000)]
Position = tuple[_MapUnits, _MapUnits]


class Envelope(BaseModel):
    """The field that all requests share."""

    id: int | None = None


class Request(Envelope):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)
    permission: ClassVar[Literal["read", "act", "guide"]] = "read"
    """The requirement: any device, a player's device, or a player's device while a Guide is present."""
    is_action: ClassVar[bool] = True
    """Whether the request counts towards `limits.ACTION_RATE`."""


class View(Request):
    is_action = False
    type: Literal["view"]
    map: str
    level: Annotated[int, Field(ge=-6, le=16)]
    ratio: Annotated[int, Field(ge=1, le=3)]
    columns: tuple[_TileIndex, _TileIndex]
    rows: tuple[_TileIndex, _TileIndex]

    def list_addresses(self) -> list[TileAddress]:
        """Return the view's tile addresses, sorted by distance from its center.

        Raise `RequestError` if the view exceeds `MAX_VIEW_TILES`.
        """
        columns, rows = (range(first, last + 1) for first, last in (self.columns, self.rows))
        if (tile_count := len(columns) * len(rows)) > limits.MAX_VIEW_TILES:
            raise RequestError("limit", f"The view has {tile_count} tiles, and the limit is {limits.MAX_VIEW_TILES}.")
        center = complex(sum(self.columns), sum(self.rows)) / 2
        indices = sorted(product(columns, rows), key=lambda index: abs(complex(*index) - center)) if tile_count else []
        return [TileAddress(self.map, self.level, self.ratio, column, row) for column, row in indices]


class Ping(Request):
    is_action = False
    type: Literal["ping"]


class ReadSpot(Request):
    is_action = False
    type: Literal["read_spot"]
    map: str
    position: Position


class ReadJournal(Request):
    type: Literal["read_journal"]
    before_day: Annotated[int, Field(ge=1, le=10**7)]


class MeasureRoute(Request):
    type: Literal["measure_route"]
    stops: tuple[Position, ...]


class SetName(Request):
    type: Literal["set_name"]
    name: str


class Point(Request):
    permission = "act"
    type: Literal["point"]
    map: str
    position: Position


class AddNote(Request):
    permission = "act"
    type: Literal["add_note"]
    map: str
    position: Position
    text: str


class RemoveNote(Request):
    permission = "act"
    type: Literal["remove_note"]
    note_id: int


class ProposeRoute(Request):
    permission = "guide"
    type: Literal["propose_route"]
    stops: tuple[Position, ...]


class PickCharacter(Request):
    permission = "guide"
    type: Literal["pick_character"]
    character: str


class Answer(Request):
    permission = "guide"
    type: Literal["answer"]
    question_id: str
    value: int | None = None


_REQUEST_ADAPTER = TypeAdapter[Request](
    Annotated[
        View
        | Ping
        | ReadSpot
        | ReadJournal
        | MeasureRoute
        | SetName
        | Point
        | AddNote
        | RemoveNote
        | ProposeRoute
        | PickCharacter
        | Answer,
        Field(discriminator="type"),
    ]
)


def parse_request(data: str | bytes) -> Request:
    """Return the request in the JSON `data`, or raise `RequestError`."""
    try:
        return _REQUEST_ADAPTER.validate_json(data)
    except ValidationError as error:
        detail = error.errors()[0]
        field_path = ".".join(map(str, detail["loc"])) or "message"
        raise RequestError("invalid", f"Invalid request: {field_path}: {detail['msg']:.200}.") from error


def parse_request_id(data: str | bytes) -> int | None:
    """Return the request `id` in the JSON `data` without validating the payload, or `None` if it cannot be parsed."""
    try:
        return Envelope.model_validate_json(data).id
    except ValidationError:
        return None
