"""The routes."""

import threading
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.middleware.trustedhost import TrustedHostMiddleware

from bluffsolve.analysis.arena.review import review_rows
from bluffsolve.games.errors import BluffsolveError, unknown
from bluffsolve.server import limits, schemas
from bluffsolve.server.guards import Guard
from bluffsolve.server.limits import RefusalError
from bluffsolve.server.menu import Offer
from bluffsolve.server.tables import Table, Tables

Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class _Files(StaticFiles):
    """Serves the page with fixed types. Python's guess follows the Windows registry."""

    def file_response(self, full_path: Any, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(full_path, *args, **kwargs)
        if kind := _TYPES.get(Path(full_path).suffix):
            response.headers["content-type"] = f"{kind}; charset=utf-8"
        return response


def make_app(offers: Mapping[str, Offer], seed: int | None, hosts: Sequence[str]) -> FastAPI:
    """`hosts` are the names by which the server may be addressed."""
    tables, waiting = Tables(seed), threading.BoundedSemaphore(limits.MAX_WAITING)

    @asynccontextmanager
    async def running(_: FastAPI) -> AsyncIterator[None]:
        yield
        tables.bots.shutdown(wait=False, cancel_futures=True)

    app = FastAPI(
        title="bluffsolve",
        version=version("bluffsolve"),
        docs_url=None,  # those pages load their scripts from another site
        redoc_url=None,
        lifespan=running,
        responses={"4XX": {"model": schemas.Refused}},
    )
    app.add_middleware(Guard)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts))
    app.exception_handler(BluffsolveError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_form)

    def offered(game: str) -> Offer:
        if game not in offers:
            raise RefusalError(404, unknown("game", game, offers, listed=30))
        return offers[game]

    def seated(table: str, bearer: Bearer) -> tuple[Table, int]:
        return (found := tables.find(table)), found.seat_of(bearer.credentials)

    @contextmanager
    def in_turn() -> Iterator[None]:
        if not waiting.acquire(blocking=False):
            raise RefusalError(
                429, f"{limits.MAX_WAITING} questions are waiting. Ask again shortly."
            )
        try:
            yield
        finally:
            waiting.release()

    @app.get("/api/games", response_model=list[schemas.Offered])
    def games() -> Any:
        """List the games that this server offers."""
        return [
            {
                "id": key,
                "title": o.title,
                "game": o.game.name,
                "params": o.game.params,
                "players": o.game.players,
            }
            for key, o in offers.items()
        ]

    @app.post("/api/advice", response_model=schemas.Advised)
    def advice(asked: schemas.Question) -> Any:
        """Say what to play in a situation, as `bluffsolve advise --json` does."""
        offer = offered(asked.game)
        request = replace(offer.request, seed=asked.seed)
        if asked.max_seconds:
            request = replace(request, max_seconds=asked.max_seconds, max_iterations=None)
        situation = offer.game.parse(asked.situation, asked.seed)
        with in_turn():
            return offer.answer(situation, request, asked.bluff_threshold).to_dict()

    @app.post("/api/tables", response_model=schemas.Seat, status_code=201)
    def open_table(asked: schemas.NewTable) -> Any:
        """Open a table, and take the first seat that is for a person."""
        key, table = tables.add(offered(asked.game), asked.seats)
        seat, token = table.join(table.invite, asked.name)
        return {"table": key, "seat": seat, "token": token}

    @app.post("/api/tables/{table}/seats", response_model=schemas.Seat, status_code=201)
    def join(table: str, asked: schemas.Joining) -> Any:
        """Take the next free seat. The game begins when all are taken."""
        seat, token = tables.find(table).join(asked.invite, asked.name)
        return {"table": table, "seat": seat, "token": token}

    @app.get("/api/tables/{table}")
    def look(table: str, bearer: Bearer) -> dict[str, Any]:
        """Show the table as the token's seat sees it."""
        found, seat = seated(table, bearer)
        return found.view(seat)

    @app.post("/api/tables/{table}/moves")
    def move(table: str, asked: schemas.Moving, bearer: Bearer) -> dict[str, Any]:
        """Make a move, and show the table."""
        found, seat = seated(table, bearer)
        found.move(seat, asked.action, asked.turn)
        return found.view(seat)

    @app.get("/api/tables/{table}/hint", response_model=schemas.Advised)
    def hint(table: str, bearer: Bearer) -> Any:
        """Advise the token's seat on its turn, from what that seat has seen."""
        found, seat = seated(table, bearer)
        with in_turn():
            return found.offer.advise(seat, found.history_at_turn(seat)).to_dict()

    @app.get("/api/tables/{table}/review")
    def review(table: str, bearer: Bearer) -> dict[str, Any]:
        """After the game, rank the seat's own moves as `bluffsolve review --json` does."""
        found, seat = seated(table, bearer)
        with in_turn():
            return review_rows(found.offer, found.moves_of(seat)).to_dict()

    app.mount("/", _Files(directory=Path(__file__).with_name("static"), html=True))
    return app


def _refuse(_: Request, error: BluffsolveError) -> JSONResponse:
    words = str(error).encode(errors="replace").decode()
    return JSONResponse({"detail": words}, getattr(error, "status", 400))


def _refuse_form(request: Request, error: RequestValidationError) -> JSONResponse:
    faults = [
        f"{'.'.join(map(str, fault['loc'][1:])) or 'The body'}: {fault['msg']}."
        for fault in error.errors()[:5]
    ]
    return _refuse(
        request, RefusalError(422, f"{' '.join(faults)} Send JSON as /openapi.json describes it.")
    )
