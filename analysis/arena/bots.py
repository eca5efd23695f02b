"""The players that a match or a table can seat."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path

import psutil

from bluffsolve.analysis.arena.adaptive import make_adaptive
from bluffsolve.analysis.arena.faults import TIMEOUT
from bluffsolve.analysis.arena.program_bot import ProgramBot
from bluffsolve.analysis.arena.python_bot import PythonBot, on_main_thread
from bluffsolve.analysis.bot_file import BotFile
from bluffsolve.analysis.crib.storage import SUFFIX, read_sheet
from bluffsolve.analysis.export.table_bot import TABLES, read_table_bot
from bluffsolve.analysis.opponents.models import quantal
from bluffsolve.analysis.playouts import Player, draw, infoset_of
from bluffsolve.analysis.quantal.tracing import quantal_bot_solution
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.analysis.solving.loading import load
from bluffsolve.games.errors import FileError, ParameterError, unknown
from bluffsolve.games.protocol import Action, Game, State
from bluffsolve.games.values import as_path, number, read
from bluffsolve.solver.runtime.budget import Watcher

_OPEN_FILES = 8
_FILES = (".bluff", ".onnx", SUFFIX, *TABLES)


class Advised:
    """Plays an adviser's mix, which is therefore known at every decision."""

    def __init__(self, adviser: Adviser) -> None:
        self.adviser = adviser

    def __call__(self, state: State, rng: random.Random) -> Action:
        actions = state.legal_actions()
        return actions[0] if len(actions) == 1 else draw(self.mix(*infoset_of(state)), rng)

    def mix(self, seat: int, history: str) -> dict[Action, float]:
        """The adviser remembers a search, so this is the very mix that was drawn from."""
        if not self.adviser.qualities:  # a mix alone needs no EVs, but does not tell its quality
            self.adviser.advise(seat, history)
        return self.adviser.mix(seat, history)

    def mixes(self, states: Sequence[State]) -> list[dict[Action, float]]:
        return [self.mix(*infoset_of(state)) for state in states]


class _Random:
    """Plays any legal action."""

    def __call__(self, state: State, rng: random.Random) -> Action:
        return rng.choice(state.legal_actions())

    def mixes(self, states: Sequence[State]) -> list[dict[Action, float]]:
        return [dict.fromkeys(legal := s.legal_actions(), 1 / len(legal)) for s in states]


def make_bot(name: str, adviser: Adviser, timeout: float = TIMEOUT) -> Player:
    """Make a built-in bot, or a user's class, file or program. Call its `close`, if it has one."""
    name, game = name.strip(), adviser.game
    if name.lower().startswith("cmd:"):
        return ProgramBot(name, name[4:], game, timeout)
    if name.lower().endswith(_FILES):
        return _from_file(as_path(name), adviser)
    path, _, class_name = name.rpartition(":")
    if path.lower().endswith(".py"):
        return PythonBot(name, as_path(path), class_name, game, timeout)
    if path.lower() == "quantal":
        not_negative = number("a number of at least 0", lambda x: 0 <= x < 1e300)
        return partial(
            _quantal, read("A quantal bot's sharpness", class_name, not_negative), adviser
        )
    if path.lower() == "qre":
        return Advised(Adviser(quantal_bot_solution(game, class_name), adviser.request))
    bots: dict[str, Player] = {
        "equilibrium": Advised(adviser),
        "honest": partial(_honest, adviser),
        "random": _Random(),
    }
    if name.lower() == "adaptive":
        return make_adaptive(adviser)
    if name.lower() not in bots:
        others = "adaptive", "quantal:SHARPNESS", "qre:SHARPNESS", "FILE.py:CLASS", "cmd:PROGRAM"
        message = unknown("bot", name, [*bots, *others, *(f"FILE{end}" for end in _FILES)])
        if "." in name:
            message += ' A whole command goes in quotes, as in "cmd:node my_bot.mjs".'
        raise ParameterError(message)
    return bots[name.lower()]


def needs_advice(name: str) -> bool:
    """Say whether a bot plays by the solution of the game that it is seated in."""
    kind = name.strip().lower().partition(":")[0]
    return kind in ("equilibrium", "honest", "adaptive", "quantal")


def is_code(name: str) -> bool:
    """Say whether a bot is a user's class or program."""
    return name.strip().lower().startswith("cmd:") or ".py:" in name.lower()


def read_timeout(timeout: object) -> float:
    return read("timeout", timeout, number("above 0, up to 1000000", lambda x: 0 < x <= 1e6))


@contextmanager
def seated(names: Sequence[str], adviser: Adviser, timeout: float) -> Iterator[list[Player]]:
    """Make a bot for each name. However the block ends, they leave no process behind."""
    with ExitStack() as stack:
        if on_main_thread() and any(".py:" in name.lower() for name in names):
            stack.callback(_end_processes_but, set(psutil.Process().children()))
        bots = []
        for name in names:
            bots.append(bot := make_bot(name, adviser, timeout))
            stack.callback(getattr(bot, "close", lambda: None))
        yield bots


def _end_processes_but(earlier: set[psutil.Process]) -> None:
    """End what a Python bot has started, and has not ended itself."""
    started = []
    for child in set(psutil.Process().children()) - earlier:
        with suppress(psutil.Error):
            started += [child, *child.children(recursive=True)]
    for process in started:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(started, timeout=1)


def _from_file(path: Path, adviser: Adviser) -> Player:
    if not path.is_file():
        raise FileError(f"Cannot read {path}. Check the path.")
    found = path.stat()
    stamp = threading.get_ident(), found.st_ino, found.st_size, found.st_mtime_ns
    return _opened(path, stamp, adviser.game, adviser.request)


@lru_cache(maxsize=_OPEN_FILES)
def _opened(path: Path, stamp: object, game: Game, request: Request) -> Player:
    """Open a file once in each thread, however many seats and matches it plays."""
    if path.name.lower().endswith(".onnx"):
        return BotFile.read(game, path)
    if path.name.lower().endswith(SUFFIX):
        return read_sheet(game, path)
    if path.name.lower().endswith(TABLES):
        return read_table_bot(game, path)
    return Advised(Adviser(load(path, game, Watcher()), request))


def _honest(adviser: Adviser, state: State, rng: random.Random) -> Action:
    """Play the advised mix without its bluffs, or else the best action that is none."""
    entries = adviser.advice_at(state).actions
    true = [entry for entry in entries if not entry.bluff] or list(entries)
    if any(entry.probability for entry in true):
        return rng.choices(true, [entry.probability for entry in true])[0].action
    return max(true, key=lambda entry: entry.ev).action


def _quantal(precision: float, adviser: Adviser, state: State, rng: random.Random) -> Action:
    advice = adviser.advice_at(state)
    return rng.choices(advice.actions, quantal(advice, precision).tolist())[0].action
