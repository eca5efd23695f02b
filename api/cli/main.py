"""Runs the command line, and turns what can go wrong into a message and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from bluffsolve.analysis.text import escaped
from bluffsolve.cli.app import app
from bluffsolve.games.errors import BluffsolveError


class _Stream:
    """A standard stream that spells out control codes, and drops what it cannot write."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or io.StringIO()
        self.rich_proxied_file = self._stream  # rich looks for this, and writes to it directly
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        # While rich draws a progress bar it stands in for stderr, and the codes are its own.
        from_rich = getattr(sys.stderr, "rich_proxied_file", None) is self
        with self._noting_failure():
            self._stream.write(text if from_rich else escaped(text, keep="\n\t"))
        return len(text)

    def flush(self) -> None:
        with self._noting_failure():
            self._stream.flush()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = error
            with suppress(OSError):  # or Python would fail on the buffer's contents as it exits
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


class _Output(_Stream):
    """Standard output. A failure waits for a flush, so that a command still saves its files."""

    def flush(self) -> None:
        super().flush()
        if isinstance(self.failure, BrokenPipeError):
            sys.exit(1)  # the reader has left, as `head` does
        if self.failure:
            raise BluffsolveError(
                f"Cannot write the output: {self.failure.strerror}. Send it somewhere else."
            )


def main() -> None:
    # The libraries make a million lasting objects. Searching them for cycles, as they are imported
    # and again at the exit, would take a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.stdin = sys.stdin or io.StringIO()
    for stream in (sys.stdin, sys.stdout):  # a user's text may not fit the terminal's encoding
        if isinstance(stream, io.TextIOWrapper):
            with suppress(io.UnsupportedOperation):  # it has been read from
                stream.reconfigure(errors="backslashreplace")
    output, messages = _Output(sys.stdout), _Stream(sys.stderr)
    with redirect_stdout(cast(TextIO, output)), redirect_stderr(cast(TextIO, messages)):
        try:
            try:
                app(prog_name="bluffsolve")
            finally:
                output.flush()
        except BluffsolveError as error:
            problem = str(error)
        except OSError as error:
            if error.filename is None:
                raise
            problem = f"Cannot use {error.filename}: {error.strerror}. Check the path."
        print(f"Error: {problem}", file=sys.stderr)
        sys.exit(2)
