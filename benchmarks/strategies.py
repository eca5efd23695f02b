"""Rebuilds the auction strategies that ship with the package, and measures them.

python benchmarks/strategies.py WORK [GAME ...]

Every stage is saved in the folder WORK, and is not done again. So a run that is killed goes on when
it is started again. The tables train side by side, in a process for each core.
"""

import json
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

import bluffsolve as bs
from bluffsolve.analysis.families.auction.method import AuctionSelfPlay
from bluffsolve.analysis.families.auction.shipped import path_of
from bluffsolve.analysis.request import ESTIMATE
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.protocol import Game
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.training import (
    Training,
    agent_of,
    blank_training,
    borrowed_training,
)
from bluffsolve.solver.runtime.budget import Budget


class Work(NamedTuple):
    """The games that one table gets."""

    own: int
    peer: int
    exploiter: int


DEFAULT_TABLE = {
    "cabernet": Work(24_000_000, 800_000, 2_000_000),
    "felix": Work(4_000_000, 500_000, 1_000_000),
}
OTHER_TABLE = {2: Work(4_000_000, 200_000, 500_000)} | dict.fromkeys(
    (3, 4, 5), Work(1_200_000, 100_000, 300_000)
)
SEED, PEER_SEEDS = 0, (1, 2)
STAGES = 8  # the files that are saved on the way
CURVE, CURVE_GAMES = (1, 3, STAGES), 500_000  # the stages that are measured for the plot, and how
GAMES_AN_ITERATION, VALUE_DEALS = 200, 10_000
PLOT = Path(__file__).parents[1] / "docs/plots/training.svg"
POINTS = Path(__file__).with_name("training_curves.json")  # so that one game can be rebuilt alone
METHOD = AuctionSelfPlay()


def kept(path: Path, make: Callable[[], Solution]) -> Solution:
    if not path.exists():
        make().save(path)
    return bs.load_solution(path)


def training_of(solution: Solution) -> Training:
    return solution.policy.agent().training


def work_for(game: Game) -> Work:
    is_default = game.players == bs.load_game(game.name).players
    return DEFAULT_TABLE[game.name] if is_default else OTHER_TABLE[game.players]


def stage_path(folder: Path, game: Game, seed: int, games: int) -> Path:
    return folder / f"{game.name}-{game.players}-seed{seed}-{games}.bluff"


def trained(
    folder: Path, game: Game, seed: int, games: int, start: Callable[[], Training]
) -> Solution:
    """Return one seed's strategy after so many games. Go on from its last stage, if it has one."""
    path, simulator = partial(stage_path, folder, game, seed), METHOD.simulator(game)
    stages = [games * stage // STAGES for stage in range(1, STAGES + 1)]
    saved = [bs.load_solution(path(stage)) for stage in stages if path(stage).exists()]
    if path(games).exists():
        return saved[-1]
    first, seconds = (training_of(saved[-1]), saved[-1].seconds) if saved else (start(), 0.0)

    def save(training: Training) -> None:
        stage = max((stage for stage in stages if first.games < stage <= training.games), default=0)
        if stage and not path(stage).exists():
            valued = METHOD.valued(agent_of(simulator, training), ESTIMATE, 200)
            replace(valued, seconds=seconds + budget.seconds).save(path(stage))
            print(f"{path(stage).stem} after {budget.seconds:.0f} s", flush=True)

    budget = Budget(max_iterations=-((first.games - games) // GAMES_AN_ITERATION))
    save(train(simulator, first, budget, save))
    return bs.load_solution(path(games))


def root(folder: Path, name: str, seed: int) -> Training:
    """Train at a game's default table from scratch, for as long as a peer."""
    game = bs.load_game(name)
    blank = partial(blank_training, METHOD.simulator(game), seed)
    return training_of(trained(folder, game, seed, DEFAULT_TABLE[name].peer, blank))


def grown(folder: Path, game: Game, seed: int) -> Solution:
    """Train a table's strategy or one of its peers, from the root of its seed."""
    work, start = work_for(game), root(folder, game.name, seed)
    if work != DEFAULT_TABLE[game.name]:
        start = borrowed_training(METHOD.simulator(game), start, seed)
    return trained(folder, game, seed, work.own if seed == SEED else work.peer, lambda: start)


def ship(folder: Path, game: Game) -> None:
    def make() -> Solution:
        own, *peers = (grown(folder, game, seed) for seed in (SEED, *PEER_SEEDS))
        agent = own.policy.agent()._replace(peers=[training_of(peer).policy for peer in peers])
        valued = replace(METHOD.valued(agent, ESTIMATE, VALUE_DEALS), seconds=own.seconds)
        return bs.measure(valued, games=work_for(game).exploiter)

    solution = kept(folder / f"{game.name}-{game.players}-measured.bluff", make)
    solution.save(path_of(game))
    print(game.name, game.players, solution.accuracy, flush=True)


def point(folder: Path, name: str, stage: int) -> tuple[int, float, float]:
    """Return the games of a default table's stage, an exploiter's mean gain, and its margin."""
    game, games = bs.load_game(name), DEFAULT_TABLE[name].own * stage // STAGES
    path = stage_path(folder, game, SEED, games)
    found = kept(
        path.with_stem(f"{path.stem}-curve"),
        lambda: bs.measure(bs.load_solution(path), games=CURVE_GAMES),
    ).accuracy
    gain, margin = sum(found.gain_found) / game.players, found.gain_margin / game.players**0.5
    return games, round(gain, 3), round(margin, 3)


def plot(points: dict[str, list[tuple[int, float, float]]]) -> None:
    """Draw the exploiter's mean gain against the training, with new points for some games."""
    curves = json.loads(POINTS.read_text())
    for name, own in points.items():
        curves[name] = dict(zip(("games", "gains", "margins"), zip(*own, strict=True), strict=True))
    POINTS.write_text(json.dumps(curves) + "\n")
    axes = (figure := Figure(figsize=(6, 3.2), layout="constrained")).subplots()
    for label, curve in curves.items():
        axes.errorbar(*curve.values(), marker="o", label=label.title())
    axes.set(xscale="log", xlabel="games of training", ylabel="mean gain of a seat", ylim=0)
    axes.set_title(f"Against an exploiter that is trained on {CURVE_GAMES:,} games")
    axes.legend()
    figure.savefig(PLOT, metadata={"Date": None})


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # the processes share a GPU's memory
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:

        def run(job: Callable, cases: list[tuple]) -> list:
            return [*pool.map(partial(job, folder), *zip(*cases, strict=True))]

        run(root, [(name, seed) for name in names for seed in (SEED, *PEER_SEEDS)])
        run(ship, [(bs.load_game(name, players=seats),) for name in names for seats in range(2, 6)])
        points = iter(run(point, [(name, stage) for name in names for stage in CURVE]))
        plot({name: [next(points) for _ in CURVE] for name in names})


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or [*DEFAULT_TABLE])
