"""Opens a saved solution."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.families.bidding_war.battle_policy import BattlePolicy
from bluffsolve.analysis.families.bidding_war.match_policy import MatchPolicy
from bluffsolve.analysis.families.dream_poker.policy import PokerPolicy
from bluffsolve.analysis.families.registry import GAMES
from bluffsolve.analysis.io.archive import damaged, read_archive
from bluffsolve.analysis.solution import Play, Solution
from bluffsolve.analysis.storage import (
    other_rules,
    restore_battle,
    restore_match,
    restore_training,
    restore_tree,
)
from bluffsolve.analysis.tree.policy import TreePolicy
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.errors import FileError
from bluffsolve.games.protocol import Game, span
from bluffsolve.solver.extensive.best_response import EXACT
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget, Watcher


def load(
    path: Path, make_game: Callable[[str, dict[str, Any]], Game], watcher: Watcher
) -> Solution:
    """Open a file. A compiled game is compiled again, and nothing is solved again."""
    header, arrays = read_archive(path)
    budget = Budget(watcher=watcher)
    with budget.running():
        with _reading(path):
            if "game" in arrays:
                game: Game = EfgGame(arrays["game"].tobytes().decode(), f"The game in {path}")
            else:
                name, params = str(header["game"]), dict(header["params"])
                kind = GAMES.get(name, Game)
                declared = getattr(kind, "parameters", ())
                older = {key: v for key, v in kind.saved_defaults.items() if key in declared}
                game = make_game(name, older | params)
            if header["rules_version"] != game.rules_version:
                raise FileError(
                    f"{path} was solved for version {header['rules_version']} of the rules of "
                    f"{game.name}, and these are version {game.rules_version}. Upgrade bluffsolve."
                )
            details, method, bounds = header["strategy"], str(header["method"]), header["bounds"]
            bounds = None if bounds is None else (float(bounds[0]), float(bounds[1]))
            by_subgames = details["kind"] == "battle"
        play: Play
        if details["kind"] == "poker" and isinstance(game, DreamPoker):
            play = PokerPolicy(game.rules)
        elif details["kind"] == "training" and isinstance(game, Auction):
            play = trained = TrainedPolicy(game)
            with _reading(path):
                trained.training = restore_training(trained.spec, details, arrays)
        elif details["kind"] == "match" and isinstance(game, BiddingWar):
            with _reading(path):
                play = MatchPolicy(game.rules, *restore_match(game.rules, details, arrays))
        elif by_subgames and bounds and isinstance(game, BiddingWar):
            with _reading(path):
                answer = restore_battle(game.rules, method, bounds, details, arrays)
            play = BattlePolicy(game.rules, answer)
            play.warm_up(budget)
        else:
            tree = compile_game(game, budget)
            with _reading(path):
                play = TreePolicy(tree, restore_tree(tree, method, details, arrays))
                found = play.answer.certificate
                drift = np.subtract(
                    [*found.value, found.nash_conv], [*header["value"], header["nash_conv"]]
                )
            if np.abs(drift).max() > EXACT * span(game):
                raise other_rules(game, "in their payoffs or chances")
    with _reading(path):
        estimated = header["nash_conv"] is None
        return Solution(
            game=game,
            value=tuple(map(float, header["value"])),
            bounds=bounds,
            nash_conv=None if estimated else float(header["nash_conv"]),
            converged=bool(header["converged"]),
            method=method,
            seconds=float(header["seconds"]),
            basis=str(header["basis"]) if estimated else None,
            _margin=float(header["error"]) if estimated else 0.0,
            cce_gap=None if header.get("cce_gap") is None else float(header["cce_gap"]),
            cycles=bool(header.get("cycles")),
            _trace=tuple((float(at), float(gap)) for at, gap in header.get("trace", ())),
            _play=play,
        )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(path) from error
