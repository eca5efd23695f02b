"""Rebuilds the auction strategies that ship with the package, and measures them.

python benchmarks/strategies.py WORK [GAME ...]

Every stage is saved in the folder WORK, and is not done again. So a run that is killed goes on when
it is started again, and two processes with one game each may share the folder.
"""

import math
import pickle
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from training_plot import Point, draw, point_of

import bluffsolve as bs
from bluffsolve.analysis.families.auction.method import AuctionSelfPlay
from bluffsolve.analysis.families.auction.shipped import path_of
from bluffsolve.analysis.io.archive import replacing
from bluffsolve.analysis.request import ESTIMATE
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.protocol import Game
from bluffsolve.progress import watching
from bluffsolve.solver.learning.blending import blend
from bluffsolve.solver.learning.league import League
from bluffsolve.solver.learning.network import Network
from bluffsolve.solver.learning.response import GAMES_AT_ONCE, Response, largest_gain, respond
from bluffsolve.solver.learning.selfplay import train
from bluffsolve.solver.learning.simulator import Simulator
from bluffsolve.solver.learning.training import (
    Training,
    agent_of,
    blank_training,
    borrowed_training,
)
from bluffsolve.solver.runtime.budget import Budget


class Work(NamedTuple):
    """What one table gets. An iteration is 200 games."""

    iterations: int
    peer_iterations: int
    exploiter_games: int
    exploited_at: int = 0  # the iteration at which such an exploiter is trained, and then explores
    blended: Sequence[int] = ()  # the iterations whose policies start `blended_rounds`
    league_rounds: int = 0  # that follow those, each with a new exploiter


# A game's default table is trained from scratch. Its others start from those networks, as they
# were before any exploiter explored.
DEFAULT_TABLE = {
    "cabernet": Work(16_800, 200, 500_000, 4500, range(8000, 16_801, 800), 27),
    "felix": Work(5800, 200, 500_000),
}
OTHER_TABLE = Work(250, 30, 30_000)
SLOW_TABLE = {
    ("cabernet", 2): Work(2000, 30, 30_000),
    ("cabernet", 4): Work(1500, 30, 30_000),
    ("cabernet", 5): Work(600, 30, 30_000),
}
SEED, PEER_SEEDS = 0, (1, 2)
STAGE = 200  # iterations between two saved files
CURVE, CURVE_GAMES = (1000, 2000), 30_000  # the early stages that are measured, and how
BLEND_GAMES, ANCHORED_ITERATIONS = 150_000, 1000  # in each blended round
EXPLOITED_EVERY = 3  # of the stages that start those rounds, every so many get an exploiter
EXPLOITED_ROUNDS = 3  # the rounds whose blends hold exploiters
HOSTING_BATCHES, CRITIC_BATCHES = 150, 300  # in each round of a league, and after the last
VALUE_DEALS = 10_000
METHOD = AuctionSelfPlay()


def kept(path: Path, make: Callable[[], Solution]) -> Solution:
    if not path.exists():
        make().save(path)
    return bs.load_solution(path)


def training_of(solution: Solution) -> Training:
    return solution.policy.agent().training


def stage_of(simulator: Simulator, training: Training, seconds: float) -> Solution:
    """Return a training as a solution that can be saved, with only a rough value."""
    return replace(METHOD.valued(agent_of(simulator, training), ESTIMATE, 200), seconds=seconds)


def is_default(game: Game) -> bool:
    return game.players == bs.load_game(game.name).players


def work_for(game: Game) -> Work:
    other = SLOW_TABLE.get((game.name, game.players), OTHER_TABLE)
    return DEFAULT_TABLE[game.name] if is_default(game) else other


def trained(folder: Path, game: Game, seed: int, iterations: int = 0) -> Solution:
    """Return one seed's strategy after some iterations, or else after all of them."""
    work, simulator = work_for(game), METHOD.simulator(game)
    iterations = iterations or (work.iterations if seed == SEED else work.peer_iterations)

    def path(stage: int) -> Path:
        return folder / f"{game.name}-{game.players}-seed{seed}-{stage}.bluff"

    if path(iterations).exists():
        return bs.load_solution(path(iterations))
    exploiters = []
    if iterations > work.exploited_at > 0:
        exploiters = [exploiter(folder, trained(folder, game, SEED, work.exploited_at))]
    seconds, stages = 0.0, [n for n in range(iterations) if path(n).exists()]
    if stages:
        earlier = bs.load_solution(path(stages[-1]))
        start, seconds = training_of(earlier), earlier.seconds
    elif not is_default(game):
        early = DEFAULT_TABLE[game.name].exploited_at if seed == SEED else 0
        usual = trained(folder, bs.load_game(game.name), seed, early)
        start = borrowed_training(simulator, training_of(usual), seed)
    else:
        start = blank_training(simulator, seed)

    def save(training: Training) -> None:
        if training.iterations % STAGE == 0 or training.iterations == iterations:
            stage_of(simulator, training, seconds + budget.seconds).save(path(training.iterations))

    with watching(None) as watcher:
        budget = Budget(watcher=watcher, max_iterations=iterations - start.iterations)
        save(train(simulator, start, budget, save, exploiters))
    return bs.load_solution(path(iterations))


def exploiter(folder: Path, target: Solution) -> Network:
    """Return a learned best response to a stage of a game's default table."""
    simulator, actor, start, _ = target.policy.agent()
    path = folder / f"{target.game.name}-exploiter-{start.games}.pickle"
    if not path.exists():
        budget = Budget(max_iterations=work_for(target.game).exploiter_games // GAMES_AT_ONCE)
        response = respond(simulator.widened(), actor, start, budget)
        with replacing(path) as file:
            pickle.dump(response.policy, file)
    return pickle.loads(path.read_bytes())


def anchored(folder: Path, last: Solution, policies: Sequence[Network]) -> Solution:
    """Blend some policies, and go on from the blend, which is also the anchor."""
    simulator, _, earlier, _ = last.policy.agent()

    def make() -> Solution:
        with watching(None) as watcher:
            budget = Budget(watcher=watcher, max_iterations=ANCHORED_ITERATIONS)
            start = blend(simulator, earlier, policies, BLEND_GAMES)
            done = train(simulator, start, budget, anchor=start.policy)
        return stage_of(simulator, done, last.seconds + budget.seconds)

    return kept(folder / f"{last.game.name}-anchored-after-{earlier.iterations}.bluff", make)


def blended_rounds(folder: Path, last: Solution) -> Solution:
    """Go on from a training in rounds, each anchored to a blend of earlier policies.

    The first blend has the training's stages. The next ones have the rounds so far and the
    exploiters, so that self-play comes to use their plans, and learns to answer them. The last
    has no exploiters, since they play badly against a rival who strays.
    """
    stages = [trained(folder, last.game, SEED, stage) for stage in work_for(last.game).blended]
    exploiters = [exploiter(folder, stage) for stage in stages[::-EXPLOITED_EVERY]]
    last = anchored(folder, last, [training_of(stage).policy for stage in stages])
    rounds = [training_of(last).policy]
    for _ in range(EXPLOITED_ROUNDS):
        exploiters.append(exploiter(folder, last))
        last = anchored(
            folder, last, rounds * math.ceil(len(exploiters) / len(rounds)) + exploiters
        )
        rounds.append(training_of(last).policy)
    return anchored(folder, last, rounds)


def hardened(folder: Path, last: Solution) -> Solution:
    """Let a strategy host all the exploiters so far, and after each round a new one."""
    simulator, _, start, _ = last.policy.agent()
    path = folder / f"{last.game.name}-league.pickle"

    def make() -> Solution:
        if path.exists():
            league, seconds = pickle.loads(path.read_bytes())
        else:
            league, seconds = League(simulator, start), last.seconds
            for earlier in sorted(folder.glob(f"{last.game.name}-exploiter-*.pickle")):
                league.admit(pickle.loads(earlier.read_bytes()))
        while league.rounds < work_for(last.game).league_rounds:
            now = replace(league.training, seed=start.seed + league.rounds)
            league.admit(exploiter(folder, stage_of(simulator, now, seconds)))
            began = time.perf_counter()
            league.defend(HOSTING_BATCHES)
            seconds += time.perf_counter() - began
            with replacing(path) as file:
                pickle.dump((league, seconds), file)
        return stage_of(simulator, league.finished(CRITIC_BATCHES), seconds)

    return kept(folder / f"{last.game.name}-hardened.bluff", make)


def late_stages(folder: Path, game: Game) -> list[Solution]:
    """Return a strategy after its self-play, and after any blended rounds and league."""
    stages = [trained(folder, game, SEED)]
    for go_on in (blended_rounds, hardened) if work_for(game).blended else ():
        stages.append(go_on(folder, stages[-1]))
    return stages


def ship(folder: Path, game: Game) -> Solution:
    own, peers = late_stages(folder, game)[-1], [trained(folder, game, s) for s in PEER_SEEDS]

    def make() -> Solution:
        agent = own.policy.agent()._replace(peers=[training_of(peer).policy for peer in peers])
        valued = replace(METHOD.valued(agent, ESTIMATE, VALUE_DEALS), seconds=own.seconds)
        return bs.measure(valued, games=work_for(game).exploiter_games)

    solution = kept(folder / f"{game.name}-{game.players}-measured.bluff", make)
    solution.save(path_of(game))
    return solution


def early_point(folder: Path, game: Game, iterations: int) -> Point:
    found = kept(
        folder / f"{game.name}-curve-{iterations}.bluff",
        lambda: bs.measure(trained(folder, game, SEED, iterations), games=CURVE_GAMES),
    )
    return point_of(training_of(found).games, found.accuracy.gain_found, found.accuracy.gain_margin)


def late_point(folder: Path, stage: Solution) -> Point:
    simulator, actor, training, _ = stage.policy.agent()
    response = Response(exploiter(folder, stage), work_for(stage.game).exploiter_games)
    gain = largest_gain(simulator.widened(), actor, [response], VALUE_DEALS, SEED)
    return point_of(training.games, gain.by_seat, gain.margin)


def plot(folder: Path, name: str) -> None:
    game, work = bs.load_game(name), DEFAULT_TABLE[name]
    early = [
        early_point(folder, game, n) for n in (*CURVE, work.exploited_at, work.iterations) if n
    ]
    late = [late_point(folder, stage) for stage in late_stages(folder, game)]
    draw(name, {CURVE_GAMES: early, work.exploiter_games: late})


if __name__ == "__main__":
    (work_folder := Path(sys.argv[1])).mkdir(exist_ok=True)
    for game_name in sys.argv[2:] or DEFAULT_TABLE:
        for seats in range(2, 6):
            table = bs.load_game(game_name, players=seats)
            print(game_name, seats, ship(work_folder, table).accuracy, flush=True)
        plot(work_folder, game_name)
