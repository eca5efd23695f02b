"""Holds learned auction strategies against exact best responses on the public tree."""

import random
import time
from functools import cache
from itertools import permutations
from math import prod
from typing import Any, NamedTuple

import numpy as np

import bluffsolve as bs
from bluffsolve.analysis.families.auction.last_round import LastRound
from bluffsolve.analysis.playouts import infoset_of, play_game
from bluffsolve.games.auction.table import Due
from bluffsolve.games.protocol import CHANCE
from bluffsolve.solver.auction.layout import encode_moves
from bluffsolve.solver.auction.positions import Holding, PublicAuction
from bluffsolve.solver.auction.replay import replay_orders
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.public_tree.nodes import Node
from bluffsolve.solver.public_tree.places import Place
from bluffsolve.solver.public_tree.tree import read_tree


def with_last_round(name: str, preset: str, iterations: int, seed: int) -> tuple[float, float]:
    """Return a network's exact NashConv, without and with its last round solved again."""
    game = bs.load_game(name, preset=preset)
    policy = bs.solve(game, "selfplay", max_iterations=iterations, seed=seed).policy
    (tree, profile, *_), agent = policy.tabulated(), policy.agent()
    solver, solved = LastRound(agent.simulator, agent.actor), profile.copy()
    for infoset, (seat, history) in enumerate(zip(tree.seats.tolist(), tree.keys, strict=True)):
        if mix := solver.mix(game.parse({"seat": seat, "history": history}).view):
            solved[slice(*tree.form.starts[infoset : infoset + 2])] = [*mix.values()]
    return certify(tree.form, profile).nash_conv, certify(tree.form, solved).nash_conv


def real_last_rounds(name: str, games: int) -> tuple[float, float]:
    """Play the network against itself. Of the decisions in the last round's bidding, return the
    share that are solved or have a sure move, and the longest time."""
    game, rng, seconds, solved = bs.load_game(name, players=2), random.Random(0), [], []
    policy = bs.solve(game).policy
    solver = LastRound(policy.agent().simulator, policy.agent().actor)
    for _ in range(games):
        for state, *_ in play_game(game, [policy.blueprint] * 2, rng, rng):
            if state.table.due is Due.MOVE and state.table.round + 1 == game.rules.length:
                (seat, history), start = infoset_of(state), time.perf_counter()
                found = solver.mix(game.parse({"seat": seat, "history": history}).view)
                solved.append(found is not None)
                seconds.append(time.perf_counter() - start)
    return float(np.mean(solved)), max(seconds)


class Line(NamedTuple):
    """A public history, with the orders of the rival's cards that fit it."""

    place: Place
    orders: Any  # a row for each: the cards that it offers, then holds, then lost
    reach: Any
    moves: tuple[int, ...] = ()
    shown: tuple[tuple[int, int], ...] = ()  # the other sources' slots, with their kinds


class Exploiter:
    """The best response of one of two seats to a network, with a lower and an upper value."""

    def __init__(self, game: Any, agent: Any, seat: int, unlikely: float) -> None:
        """A line that the rival plays less often than `unlikely` is bounded, and not followed.

        Nor is the settled play of a game with several rounds. It is most of such a game.
        """
        self.unlikely = unlikely
        self.game, self.rules, self.agent, self.seat, self.rival = (
            game,
            game.rules,
            agent,
            seat,
            1 - seat,
        )

    def value(self, root: Place) -> tuple[float, float]:
        rules, cards = self.rules, range(len(self.rules.deck))
        orders = [
            (*offers, *(card for card in cards if card not in (*offers, *lost)), *lost)
            for offers in permutations(cards, rules.length)
            for lost in permutations(set(cards) - set(offers), rules.removed)
        ]
        # Each order is one way to offer from its hand, so the ways of a hand share its chance.
        ways = prod(range(rules.dealt - rules.length + 1, rules.dealt + 1))
        low, high = self._values(
            Line(root, np.array(orders), np.full(len(orders), ways / len(orders)))
        )
        return float(low[0]), float(high[0])

    def _values(self, line: Line) -> Any:
        """Return the bounds on the counterfactual value of each of the seat's holdings."""
        node, position, rules = line.place.node, line.place.position, self.rules
        made = position.table.round + (position.table.offered or self._has_offered(position))
        mass = line.reach.sum() / prod(
            range(rules.dealt - rules.length + 1, rules.dealt - made + 1)
        )
        is_sure = node.values is not None and made >= rules.length
        if mass < self.unlikely or not _has_moves(node) or (is_sure and rules.length > 1):
            bounds = np.outer(self.game.payoff_range, np.full(node.sizes[self.seat], mass))
            if is_sure:
                reach = np.bincount(self._holdings(line), line.reach, node.sizes[self.rival])
                sure = np.moveaxis(node.values[0, self.seat], self.seat, 0) @ reach
                bounds[: 1 if _has_moves(node) else 2] = sure
            return bounds
        values = np.zeros((2, node.size_before(self.seat)))
        rows = []
        for branch, after in self._lines(line):
            found, link = self._values(after), node.edges[branch].links[self.seat]
            found = link.pull(found, node.size_before(self.seat), 1) if link else found
            rows.append(found)
            values += found
        if node.mover != self.seat:
            return values
        by_action = np.stack(rows, 1) if node.is_open else values.reshape(2, node.actions, -1)
        return np.where(node.legal(), by_action, -np.inf).max(1)

    def _has_offered(self, position: Any) -> bool:
        return position.table.round * self.rules.sources + self.rival in position.slots

    def _holdings(self, line: Line) -> list[int]:
        position, rules = line.place.position, self.rules
        rounds = [s // rules.sources for s in position.slots if s % rules.sources == self.rival]
        numbers = {held: n for n, held in enumerate(position.holdings[self.rival])}
        kinds = np.array(rules.deck)[line.orders[:, rounds]].tolist()
        return [numbers[Holding((), tuple(offers))] for offers in kinds]

    def _lines(self, line: Line) -> Any:
        (place, orders, reach, moves, shown), rules = line, self.rules
        table, step, deck = place.position.table, place.step, np.array(rules.deck)
        chances = self._chances(line) if step.mover == self.rival else None
        for branch, (_, links, signs) in enumerate(step.branches):
            after, fits = line._replace(place=place.child(branch)), np.ones(len(orders))
            if table.due is Due.MOVE:
                [move] = encode_moves(table, [step.actions[0][branch]])
                after = after._replace(moves=(*moves, move))
                fits = chances(move) if chances else fits
            elif table.due is Due.SHOW:
                round_, source = divmod(table.showing, rules.sources)
                kind = [f"show:{name}" for name in rules.names].index(signs[0])
                if source == self.rival:
                    fits = deck[orders[:, round_]] == kind
                else:
                    after = after._replace(shown=(*shown, (table.showing, kind)))
                    if source == rules.players and self.rival == 0 and links[0]:
                        fits = fits * links[0].weights[0]
            elif chances:
                fits = chances(deck[orders[:, table.round], None])
            elif step.mover == CHANCE and signs:
                back = signs[0].removeprefix("backs:").split(",")[self.rival]
                fits = np.array([rules.back(kind) == back for kind in deck[orders[:, table.round]]])
            if (kept := reach * fits > 0).any():
                yield branch, after._replace(orders=orders[kept], reach=(reach * fits)[kept])

    def _chances(self, line: Line) -> Any:
        """Return a function from a move to its chance with each order."""
        rules, simulator, table = self.rules, self.agent.simulator, line.place.position.table
        offers = table.round * rules.players + (rules.players if table.offered else self.rival)
        orders = np.tile(
            self._others(line.shown, getattr(table, "backs", ())), (len(line.orders), 1, 1)
        )
        orders[:, self.rival] = line.orders
        states = replay_orders(simulator.spec, simulator.start, orders, line.moves, offers)
        mixes, moves = (
            self.agent.actor(simulator.observe(states)).astype(float),
            simulator.moves(states),
        )
        mixes /= mixes.sum(1, keepdims=True)
        return lambda move: (mixes * (moves == move)).sum(1)

    def _others(self, shown: tuple[tuple[int, int], ...], backs: tuple[str, ...]) -> Any:
        """Give each source cards that fit what is public. The rival cannot see which."""
        rules, known, orders = self.rules, dict(shown), []
        assert len(rules.kinds) == len(rules.deck)
        for source in range(rules.sources):
            slots = range(source, rules.length * rules.sources, rules.sources)
            left = [card for card in rules.deck if card not in map(known.get, slots)]
            order = []
            for slot in slots:
                fitting = (c for c in left if slot >= len(backs) or rules.back(c) == backs[slot])
                order.append(known[slot] if slot in known else next(fitting))
                left = [card for card in left if card != order[-1]]
            orders.append(order + left)
        return np.array(orders)


@cache
def _has_moves(node: Node) -> bool:
    return node.mover >= 0 or any(_has_moves(child) for child, _ in node.edges)


def nash_conv(game: Any, agent: Any, unlikely: float) -> tuple[float, float]:
    """Bound a network's NashConv. In a zero-sum game it is the sum of the responses' values."""
    tree = read_tree(PublicAuction(game))
    root = Place(tree.source.root(), tree.root)
    low, high = np.sum([Exploiter(game, agent, seat, unlikely).value(root) for seat in range(2)], 0)
    return float(low), float(high)


def measured(
    name: str, params: dict[str, Any], method: str, iterations: int, unlikely: float
) -> tuple[float, float, float]:
    """Train a network. Return the bounds on its NashConv, and what an exploiter has found."""
    solution = bs.solve(bs.load_game(name, **params), method, max_iterations=iterations)
    return *nash_conv(solution.game, solution.policy.agent(), unlikely), sum(
        solution.accuracy.gain_found
    )
