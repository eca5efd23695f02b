"""Rebuilds dream poker's value networks, measures them, and checks what their errors cover.

    python benchmarks/poker_networks.py [--no-training] [PLAYERS ...]
    python benchmarks/poker_networks.py --last-round

A *miss* is the most by which an estimate of one position is wrong, among the seats.
It includes sampling noise, so it overstates the bias. All work is counted and seeded.
"""

import argparse
import math
import random

import numpy as np
import poker_answers
from poker_answers import CASES, FIRST_CHECKED_SEED, Case
from poker_exploiter import gain_in_a_hand

from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.solver.dream_poker import networks
from bluffsolve.solver.dream_poker.allowances import depth_of
from bluffsolve.solver.dream_poker.features import MAX_ROUNDS
from bluffsolve.solver.dream_poker.guided import GuidedPlay, luck_for
from bluffsolve.solver.learning.network import Network, halved
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.statistics import margin_of, margins_of

LABELS = {2: 450_000, 3: 200_000, 4: 150_000, 5: 130_000}  # by players, as is the next
EXPLOITER_HANDS = {2: 1000, 3: 100, 4: 60, 5: 40}  # in each seat
LAST_ROUND_LABELS, PLAYOUTS = 1_000_000, 512
OPENINGS, OPENING_PLAYOUTS = 60, 32


def played_out(play: GuidedPlay, positions: list[Position], count: int) -> Floats:
    """Return the samples, by playout, position and seat."""
    looked, rng = [*map(play.look, positions)], np.random.default_rng(0)
    samples = np.tile(looked, (count, 1, 1))
    for sample in samples:
        luck = luck_for(positions[0].deck, rng)
        for row, position in zip(sample, positions, strict=True):
            row[:] = row if play.is_solved(position) else play.play_out(position, luck)
    return samples


def misses(network: Network, case: Case, seeds: list[int], count: int) -> Floats:
    """Return by position the playouts' miss and margin, the lookahead's miss, and the seed."""
    answers, found = poker_answers.answers(), []
    for seed in seeds:
        (rules, positions), exact = case.dealt(seed), answers[case.rounds, case.vetoes, seed]
        play = GuidedPlay(rules, network)
        samples = played_out(play, positions, count)
        guesses = samples.mean(0), np.array([*map(play.look, positions)])
        played, looked = (np.abs(guess - exact).max(1) for guess in guesses)
        margins = margins_of(samples).max(1)
        for row, position in enumerate(positions):
            if not play.is_solved(position):
                margin = margins[row] if rules.players > 2 else margins.max()  # as advice states it
                found.append((played[row], margin, looked[row], seed))
    return np.array(found)


def depth(case: Case) -> int:
    return depth_of(poker_answers.decision(case.rounds, case.vetoes, 0)[1])


def high(numbers: Floats, share: float) -> float:
    return math.ceil(1e4 * np.quantile(numbers, share, method="higher")) / 1e4


def look_allowance(network: Network, players: int) -> float:
    """Return how far the lookahead strays from the playouts, on 99% of the values of openings."""
    strays = []
    for seed in range(OPENINGS):
        rules, positions = poker_answers.decision(MAX_ROUNDS, (1,) * players, seed)
        play, position = GuidedPlay(rules, network), random.Random(seed).choice(positions)
        strays.append(played_out(play, [position], OPENING_PLAYOUTS).mean(0) - play.look(position))
    return high(np.abs(strays), 0.99)


def steps(players: int, cards: int) -> int:
    """Return how many times the fitted allowance counts at a depth.

    Two players' bias adds up from card to card. More players' comes from the last choices that the
    network makes, where a seat with next to no chance picks the winner. So it counts once.
    """
    return max(cards - 1, 1) if players == 2 else 1


def measured(network: Network, players: int) -> networks.Facts:
    """Fit an allowance that lies above 95% of each case's misses."""
    cases, step = [case for case in CASES if len(case.vetoes) == players], 0.0
    if players > 3:  # too few positions of a larger table can be solved to fit one of its own
        step = networks.read(networks.path_of(players - 1), players - 1).facts.allowances[0]
    for case in (case for case in cases if case.fitted):
        miss = high(misses(network, case, [*range(case.fitted)], PLAYOUTS)[:, 0], 0.95)
        print(f"  {case}, depth {depth(case)}: 95% of the misses are within {miss}", flush=True)
        step = max(step, miss / steps(players, depth(case)))
    play, hands = GuidedPlay(Rules(players=players), network), range(EXPLOITER_HANDS[players])
    gains = np.array([[gain_in_a_hand(play, seat, n) for seat in range(players)] for n in hands])
    return networks.Facts(
        [round(step * steps(players, cards), 4) for cards in range(MAX_ROUNDS + players + 1)],
        max(map(depth, cases)),
        look_allowance(network, players),
        gains.mean(0).round(4).tolist(),
        round(margin_of(gains), 4),
    )


def check(trained: networks.Trained, case: Case) -> None:
    """Print how often the stated errors cover the miss, on deals that were not fitted."""
    seeds = [seed for seed in case.seeds if seed >= FIRST_CHECKED_SEED]
    played, margins, looked, deals = misses(trained.network, case, seeds, 64).T
    allowance = trained.facts.allowances[depth(case)]
    print(f"  {case.rounds} rounds, vetoes {case.vetoes}, depth {depth(case)}, {len(seeds)} deals")
    for method, miss, error in (
        ("64 playouts", played, allowance + margins),
        ("lookahead", looked, np.array(allowance + trained.facts.look_allowance)),
    ):
        claim = f"error {error.mean():.3f} covers {np.sum(miss <= error)} of {len(miss)}"
        claim += f", and all of {len(seeds) - len(set(deals[miss > error]))} deals"
        print(f"    {method}: mean miss {miss.mean():.3f}, largest {miss.max():.3f}; {claim}")


def trained_anew(players: int) -> Network:
    """Train from the network for one player fewer."""
    from poker_training import train

    fewer = networks.read(networks.path_of(players - 1), players - 1) if players > 2 else None
    return halved(train(players, LABELS[players], fewer.network if fewer else None))


def rebuild_last_round() -> None:
    """Train the network that stands in for two seats' exact last round, in an exported bot."""
    from poker_training import train_last_round

    network = train_last_round(LAST_ROUND_LABELS, networks.read(networks.path_of(2), 2).network)
    trained = networks.Trained(network, networks.Facts())
    networks.write(networks.FOLDER / networks.LAST_ROUND, 2, trained)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("players", type=int, nargs="*", default=list(LABELS))
    parser.add_argument("--no-training", action="store_true", help="measure the present networks")
    parser.add_argument("--last-round", action="store_true", help="train that network alone")
    options = parser.parse_args()
    if options.last_round:
        rebuild_last_round()
        return
    for players in options.players:
        path = networks.path_of(players)
        print(f"{players} players", flush=True)
        kept = networks.read(path, players) if options.no_training else None
        network = kept.network if kept else trained_anew(players)
        trained = networks.Trained(network, measured(network, players))
        networks.write(path, players, trained)
        print(f"  {trained.facts}", flush=True)
        for case in CASES:
            if len(case.vetoes) == players:
                check(trained, case)


if __name__ == "__main__":
    main()
