"""The jobs for self-play and the auctions. Each runs in a process of its own."""

import random
import subprocess
import sys
import time
from collections import deque
from functools import cache, partial
from typing import Any

import numpy as np

import bluffsolve as bs
from bluffsolve.analysis.families.auction.claims import possible_lots
from bluffsolve.analysis.playouts import infoset_of, play_game
from bluffsolve.games.auction.table import PASS, Due
from bluffsolve.solver.auction.styles import bid_noisily, bid_plainly
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.learning.matches import greedy, visit
from bluffsolve.solver.learning.response import respond
from bluffsolve.solver.learning.selfplay import train_alone
from bluffsolve.solver.learning.simulator import actor_of
from bluffsolve.solver.learning.tabulation import Tabulation
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

RESPONSE_ITERATIONS = 6000  # of 500 games, against a preset's strategy
YOUNG, YOUNG_RESPONSE_ITERATIONS = 10, 1000  # iterations of self-play, and of the response to it
NOTHING_TO_FIND = 0.0005  # a NashConv that prints as 0.000
STRANGER = 99, 60  # the seed and iterations of a training that no shipped population has
SAMPLES = 6  # of an adaptive answer: 192 playouts of each action


def preset(name: str, preset_name: str) -> dict[str, float]:
    """Solve a preset on its tree."""
    solution = bs.solve(bs.load_game(name, preset=preset_name), progress=False)
    tree = compile_game(solution.game)
    return {
        "histories": len(tree.codes),
        "seconds": solution.seconds,
        "solved": solution.nash_conv or 0.0,
        "uniform": certify(tree.form, tree.form.uniform()).nash_conv,
    }


def selfplay(name: str, params: dict[str, Any], aim: float) -> dict[str, float]:
    """Learn a small game for a minute. Then go on, down to a share of uniform play's NashConv."""
    first = last = bs.solve(bs.load_game(name, **params), "selfplay", max_seconds=60)
    form = first.policy.tree.form
    uniform = certify(form, form.uniform()).nash_conv
    if first.nash_conv > aim * uniform:
        last = bs.solve(first, "selfplay", tol=aim * uniform, max_seconds=600 - first.seconds)
    figures = {
        "exact": first.nash_conv,
        "share": first.nash_conv / uniform,
        "last_share": last.nash_conv / uniform,
        "seconds": last.seconds,
    }
    if params and first.nash_conv > NOTHING_TO_FIND:
        figures["found"] = response_gain(first, RESPONSE_ITERATIONS)
    return figures


def young_strategy(name: str, params: dict[str, Any]) -> tuple[float, float]:
    """Return what an exploiter finds against a barely trained strategy, and what there is."""
    solution = bs.solve(bs.load_game(name, **params), "selfplay", max_iterations=YOUNG)
    return response_gain(solution, YOUNG_RESPONSE_ITERATIONS), solution.nash_conv


def response_gain(solution: bs.Solution, iterations: int) -> float:
    """Train a response from the policy itself, and sum its exact gains over the seats."""
    tree, agent = solution.policy.tree, solution.policy.agent()
    table, gain = Tabulation(wide := agent.simulator.widened(), tree), 0.0
    response = respond(wide, agent.actor, agent.training, Budget(max_iterations=iterations))
    profile, theirs = map(table.profile, (agent.actor, greedy(actor_of(response.policy))))
    for seat in range(wide.players):
        mixed, own = profile.copy(), tree.form.sequences_of(seat)
        mixed[own] = theirs[own]
        gain += certify(tree.form, mixed).value[seat] - solution.value[seat]
    return gain


def decisions_a_second(name: str) -> float:
    simulator = bs.solve(bs.load_game(name)).policy.agent().simulator
    train_alone(simulator, 0, np.inf, 1)
    start = time.perf_counter()
    return train_alone(simulator, 0, np.inf, 30).decisions / (time.perf_counter() - start)


def answer_seconds(name: str) -> float:
    """Return the slowest of some answers along a game, each as a whole process."""
    solution, rng, seconds = bs.solve(bs.load_game(name)), random.Random(0), []
    states = [
        s
        for s, *_ in play_game(
            solution.game, [solution.policy.blueprint] * solution.game.players, rng, rng
        )
    ]
    for state in (states[0], states[0], states[len(states) // 2], states[-1]):
        (seat, history), start = infoset_of(state), time.perf_counter()
        asked = ["advise", name, "-s", f"history={history}", "-s", f"seat={seat}"]
        subprocess.run(
            [sys.executable, "-m", "bluffsolve", *asked], capture_output=True, check=True
        )
        seconds.append(time.perf_counter() - start)
    return max(seconds[1:])  # the first may compile


def cross_table(name: str, deals: int) -> dict[str, dict[str, tuple[float, float]]]:
    """Return each strategy's mean payoff and its margin, alone at each other's table."""
    simulator, own, _, peers = bs.solve(bs.load_game(name)).policy.agent()
    actors = {
        "shipped": own,
        **{f"peer {n + 1}": actor_of(peer) for n, peer in enumerate(peers)},
        "plain": partial(bid_plainly, simulator.spec, 1.0),
        "noisy": partial(bid_noisily, own, 0.3),
    }

    def cell(ours: str, theirs: str) -> tuple[float, float]:
        rng = np.random.default_rng(0)
        payoffs = visit(simulator, actors[ours], actors[theirs], deals, rng).mean(1)
        return float(payoffs.mean()), margin_of(payoffs)

    return {
        ours: {other: cell(ours, other) for other in actors if other != ours} for ours in actors
    }


def sensible(state: Any, rng: random.Random) -> Any:
    """Offer any card. Raise by one up to the lot's expected worth, and open a bottle to do so."""
    table, actions = state.table, state.legal_actions()
    if table.due is Due.OFFERS:
        return rng.choice(actions)
    worth = possible_lots(table, table.turn, state.lot[table.turn], 200).mean()
    return actions[1] if len(actions) > 1 and max(table.piles) + 1 <= worth else PASS


def _adaptive(solution: bs.Solution, state: Any, rng: random.Random) -> Any:
    (seat, history), actions = infoset_of(state), state.legal_actions()
    if len(actions) == 1:
        return actions[0]
    limits = {"max_iterations": SAMPLES, "seed": rng.getrandbits(32)}
    return solution.recommend(history=history, seat=seat, adapt=True, **limits).sample(rng)


@cache
def _player(name: str, who: str) -> Any:
    solution = bs.solve(bs.load_game(name))
    if who == "stranger":
        seed, iterations = STRANGER
        solution = bs.solve(solution.game, "selfplay", seed=seed, max_iterations=iterations)
    players = {"adaptive": partial(_adaptive, solution), "sensible": sensible}
    return players.get(who, solution.policy.blueprint)


def alone_at_a_table(name: str, ours: str, theirs: str, games: int) -> tuple[float, float]:
    """Play each seat in turn against rivals. Return our mean payoff and its margin."""
    game, payoffs = bs.load_game(name), []
    for deal in range(games):
        seat = deal % game.players
        table = [_player(name, ours if at == seat else theirs) for at in range(game.players)]
        moves = play_game(game, table, random.Random(deal), random.Random(f"{deal} moves"))
        payoffs.append(deque(moves, 1)[0][2].returns()[seat])
    return float(np.mean(payoffs)), margin_of(np.array(payoffs), game.payoff_spreads[0])
