"""The bodies of requests and replies, from which the OpenAPI description is made."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bluffsolve.analysis.advice import BLUFF_THRESHOLD, ActionAdvice
from bluffsolve.server.limits import MAX_NAME, MAX_SECONDS


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Question(_Request):
    game: str = Field(description="An id from /api/games.", examples=["bidding_war_battle"])
    situation: dict[str, Any] = Field(
        description="The keywords of recommend.", examples=[{"card": 7, "guesses": [13]}]
    )
    max_seconds: float | None = Field(None, gt=0, le=MAX_SECONDS)
    seed: int = Field(0, ge=0, lt=2**63)
    bluff_threshold: float = Field(BLUFF_THRESHOLD, ge=0, le=1)


class NewTable(_Request):
    game: str
    seats: list[Literal["person", "equilibrium", "honest", "random"]]
    name: str = Field("", max_length=MAX_NAME)


class Joining(_Request):
    invite: str
    name: str = Field("", max_length=MAX_NAME)


class Moving(_Request):
    action: int | str
    turn: int = Field(description="That of the view, so that a move is never made twice.")


class Seat(BaseModel):
    table: str
    seat: int
    token: str = Field(description="Send it as a bearer token. It is given out once.")


class Offered(BaseModel):
    id: str
    title: str
    game: str
    params: dict[str, Any]
    players: int


class Advised(BaseModel):
    seat: int
    history: str
    quality: Literal["exact", "bounded", "estimated"]
    error: float
    note: str | None
    basis: str | None
    win_chance: float | None
    match_odds: float | None
    beliefs: dict[str, float]
    actions: list[ActionAdvice]
    follow_up: "Advised | None"


class Refused(BaseModel):
    detail: str = Field(description="The cause, and the fix.")
