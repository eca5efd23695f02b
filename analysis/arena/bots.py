"""The players that a match or a table can seat."""

import importlib.util
import random
import sys
from functools import partial
from pathlib import Path
from typing import Any

from bluffsolve.analysis.arena.adaptive import make_adaptive
from bluffsolve.analysis.opponents.models import quantal
from bluffsolve.analysis.playouts import Player
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.errors import FileError, ParameterError, SituationError, short_repr, unknown
from bluffsolve.games.protocol import Action, State
from bluffsolve.games.values import as_path, number, read


def make_bot(name: str, adviser: Adviser) -> Player:
    """Make a built-in bot, or one of a user's class, named as `file.py:Class`."""
    path, _, class_name = name.strip().rpartition(":")
    if path.lower().endswith(".py"):
        return partial(_own, name, _load_class(as_path(path), class_name)(adviser.game))
    if path.lower() == "quantal":
        not_negative = number("a number of at least 0", lambda x: 0 <= x < 1e300)
        return partial(
            _quantal, read("A quantal bot's sharpness", class_name, not_negative), adviser
        )
    if name.strip().lower() == "adaptive":
        return make_adaptive(adviser)
    bots = {"equilibrium": _equilibrium, "honest": _honest, "random": _at_random}
    if name.strip().lower() not in bots:
        raise ParameterError(
            unknown("bot", name, [*bots, "adaptive", "quantal:SHARPNESS", "FILE.py:CLASS"])
        )
    return partial(bots[name.strip().lower()], adviser)


def _at_random(adviser: Adviser, state: State, rng: random.Random) -> Action:
    return rng.choice(state.legal_actions())


def _equilibrium(adviser: Adviser, state: State, rng: random.Random) -> Action:
    actions = state.legal_actions()
    return actions[0] if len(actions) == 1 else adviser.advice_at(state).sample(rng)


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


def _own(name: str, bot: Any, state: State, rng: random.Random) -> Action:
    seat, actions = state.current_player(), list(state.legal_actions())
    history = state.information_state_string(seat)
    action = bot.act(seat, history, list(actions), rng)
    if action not in actions:
        raise SituationError(
            f"{name} played {short_repr(action)} after {short_repr(history)}. It must return "
            f"one of the actions that it is given: {short_repr(actions)}."
        )
    return actions[actions.index(action)]


def _load_class(path: Path, name: str) -> Any:
    spec = importlib.util.spec_from_file_location(f"bluffsolve_bot_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise FileError(f"Cannot read {path}. Check the path.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    found = getattr(module, name, None)
    if not callable(getattr(found, "act", None)):
        raise ParameterError(
            f"{path} has no class {short_repr(name)} with a method "
            "act(seat, history, actions, rng)."
        )
    return found
