"""The auctions' jobs. Each runs in a process of its own."""

import random
import time
from collections import deque
from dataclasses import replace
from functools import cache, partial
from typing import Any

import auction_rivals as rivals
import numpy as np

import bluffsolve as bs
from bluffsolve.analysis.families.auction.policy import TrainedPolicy, decide
from bluffsolve.analysis.playouts import Player, play_game
from bluffsolve.games.auction.situation import read_situation
from bluffsolve.solver.auction.search import Searcher
from bluffsolve.solver.auction.training import Training
from bluffsolve.solver.auction.training import train as run_training
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

SAMPLES, CANDIDATES = 8, 500  # a search in a match: 256 playouts of each action
HURRIED = 45  # iterations: 720 games, as in a first answer with no solution


def train(name: str, path: str) -> tuple[float, str]:
    """Solve the real game with the defaults. Return the seconds that took, and the result."""
    bs.solve(bs.load_game(name), max_seconds=0.1, progress=False)
    start = time.perf_counter()
    solution = bs.solve(bs.load_game(name), progress=False)
    words = str(solution)
    seconds = time.perf_counter() - start
    solution.save(path)
    return seconds, words


def answer_seconds(name: str) -> float:
    """Return the slowest of some answers along a five-player game, each with no solution."""
    game, rng, seconds = bs.load_game(name, players=5), random.Random(0), []
    bs.recommend(game, max_seconds=0.1, progress=False)
    states = [state for state, *_ in play_game(game, [rivals.sensible] * 5, rng, rng)]
    for state in states[:: len(states) // 4]:
        seat, start = state.current_player(), time.perf_counter()
        bs.recommend(game, history=state.views[seat], seat=seat, progress=False)
        seconds.append(time.perf_counter() - start)
    return max(seconds)


def _advice(solution: Any, history: str, seat: int, seed: int, samples: int = SAMPLES) -> Any:
    """Decide as `recommend` does, but with a set effort in place of a set time."""
    view = read_situation(solution.game.notation, {"history": history, "seat": seat}).view
    training = solution.policy.training
    searcher = Searcher(view, training.average, seed, CANDIDATES)
    return decide(solution.game, view, training, [*map(searcher.sample, range(samples))])


def _advised(solution: Any, state: Any, rng: random.Random) -> Any:
    seat, actions = state.current_player(), state.legal_actions()
    if len(actions) > 1:
        found = _advice(solution, state.views[seat], seat, rng.getrandbits(32))
        return rng.choices(actions, found.probabilities)[0]
    return actions[0]


@cache
def _players(path: str) -> tuple[Any, dict[str, Player]]:
    solution = bs.load_solution(path, progress=False)
    play = TrainedPolicy(solution.game)
    play.training = Training.blank(play.spec, 0)
    with working(Budget(), "") as workers:
        run_training(play.spec, play.start, play.training, workers, Budget(), HURRIED)
    return solution.game, {
        "hurried advice": partial(_advised, replace(solution, _play=play)),
        "advice": partial(_advised, solution),
        "trained": solution.policy.blueprint,
        "random": rivals.at_random,
        "sensible": rivals.sensible,
        "ISMCTS": rivals.Ismcts(solution.game),
    }


def one_deal(path: str, ours: str, theirs: str, deal: int) -> float:
    """Play a deal once from each seat, alone against rivals. Return our mean payoff."""
    (game, players), payoffs = _players(path), []
    for seat in range(game.players):
        table = [players[ours if other == seat else theirs] for other in range(game.players)]
        moves = play_game(game, table, random.Random(deal), random.Random(f"{deal} {seat}"))
        payoffs.append(deque(moves, 1)[0][2].returns()[seat])
    return float(np.mean(payoffs))


def preset(name: str, preset_name: str) -> dict[str, float]:
    """Solve a preset on its tree and as the full table is, and measure both by best responses."""
    game = bs.load_game(name, preset=preset_name)
    solution, tree = bs.solve(game, progress=False), compile_game(game)
    estimate, form = bs.solve(game, "estimate", max_seconds=3, progress=False), tree.form
    profile, reach = form.uniform(), np.ones(form.sequences)
    for infoset, (seat, key) in enumerate(zip(tree.seats.tolist(), tree.keys, strict=True)):
        part = slice(*form.starts[infoset : infoset + 2])
        if (before := reach[form.parents[infoset]]) and part.stop - part.start > 1:
            profile[part] = _advice(estimate, key, seat, 0, 4 * SAMPLES).probabilities
        reach[part] = before * profile[part]
    return {
        "histories": len(tree.codes),
        "seconds": solution.seconds,
        "solved": solution.nash_conv or 0.0,
        "uniform": certify(form, form.uniform()).nash_conv,
        "estimate": certify(form, profile).nash_conv,
    }
