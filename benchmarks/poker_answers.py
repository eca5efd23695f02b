"""Decisions in dream poker with exact answers, against which its estimates are measured.

    python benchmarks/poker_answers.py

It solves those that poker_answers.jsonl lacks, which takes about an hour of one core for all.
"""

import json
import random
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import bluffsolve as bs
from bluffsolve.analysis.families.dream_poker.stage import successors
from bluffsolve.games.dream_poker.cards import NAMES, cards_in
from bluffsolve.games.dream_poker.position import Position
from bluffsolve.games.dream_poker.rules import Rules
from bluffsolve.games.dream_poker.state import dealt
from bluffsolve.solver.dream_poker.evaluation import Evaluator
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

FILE = Path(__file__).with_suffix(".jsonl")
FIRST_CHECKED_SEED = 100  # allowances are fitted on the seeds below it


class Case(NamedTuple):
    """A kind of decision: a card has just been turned in a game of so many rounds."""

    rounds: int
    vetoes: tuple[int, ...]  # by seat
    fitted: int  # deals
    checked: int
    only_one: bool = False  # of the positions that may follow, since each takes long

    @property
    def seeds(self) -> list[int]:
        return [*range(self.fitted), *range(FIRST_CHECKED_SEED, FIRST_CHECKED_SEED + self.checked)]

    def dealt(self, seed: int) -> tuple[Rules, list[Position]]:
        rules, positions = decision(self.rounds, self.vetoes, seed)
        return rules, [random.Random(seed).choice(positions)] if self.only_one else positions


CASES = [
    Case(3, (1, 1), 30, 30),
    Case(4, (0, 0), 30, 30),
    Case(4, (1, 0), 0, 6),
    Case(5, (0, 0), 0, 6),
    Case(4, (1, 1), 0, 2),
    Case(2, (1, 1, 1), 8, 8),
    Case(3, (0, 0, 0), 0, 10),
    Case(4, (0, 0, 0), 25, 25, only_one=True),
    Case(2, (1, 1, 1, 0), 0, 10),
    Case(4, (0, 0, 0, 0), 0, 5, only_one=True),
    Case(2, (1, 1, 0, 0, 0), 0, 10),
]


def decision(
    rounds: int, vetoes: tuple[int, ...], seed: int, **params: object
) -> tuple[Rules, list[Position]]:
    """Deal a decision, on either chart. Return the positions that may follow it."""
    rng, players = random.Random(f"{rounds} {vetoes} {seed}"), len(vetoes)
    params |= {"vetoes": rng.sample(vetoes, players), "chart": rng.choice(["dream", "balanced"])}
    rules = bs.load_game("dream_poker", players=players, rounds=rounds, **params).rules
    state = dealt(rules, rules.deal(rng))
    return rules, successors(state.child(NAMES[rng.choice(cards_in(state.position.deck))]))


def solved(rules: Rules, positions: list[Position]) -> Floats:
    with working(Budget(), "") as workers:
        return Evaluator(rules, workers, 0).exact(positions, Budget()).worths[:, : rules.players]


def answers() -> dict[tuple[int, tuple[int, ...], int], Floats]:
    """Return each seat's value in the positions of a case, by its rounds, vetoes and seed."""
    rows = map(json.loads, FILE.read_text().splitlines() if FILE.exists() else ())
    return {(rounds, tuple(vetoes), seed): np.array(found) for rounds, vetoes, seed, found in rows}


def main() -> None:
    known = answers()
    for case in CASES:
        for seed in case.seeds:
            if (key := (case.rounds, case.vetoes, seed)) not in known:
                start, values = time.perf_counter(), solved(*case.dealt(seed)).round(4).tolist()
                with FILE.open("a") as file:
                    print(json.dumps([*key, values], separators=(",", ":")), file=file)
                print(key, f"{time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
