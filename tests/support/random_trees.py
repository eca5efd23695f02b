"""Seeded random games with perfect recall, and a plain walk that values a decision."""

import random
from collections import defaultdict

import bluffsolve as bs
from support.toys import Toy, chance, move, pay


def random_game(seed, players=2, zero_sum=True, *, order=1, factors=None, offsets=None):
    """Each seat is dealt a private card, then makes moves that the others may or may not see.

    `order=-1` lists the same actions backwards. Payoffs are multiplied, then shifted, by seat.
    """
    factors, offsets = factors or [1] * players, offsets or [0] * players
    cards, depth = (2, 3) if players > 2 else (2 + seed % 2, 3 + seed // 2 % 2)

    def draw(*key):
        return random.Random(repr((seed, *key)))

    def play(hands, moves):
        secret = [draw("secret", turn).random() < 0.15 for turn in range(len(moves))]
        public = ["?" if hidden else made for made, hidden in zip(moves, secret, strict=True)]
        if len(moves) == depth or (moves and draw("end", public).random() < 0.25):
            paid = [draw(hands, moves, seat).randint(-4, 4) for seat in range(players)]
            for seat in range(players):  # a bias of each move puts whole branches off the path
                paid[seat] += sum(draw(seat, moves[:n]).randint(-3, 3) for n in range(1, 3))
            if zero_sum:
                paid[-1] = -sum(paid[:-1])
            return pay(*(p * f + o for p, f, o in zip(paid, factors, offsets, strict=True)))
        seat = len(moves) % players
        seen = [made if turn % players == seat else public[turn] for turn, made in enumerate(moves)]
        actions = "abc"[: draw("actions", public).randint(2, 3)][::order]
        return move(
            seat, f"{hands[seat]}:{''.join(seen)}", **{a: play(hands, moves + a) for a in actions}
        )

    def deal(hands):
        if len(hands) == players:
            return play(hands, "")
        weights = [draw("deal", hands, card).choice([1, 3, 10]) for card in range(cards)]
        return chance(*((w / sum(weights), deal((*hands, c))) for c, w in enumerate(weights)))

    return Toy(deal(()), players)


def infosets(game):
    """Map each seat and history to its states, each with its chance and its moves."""
    found, waiting = defaultdict(list), [(game.new_initial_state(), 1.0, ())]
    while waiting:
        state, odds, moves = waiting.pop()
        if (seat := state.current_player()) == bs.CHANCE:
            waiting += [(state.child(o), odds * p, moves) for o, p in state.chance_outcomes() if p]
        elif seat != bs.TERMINAL:
            key = state.information_state_string(seat)
            found[seat, key].append((state, odds, moves))
            waiting += [
                (state.child(a), odds, (*moves, (seat, key, a))) for a in state.legal_actions()
            ]
    return found


def best_value(waiting, seat, profile):
    """Return the most that a seat earns from a list of weighted states, against a profile."""
    total, met = 0.0, defaultdict(list)
    while waiting:
        state, weight = waiting.pop()
        if (player := state.current_player()) == bs.TERMINAL:
            total += weight * state.returns()[seat]
        elif player == seat:
            met[state.information_state_string(seat)].append((state, weight))
        elif player == bs.CHANCE:
            waiting += [(state.child(o), weight * p) for o, p in state.chance_outcomes()]
        else:
            mix = profile[player][state.information_state_string(player)]
            waiting += [(state.child(a), weight * p) for a, p in mix.items() if p]
    return total + sum(max(action_values(group, seat, profile)) for group in met.values())


def action_values(states, seat, profile):
    """Value each action over weighted states, with best play afterwards."""
    return [
        best_value([(state.child(action), weight) for state, weight in states], seat, profile)
        for action in states[0][0].legal_actions()
    ]
