"""Sampled CFR on the guesses of n players, in a tree that grows where play goes.

Lanctot et al. (2009), "Monte Carlo Sampling for Regret Minimization in Extensive Games". Where the
tree ends, or a node has had few visits, a player guesses plainly: for the widest share of a bell
curve, as if nobody came later.
"""

from typing import NamedTuple

import numpy as np

from bluffsolve.solver.bidding_war.guess_round import GuessRound
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.kernels import bare_kernel, kernel
from bluffsolve.solver.runtime.rng import pick

OFF_TREE = -1
FEW_VISITS = 100
MAX_LISTED_PLACES = 3  # with more still to guess, an EV samples their guesses
_SELDOM = 8  # a guess that no card makes is tried once in so many visits
_WALKS_TO_GROW = 30
_EXPLORATION = 0.3  # the share of deals with one random guess, so that replies to it are learnt
_RARE = 0.02  # the average strategy drops a guess that is less likely than this
_READ = 0.4  # how much of a plain guess's distance from the expected sum is put down to its card


class GuessTree(NamedTuple):
    """The regrets and average strategy. Node 0 follows the first `depth` guesses of `made`."""

    depth: int
    made: Ints  # (players,)
    held: float  # the expected sum of those places' cards
    children: Ints  # (nodes, guesses). A node's number, or minus the walks that went this way.
    weights: Floats  # (2, nodes, cards, guesses). Regrets, and the average strategy.
    visits: Ints  # (nodes,)
    reads: Floats  # (nodes, guesses, 2). How often a guess was made, and the sum of its cards.
    counts: Ints  # nodes in use, and iterations


@bare_kernel
def is_free(made: Ints, place: int, guess: int) -> bool:
    for earlier in range(place):  # noqa: SIM110
        if abs(made[earlier] - guess) < 2:
            return False
    return True


@bare_kernel
def plain_guess(guess_round: GuessRound, made: Ints, place: int, centre: float) -> int:
    count, best, widest = guess_round.guesses, 0, -1.0
    below, shift = guess_round.below[place], 2 * count - int(2 * centre + 0.5)
    reach = 2 * place + 2  # a free guess is always this near
    middle = min(max(int(centre + 0.5), 0), count - 1)
    if middle < reach or middle >= count - reach:
        reach += place
    for guess in range(max(middle - reach, 0), min(middle + reach + 1, count)):
        low, high, free = -1, 2 * count - 1, True
        for earlier in range(place):
            border = guess + made[earlier]
            free &= abs(made[earlier] - guess) > 1
            low = max(low, border) if made[earlier] < guess else low
            high = min(high, border) if made[earlier] > guess else high
        if free:
            exact = below[shift + 2 * guess + 1] - below[shift + 2 * guess - 1]
            share = below[shift + high] - below[shift + low] + exact
            if share > widest:
                best, widest = guess, share
    return best


@bare_kernel
def mix_at(
    guess_round: GuessRound,
    tree: GuessTree,
    table: int,
    node: int,
    made: Ints,
    place: int,
    card: int,
    held: float,
    chances: Floats,
) -> None:
    """Fill `chances` with a card's strategy, by its regrets (table 0) or its average (1)."""
    total = 0.0
    if node != OFF_TREE and tree.visits[node] >= FEW_VISITS:
        row, cutoff = tree.weights[table, node, card], 0.0
        if table == 1:
            for guess in range(guess_round.guesses):
                cutoff += _RARE * row[guess]
        for guess in range(guess_round.guesses):
            chances[guess] = row[guess] if row[guess] > cutoff else 0.0
            total += chances[guess]
    if total > 0:
        for guess in range(guess_round.guesses):
            chances[guess] /= total
        return
    for guess in range(guess_round.guesses):
        chances[guess] = 0.0
    centre = held + guess_round.values[card] + guess_round.to_come[place + 1]
    chances[plain_guess(guess_round, made, place, centre)] = 1.0


@bare_kernel
def step(
    guess_round: GuessRound, tree: GuessTree, node: int, place: int, guess: int, held: float
) -> tuple[int, float]:
    """Return the node after a guess, and the expected sum of the cards so far."""
    child, card = OFF_TREE, guess_round.means[place]
    if node != OFF_TREE and tree.children[node, guess] > 0:
        child = tree.children[node, guess]
    if node != OFF_TREE and tree.reads[node, guess, 0] > 0:
        return child, held + tree.reads[node, guess, 1] / tree.reads[node, guess, 0]
    card += _READ * (guess - held - guess_round.to_come[place])
    return child, held + min(max(card, 0.0), guess_round.values[-1])


@bare_kernel
def _payoff(guess_round: GuessRound, made: Ints, total: int, place: int) -> float:
    first, second, nearest = 0, 0, 1 << 30
    for other in range(len(made)):
        miss = abs(made[other] - total)
        if miss < nearest:
            first, nearest = other, miss
        if miss == nearest:
            second = other
    return float(guess_round.pay[first, second, int(nearest == 0), place])


@bare_kernel
def _play_on(
    guess_round: GuessRound,
    tree: GuessTree,
    node: int,
    held: float,
    line: Ints,
    place: int,
    deal: Ints,
    randoms: Floats,
    room: Floats,
) -> None:
    """Fill `line` with the guesses that follow a place's own."""
    node, held = step(guess_round, tree, node, place, line[place], held)
    for other in range(place + 1, len(line)):
        mix_at(guess_round, tree, 0, node, line, other, deal[other], held, room)
        line[other] = pick(room, guess_round.guesses, randoms[other])
        node, held = step(guess_round, tree, node, other, line[other], held)


@bare_kernel
def _update(
    guess_round: GuessRound,
    tree: GuessTree,
    node: int,
    held: float,
    line: Ints,
    place: int,
    deal: Ints,
    randoms: Floats,
    rows: Floats,
) -> None:
    """Try a place's guesses against the same random numbers, for every card that it might hold."""
    mixes, values, room, worth = rows[0], rows[1], rows[2, 0], rows[2, 1]
    cards, others = len(guess_round.values), -guess_round.values[deal[place]]
    for other in range(len(deal)):
        others += guess_round.values[deal[other]]
    for card in range(cards):
        mix_at(guess_round, tree, 0, node, line, place, card, held, mixes[card])
    tree.visits[node] += 1
    for guess in range(guess_round.guesses):
        used = tree.visits[node] <= FEW_VISITS
        for card in range(cards):
            used |= mixes[card, guess] > 0
        turn = (tree.visits[node] + guess) % _SELDOM == 0
        worth[guess] = 0.0
        if (used or turn) and is_free(line, place, guess):
            worth[guess] = 1 if used else _SELDOM
            line[place] = guess
            _play_on(guess_round, tree, node, held, line, place, deal, randoms, room)
            for card in range(cards):
                values[card, guess] = _payoff(
                    guess_round, line, others + guess_round.values[card], place
                )
    age = float(tree.counts[1])
    for card in range(cards):
        left, mean = guess_round.counts[place, card], 0.0
        for other in range(len(deal)):
            alike = guess_round.shared[other] == guess_round.shared[place]
            if other != place and alike and deal[other] == card:
                left -= 1
        for guess in range(guess_round.guesses):
            mean += mixes[card, guess] * values[card, guess]
        for guess in range(guess_round.guesses):
            gain = worth[guess] * (values[card, guess] - mean)
            tree.weights[0, node, card, guess] += left * age * gain
            tree.weights[1, node, card, guess] += age * age * mixes[card, guess]


@bare_kernel
def learn(
    guess_round: GuessRound,
    tree: GuessTree,
    deals: Ints,
    uniforms: Floats,
    line: Ints,
    rows: Floats,
) -> None:
    """Do an iteration for each deal.

    Args:
        deals: (iterations, players).
        uniforms: (iterations, players + 2). Random numbers from 0 to 1.
        line: a copy of `tree.made`. Overwritten.
        rows: (3, cards, guesses). Overwritten.
    """
    players = len(guess_round.means)
    for number in range(len(deals)):
        deal, randoms, node, held = deals[number], uniforms[number], 0, tree.held
        tree.counts[1] += 1
        explorer = tree.depth + int(randoms[players] / _EXPLORATION * (players - 1 - tree.depth))
        for place in range(tree.depth, players):
            _update(guess_round, tree, node, held, line, place, deal, randoms, rows)
            guess = pick(rows[0, deal[place]], guess_round.guesses, randoms[place])
            if place == explorer and randoms[players] < _EXPLORATION:
                off_path = guess + int((randoms[players + 1] - 0.5) * guess_round.guesses / 2)
                if 0 <= off_path < guess_round.guesses and is_free(line, place, off_path):
                    guess = off_path
            line[place] = guess
            tree.reads[node, guess, 0] += tree.visits[node]
            tree.reads[node, guess, 1] += tree.visits[node] * guess_round.values[deal[place]]
            if place + 1 < players and tree.children[node, guess] <= 0:
                tree.children[node, guess] -= 1
                room = tree.counts[0] < len(tree.children)
                if room and tree.children[node, guess] <= -_WALKS_TO_GROW:
                    tree.children[node, guess] = tree.counts[0]
                    tree.counts[0] += 1
            node, held = step(guess_round, tree, node, place, guess, held)
            if node == OFF_TREE:
                break


@kernel(error_model="numpy")
def guess_values(
    guess_round: GuessRound,
    tree: GuessTree,
    node: int,
    made: Ints,
    place: int,
    held: float,
    deals: Ints,
    chances: Floats,
    uniforms: Floats,
) -> Floats:
    """Return what each guess of a place wins over weighted deals, by the average strategies.

    Args:
        uniforms: (deals, players). They draw the later guesses, if there are too many to list.
    """
    players, count, line = len(guess_round.means), guess_round.guesses, made.copy()
    values, mixes = np.zeros(count), np.zeros((players, count))
    nodes, helds, reaches = np.zeros(players, np.int64), np.zeros(players), np.zeros(players)
    for guess in range(count):
        mixes[place, guess] = is_free(made, place, guess)
    for number in range(len(deals)):
        deal, total, at = deals[number], 0, place
        for other in range(players):
            total += guess_round.values[deal[other]]
        nodes[at], helds[at], reaches[at], line[at] = node, held, chances[number], -1
        while at >= place:  # depth first, with `line` as the stack
            line[at] += 1
            while line[at] < count and mixes[at, line[at]] == 0:
                line[at] += 1
            if line[at] == count:
                at -= 1
                continue
            reach = reaches[at] * mixes[at, line[at]]
            if at + 1 == players:
                values[line[place]] += reach * _payoff(guess_round, line, total, place)
                continue
            nodes[at + 1], helds[at + 1] = step(
                guess_round, tree, nodes[at], at, line[at], helds[at]
            )
            at += 1
            reaches[at], line[at] = reach, -1
            mix_at(guess_round, tree, 1, nodes[at], line, at, deal[at], helds[at], mixes[at])
            if players - place > MAX_LISTED_PLACES:
                drawn = pick(mixes[at], guess_round.guesses, uniforms[number, at])
                mixes[at], mixes[at, drawn] = 0.0, 1.0
    return values
