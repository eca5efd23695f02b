"""Rebuilds the auction strategies that ship with the package, and measures them.

python benchmarks/strategies.py WORK [GAME ...]

Every step is saved in the folder WORK, and is not done again. So a run that is killed goes on when
it is started again, and two processes with one game each may share the folder.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import bluffsolve as bs
from bluffsolve.analysis.families.auction.method import AuctionSelfPlay
from bluffsolve.analysis.families.auction.shipped import path_of
from bluffsolve.analysis.request import ESTIMATE
from bluffsolve.progress import watching
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.training import (
    Training,
    agent_of,
    blank_training,
    borrowed_training,
)
from bluffsolve.solver.runtime.budget import Budget

FIRST = 4  # players. This table is trained from scratch, and the others start from its networks.
STEP = 250  # iterations between two saved files
SEEDS = (0, 1, 2)  # of the strategy, and of its peers
# By table: the strategy's steps of training, and the games that its exploiters are trained on.
WORK = {("felix", 4): (6, 100_000), ("cabernet", 4): (6, 100_000), ("cabernet", 3): (4, 60_000)}
OTHER_WORK = (0.5, 20_000)
VALUE_DEALS = 10_000
METHOD = AuctionSelfPlay()


def kept(path: Path, make: Callable[[], bs.Solution]) -> bs.Solution:
    if not path.exists():
        make().save(path)
    return bs.load_solution(path)


def training_of(solution: bs.Solution) -> Training:
    return solution.policy.agent().training


def steps_of(name: str, players: int, seed: int) -> float:
    if seed == SEEDS[0]:
        return WORK.get((name, players), OTHER_WORK)[0]
    return 0.3 if players == FIRST else 0.08


def trained(work: Path, name: str, players: int, seed: int, steps: float) -> bs.Solution:
    """Return one lineage's strategy after so many steps."""
    game = bs.load_game(name, players=players)

    def make() -> bs.Solution:
        simulator, before, seconds = METHOD.simulator(game), math.ceil(steps) - 1, 0.0
        if before:
            earlier = trained(work, name, players, seed, before)
            start, seconds = training_of(earlier), earlier.seconds
        elif players == FIRST:
            start = blank_training(simulator, seed)
        else:
            usual = trained(work, name, FIRST, seed, steps_of(name, FIRST, seed))
            start = borrowed_training(simulator, training_of(usual), seed)
        with watching(None) as watcher:
            budget = Budget(watcher=watcher, max_iterations=round((steps - before) * STEP))
            training = train(simulator, start, budget)
        valued = METHOD.valued(agent_of(simulator, training), ESTIMATE, 200)
        return replace(valued, seconds=seconds + budget.seconds)

    return kept(work / f"{name}-{players}-seed{seed}-step{steps}.bluff", make)


def ship(work: Path, name: str, players: int) -> bs.Solution:
    steps, games = WORK.get((name, players), OTHER_WORK)
    own, *peers = (
        trained(work, name, players, seed, steps_of(name, players, seed)) for seed in SEEDS
    )

    def make() -> bs.Solution:
        agent = own.policy.agent()._replace(peers=[training_of(peer).policy for peer in peers])
        valued = replace(METHOD.valued(agent, ESTIMATE, VALUE_DEALS), seconds=own.seconds)
        return bs.measure(valued, games=games)

    solution = kept(work / f"{name}-{players}-measured{steps}.bluff", make)
    solution.save(path_of(solution.game))
    return solution


def curve(work: Path, name: str) -> None:
    """Print what an exploiter gains after the first table's first step, and after its last."""
    for steps in (1, steps_of(name, FIRST, 0)):
        solution = trained(work, name, FIRST, 0, steps)
        path = work / f"{name}-curve{steps}.bluff"
        found = kept(path, partial(bs.measure, solution, games=OTHER_WORK[1])).accuracy
        print(name, training_of(solution).games, sum(found.gain_found) / FIRST, flush=True)


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    for game_name in sys.argv[2:] or ("cabernet", "felix"):
        for seats in (FIRST, 2, 3, 5):
            print(game_name, seats, ship(folder, game_name, seats).accuracy, flush=True)
        curve(folder, game_name)
