"""What a server refuses. docs/server.md states each limit."""

from bluffsolve.games.errors import BluffsolveError

MAX_BYTES = 65_536  # of a request's body
MAX_TABLES, IDLE_SECONDS = 100, 3600.0  # a table idle for so long gives way to a new one
MAX_SECONDS = 10.0  # for one answer
MAX_WAITING = 8  # requests for advice, hints and reviews at a time
MAX_NAME = 24


class RefusalError(BluffsolveError):
    """A request that is refused, with its HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
