"""CFR+ and exact best responses for the guesses of up to six players, on their public tree.

Each place guesses once. So a walk need only follow the guesses that are made, and those that are
one deviation away. It carries the chances of the holdings down the tree, and each earlier place's
payoffs by holding back up.

The tree stores the nodes that play often comes to. Elsewhere the last place makes its best guess,
and the others guess plainly. A guess that no card makes is taken to say nothing about the card. A
saved strategy depends on these defaults, so they must not change.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bluffsolve.solver.bidding_war.guess_cfr import is_free, plain_guess
from bluffsolve.solver.bidding_war.guess_round import GuessRound
from bluffsolve.solver.bidding_war.holdings import LANES, Holdings
from bluffsolve.solver.bidding_war.last_place import (
    Board,
    count_results,
    is_played,
    lanes_kernel,
    pay_place,
    value_guesses,
)
from bluffsolve.solver.runtime.arrays import Flags, Floats, Ints, Singles

UNSTORED = NOBODY = -1
NEW, WARM, TRAINED = range(3)  # a node has no strategy, one from elsewhere, or regrets too
NODES, PASSES, WORK = range(3)  # the places in `Tree.counts`
GAINS, VARIANCES, FULL_WORK = range(3)  # the rows of `Findings.gains`
_SELDOM = 12  # a guess that no card makes is tried once in so many passes
_INERTIA = 0.3  # a warm node's regrets, against its chance
_DUST = 1e-4


class Tree(NamedTuple):
    """A strategy in training. The tables go by node, guess and card."""

    children: NDArray[np.int32]  # (nodes, guesses)
    states: Ints
    current: Singles
    regrets: Singles
    average: Singles
    counts: Ints  # the nodes in use, the passes done, and the last guesses that were valued
    least_chance: float  # of a node that is stored


class Findings(NamedTuple):
    """What a measuring walk adds up."""

    gains: Floats  # (3, players). Of best responses; their variances; the work to find all of them.
    made: Floats  # (players, guesses, LANES). How often each card makes each guess.
    results: Floats  # as in `count_results`


class Walk(NamedTuple):
    """A walk's settings, and its room at each place."""

    measures: bool  # or else it trains
    sure_chance: float  # deviations are measured at less likely nodes only now and then
    uniforms: Floats  # decide at which
    halt: Flags
    line: Ints  # the guesses so far
    reach: Singles  # (players, holdings)
    mixes: Singles  # (players, guesses, LANES)
    worths: Singles  # (players, guesses, LANES). Counterfactual values.
    tried: Flags  # (players, guesses)
    payoffs: Singles  # (players, guesses, players, holdings). Of each earlier place, after a guess.
    board: Board
    found: Findings


@lanes_kernel
def visit(
    guess_round: GuessRound,
    holdings: Holdings,
    tree: Tree,
    walk: Walk,
    node: int,
    place: int,
    deviator: int,
    payoffs: Singles,
) -> int:
    """Walk a node, and fill in the payoffs of the earlier places, or of the deviator alone."""
    mix, worths, last = walk.mixes[place], walk.worths[place], place + 1 == len(walk.line)
    chance, trains = 0.0, not walk.measures and node != UNSTORED and deviator == NOBODY
    for holding in range(holdings.sizes[place]):
        chance += walk.reach[place, holding]
    if last:
        tree.counts[WORK] += 1
        seen = walk.line, walk.reach[place], walk.board
        value_guesses(guess_round, holdings, *seen, walk.tried[place], worths)
    _choose(guess_round, holdings, tree, walk, node, place, chance)

    sampled, spent = 1.0, 0
    if walk.measures and deviator == NOBODY and not last and chance < walk.sure_chance:
        sampled = chance / walk.sure_chance
        sampled *= walk.uniforms[tree.counts[WORK] % len(walk.uniforms)] < sampled
    for guess in range(0 if last else guess_round.guesses):
        played, due = is_played(mix, guess), (tree.counts[PASSES] + node + guess) % _SELDOM == 0
        deviates = (trains and due) or (walk.measures and deviator == NOBODY and sampled > 0)
        walk.tried[place, guess] = played or (deviates and is_free(walk.line, place, guess))
        if not walk.tried[place, guess] or walk.halt[0]:
            continue
        walk.line[place], below, before = guess, walk.payoffs[place, guess], tree.counts[WORK]
        reached = _reach_after(guess_round, holdings, walk, place, guess, played)
        child = UNSTORED if node == UNSTORED else np.int64(tree.children[node, guess])
        wanted = trains and played and child == UNSTORED and reached > tree.least_chance
        if wanted and tree.counts[NODES] < len(tree.children):
            child = tree.children[node, guess] = tree.counts[NODES]
            tree.counts[NODES] += 1
        by = deviator if played else place
        visit(guess_round, holdings, tree, walk, child, place + 1, by, below)
        spent += 0 if played else tree.counts[WORK] - before
        if deviator == NOBODY:
            _value_guess(
                guess_round, holdings, walk.reach[place], place, below[place], worths[guess]
            )

    if trains:
        _update(tree, node, walk.tried[place], worths, mix)
    elif walk.measures and deviator == NOBODY:
        _measure(guess_round, holdings, walk, place, sampled, spent)
    for earlier in range(place):
        if deviator in (NOBODY, earlier) and last:
            pay_place(guess_round, holdings, walk.line, walk.board, mix, earlier, payoffs[earlier])
        elif deviator in (NOBODY, earlier):
            _pay_earlier(guess_round, holdings, walk, place, earlier, payoffs[earlier])
    return 0  # numba needs a type for the recursive call


@lanes_kernel
def _choose(
    guess_round: GuessRound,
    holdings: Holdings,
    tree: Tree,
    walk: Walk,
    node: int,
    place: int,
    chance: float,
) -> None:
    """Fill in a place's mix. A node that is met for the first time starts from it."""
    mix, state = walk.mixes[place], NEW if node == UNSTORED else tree.states[node]
    for guess in range(len(mix)):
        for card in range(LANES):
            mix[guess, card] = 0 if state == NEW else tree.current[node, guess, card]
    held = 0.0
    for holding in range(holdings.sizes[place] if state == NEW else 0):
        held += walk.reach[place, holding] * holdings.sums[place, holding] / (chance + 1e-30)
    for card in range(len(guess_round.values) if state == NEW else 0):
        best, most = 0, -np.inf
        if place + 1 < len(walk.line):
            centre = held + guess_round.values[card] + guess_round.to_come[place + 1]
            best = plain_guess(guess_round, walk.line, place, centre)
        for guess in range(len(mix) if place + 1 == len(walk.line) else 0):
            if walk.tried[place, guess] and walk.worths[place, guess, card] > most:
                best, most = guess, walk.worths[place, guess, card]
        mix[best, card] = 1
    if node != UNSTORED and state != TRAINED and not walk.measures:
        inertia, tree.states[node] = _INERTIA * min(chance, 1.0) * (state == WARM), TRAINED
        for guess in range(len(mix)):
            for card in range(LANES):
                tree.current[node, guess, card] = mix[guess, card]
                tree.regrets[node, guess, card] = inertia * mix[guess, card]


@lanes_kernel
def _reach_after(
    guess_round: GuessRound, holdings: Holdings, walk: Walk, place: int, guess: int, played: bool
) -> float:
    """Fill in the next place's chances of the holdings, and return their sum."""
    reach, total = walk.reach[place + 1], 0.0
    for holding in range(holdings.sizes[place + 1]):
        reach[holding] = 0
    for card in range(len(guess_round.values)):
        share = walk.mixes[place, guess, card] if played else np.float32(1)
        for holding in range(holdings.sizes[place] if share > 0 else 0):
            chance = walk.reach[place, holding] * holdings.chances[place, holding, card] * share
            reach[holdings.after[place, holding, card]] += chance
            total += chance
    return total


@lanes_kernel
def _value_guess(
    guess_round: GuessRound,
    holdings: Holdings,
    reach: Singles,
    place: int,
    payoffs: Singles,
    worths: Singles,
) -> None:
    for card in range(LANES):
        worths[card] = 0
    for holding in range(holdings.sizes[place]):
        for card in range(len(guess_round.values) if reach[holding] > 0 else 0):
            chance = reach[holding] * holdings.chances[place, holding, card]
            worths[card] += chance * payoffs[holdings.after[place, holding, card]]


@lanes_kernel
def _pay_earlier(
    guess_round: GuessRound,
    holdings: Holdings,
    walk: Walk,
    place: int,
    earlier: int,
    payoffs: Singles,
) -> None:
    for holding in range(holdings.sizes[place]):
        payoffs[holding] = 0
    for guess in range(guess_round.guesses):
        for card in range(len(guess_round.values) if walk.tried[place, guess] else 0):
            share, below = walk.mixes[place, guess, card], walk.payoffs[place, guess, earlier]
            for holding in range(holdings.sizes[place] if share > 0 else 0):
                chance = share * holdings.chances[place, holding, card]
                payoffs[holding] += chance * below[holdings.after[place, holding, card]]


@lanes_kernel
def _update(tree: Tree, node: int, tried: Flags, worths: Singles, mix: Singles) -> None:
    """Update a node, and `mix` with it, so that the earlier places already meet the new one."""
    regrets, weight = tree.regrets[node], np.float32(tree.counts[PASSES])
    means, totals = tree.regrets[-1, 0], tree.regrets[-1, 1]  # a spare node
    for card in range(LANES):
        means[card] = totals[card] = 0
    for guess in range(len(mix)):
        for card in range(LANES if tried[guess] else 0):
            means[card] += mix[guess, card] * worths[guess, card]
    for guess in range(len(mix)):
        for card in range(LANES if tried[guess] else 0):
            regret = max(regrets[guess, card] + worths[guess, card] - means[card], np.float32(0))
            regrets[guess, card] = regret
            mix[guess, card] = regret + np.float32(1e-20) * mix[guess, card]
            totals[card] += mix[guess, card]
    for guess in range(len(mix)):
        for card in range(LANES):
            share = mix[guess, card] / (totals[card] + np.float32(1e-37))
            mix[guess, card] = tree.current[node, guess, card] = share if share > _DUST else 0
            tree.average[node, guess, card] += weight * mix[guess, card]


@lanes_kernel
def _measure(
    guess_round: GuessRound, holdings: Holdings, walk: Walk, place: int, sampled: float, spent: int
) -> None:
    """Add a node to the findings. Its deviations were tried with the chance `sampled`, or not."""
    mix, worths, found, gain = walk.mixes[place], walk.worths[place], walk.found, 0.0
    for card in range(len(guess_round.values)):
        best, mean, chance = -np.inf, 0.0, 0.0
        for holding in range(holdings.sizes[place]):
            chance += walk.reach[place, holding] * holdings.chances[place, holding, card]
        for guess in range(len(mix)):
            if walk.tried[place, guess]:
                best = max(best, worths[guess, card])
                mean += mix[guess, card] * worths[guess, card]
                found.made[place, guess, card] += chance * mix[guess, card]
        gain += max(best - mean, 0.0)
    if sampled > 0:
        found.gains[GAINS, place] += gain / sampled
        found.gains[VARIANCES, place] += (1 - sampled) * (gain / sampled) ** 2
        found.gains[FULL_WORK, place] += spent / sampled
    if place + 1 == len(walk.line):
        count_results(walk.line, walk.board, mix, found.results)
