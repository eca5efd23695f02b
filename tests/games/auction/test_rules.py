"""The rules of Cabernet and Felix."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from support.auctions import AUCTIONS, SEEDS, moves_of

import bluffsolve as bs
from bluffsolve.games.auction.situation import read_situation
from bluffsolve.games.auction.table import Due
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.abstraction import MAX_OPTIONS, NO_MOVE, classes, options
from bluffsolve.solver.auction.deals import possible_deals
from bluffsolve.solver.auction.rules import lot_slot, payoff, play


def after(game, *moves):
    state = game.new_initial_state()
    for move in moves:
        state = state.child(move)
    return state


def wine(*moves, players=3, **params):
    """Cabernet with nothing removed, after seat 0 offers a 7 and the others a 1."""
    game = bs.load_game("cabernet", players=players, removed=0, **params)
    return after(game, "7(0-10)", *["1(1-3)"] * (players - 1), *moves)


def cats(*moves, **params):
    return after(bs.load_game("felix", removed=0, **params), *moves)


def test_a_marker_stays_on_a_pile_that_grows():
    state = wine(1, 2, "pass", 3, 5, "pass")
    assert state.table.money == (15, 10, 20)  # seat 2 claimed 2 chips, and seat 0 its own pile
    assert (state.table.owners, state.table.turn) == ((1, 1, 1), 1)


@pytest.mark.parametrize(
    ("params", "chips"),
    [
        ({}, (19, 16, 14, 11)),
        ({"claim": "literal"}, (18, 15, 16, 11)),
        ({"claim": "literal", "unclaimed": "bank"}, (18, 15, 13, 11)),
    ],
)
def test_the_readings_of_the_claim_rule(params, chips):
    money = wine(1, 2, 3, 4, "pass", "pass", "pass", players=4, **params).table.money
    assert money == chips


def test_the_last_player_wins_without_a_bid_and_an_unclaimed_bid_goes_to_the_bank():
    assert wine("pass", "pass").table.owners == (2, 2, 2)
    state = wine("pass", 2, 3, "pass", claim="literal")
    assert state.table.money == (15, 15, 12)


def test_opening_a_bottle_pays_and_shows_it():
    state = wine(15, "pass", "pass", *["2(1-3)"] * 3, 3, "pass")
    assert state.legal_actions() == ["pass", "open:1.0", "open:1.1", "open:1.2"]
    state = state.child("open:1.0")
    assert state.legal_actions() == ["pass", 4, 5, 6, 7, "open:1.1", "open:1.2"]
    assert state.information_state_string(2).endswith("open:1.0 show:7(0-10)")
    closed = wine(15, "pass", "pass", *["2(1-3)"] * 3, 3, "pass", opening=False)
    assert closed.legal_actions() == ["pass"]


def test_unopened_bottles_count_and_those_in_hand_do_not():
    state = wine(4, "pass", "pass", rounds=1, payoff="points")
    assert state.returns() == (20 - 17, 19 - 17.5, 15 - 19.5)


@pytest.mark.parametrize(
    ("row", "worth"),
    [
        ("big_dog,15,-8,3", -5),
        ("little_dog,15,-8,3", 18),
        ("little_dog,15,3,0", 15),
        ("big_dog,-5,-8,0", -8),
        ("big_dog,little_dog,15,-8", 7),
        ("big_dog,big_dog,15,-8", 7),
        ("big_dog,0,0,0", 0),
    ],
)
def test_dogs(row, worth):
    rules = bs.load_game("felix").rules
    assert rules.lot_worth(rules.read_cards(row)) == worth


def test_a_round_of_felix():
    state = cats(3, 15, -8, 5, 2, "pass", 4)
    assert state.information_state_string(3).endswith("offer:5 show:3 bid:2 pass show:15 bid:4")
    table = state.child("pass").child("pass").table
    assert (table.money, table.cats) == ((21, 17, 11, 19), (0, 0, 15, 0))
    assert (table.bank, table.start) == (27 - 12 + 4, 2)


def test_the_last_player_may_buy_for_one_mouse_or_let_the_row_go():
    state = cats(3, 15, -8, 5, "pass", "pass", "pass")
    assert (state.legal_actions(), len(state.table.row)) == (["pass", 1], 4)
    assert (state.child(1).table.money[3], state.child(1).table.start) == (14, 3)
    table = state.child("pass").table
    assert (table.money[3], table.cats, table.start, table.round) == (15, (0,) * 4, 0, 1)


def test_rewards_are_laid_out_only_if_the_bank_fills_them_all():
    rounds = (3, 15, -8, 5, *["pass"] * 4, 5, 3, 3, 3, "pass")
    assert cats(*rounds, bank=24, refill="always").table.money[0] == 15 + 2 + 2
    assert cats(*rounds, bank=23, refill="always").table.money[0] == 15 + 2
    rounds = (3, 15, -8, 5, *["pass"] * 3, 1, 5, 3, 3, 3, "pass")
    assert cats(*rounds, bank=23).table.money[3] == 15 - 1 + 2
    assert cats(*rounds, bank=22).table.money[3] == 15 - 1


def test_after_a_discarded_row_passing_pays_nothing_for_one_round():
    state = cats(3, 15, -8, 5, *["pass"] * 4, 5, 3, 3, 3, "pass", "pass", "pass", 1)
    assert state.table.money == (15 + 2, 15 + 4, 15 + 6, 15 - 1)
    assert state.table.rewards == (2, 4, 6)


def test_the_extra_hand_leads_the_row_after_the_offers():
    state = cats(3, 15, players=2)
    assert len(state.chance_outcomes()) == 10
    assert state.child(8).child("pass").views[1].endswith("show:8 pass show:3 show:15")


def test_a_tie_goes_to_the_better_cats():
    game = {"players": 2, "cards": [0, 4], "rounds": 1}
    assert cats(4, 0, 0, 1, "pass", **game).returns() == (1, -1)
    assert cats(0, 0, 0, "pass", "pass", **game, rewards=0).returns() == (0, 0)


@given(AUCTIONS, SEEDS)
def test_money_and_cards_are_accounted_for(game, seed):
    rules, seats = game.rules, game.players
    for before, action, state in moves_of(game, seed):
        old, table = before.table, state.table
        assert all(0 <= pile <= money for pile, money in zip(table.piles, table.money, strict=True))
        gained = sum(table.money) - sum(old.money)
        if game.name == "felix":
            assert gained == old.bank - table.bank
            assert table.bank >= 0
        elif str(action).startswith("open"):
            assert gained == rules.lot_worth([state.cards[old.openings()[action]]])
        elif table.round > old.round:  # the bank takes the piles that nobody claimed or took back
            claimed = [*old.claims]
            assert -sum(p for p, c in zip(old.piles, claimed, strict=True) if c < 0) <= gained <= 0
            assert gained in (0, -table.sale.price) or rules.unclaimed == "bank"
        else:
            assert gained == 0
        for source in range(rules.sources):
            held = state.hands[source] if source < seats else ()
            cards = Counter(held + state.cards[source :: rules.sources])
            assert cards <= Counter(rules.deck)
            assert source == seats or cards.total() == rules.dealt
    low, high = game.payoff_range
    assert sum(state.returns()) == pytest.approx(0, abs=1e-9)
    assert low - 1e-9 <= min(state.returns()) <= max(state.returns()) <= high


def replayed(game, moves, orders):
    """Make the same public moves with other hidden cards."""
    rules, state = game.rules, game.new_initial_state()
    for order in list(zip(*(o[rules.dealt :] for o in orders[: rules.players]), strict=True)):
        for kind in order:
            state = state.child(rules.names[kind])
    for before, action, _ in moves:
        if before.table.due is not Due.MOVE:
            action = rules.names[orders[len(state.cards) % rules.sources][state.table.round]]
        state = state.child(action)
    return state


def encode_state(playing):
    """Write a state down with no kernel. Of equal cards, any may stand for another."""
    table, rules = playing.table, playing.table.rules
    spec, state = layout.encode_rules(rules), layout.encode_table(table)
    if table.due is Due.OFFERS:
        state[layout.TURN] = playing.current_player()
    state[layout.SLOT :: 2][: len(playing.cards)] = [
        rules.deck.index(kind) for kind in playing.cards
    ]
    for seat, hand in enumerate(playing.hands):
        places = (rules.deck.index(kind) + hand[:at].count(kind) for at, kind in enumerate(hand))
        state[layout.HAND + seat] = sum(1 << place for place in places)
    for card, owner in state[layout.SLOT :].reshape(-1, 2).tolist():
        if owner >= 0:
            state[layout.POINTS + owner] += spec[layout.VALUE + card]
            state[layout.GUESS + owner] += spec[layout.BACK_MEAN + card]
    return state


@given(AUCTIONS, SEEDS)
def test_a_seat_sees_nothing_that_is_hidden_from_it(game, seed):
    moves = moves_of(game, seed)
    turns = [at for at, (state, *_) in enumerate(moves) if state.current_player() >= 0]
    at = random.Random(seed).choice(turns)
    state, spec = moves[at][0], layout.encode_rules(game.rules)
    seat = state.current_player()
    view = read_situation(game.notation, {"history": state.views[seat], "seat": seat}).view
    assert (view.table, view.hand, view.history) == (
        state.table,
        state.hands[seat],
        state.views[seat],
    )
    for orders in np.take(game.rules.deck, possible_deals(view, 3, seed)[0]).tolist():
        other = replayed(game, moves[:at], orders)
        assert other.information_state_string(seat) == state.information_state_string(seat)
        assert other.legal_actions() == state.legal_actions()
        assert classes(spec, encode_state(other)) == classes(spec, encode_state(state))


@pytest.mark.parametrize(("name", "kinds"), [("cabernet", 3), ("felix", 10)])
def test_every_card_that_a_rival_may_have_offered_is_thought_possible(name, kinds):
    game = bs.load_game(name, players=4)
    said = (
        {"offer": 7, "backs": "0-10 0-6 1-3 0-6"}
        if name == "cabernet"
        else {"offer": 3, "shown": 3}
    )
    view = read_situation(game.notation, said).view
    offers = Counter(possible_deals(view, 3000, 0)[0][:, 1, 0].tolist())
    assert list(offers.values()) == pytest.approx([3000 / kinds] * kinds, rel=0.2)


@given(AUCTIONS, SEEDS)
def test_the_kernels_follow_the_states_move_by_move(game, seed):
    rules, moves = game.rules, moves_of(game, seed)
    spec, flat, end = layout.encode_rules(rules), encode_state(moves[0][0]), moves[-1][2]
    considered = np.zeros(MAX_OPTIONS, dtype=np.int64)

    def plain(array):
        """Forget which of two equal cards is which."""
        hands = array[layout.HAND : layout.POINTS].tolist()
        held = [[k for card, k in enumerate(rules.deck) if hand >> card & 1] for hand in hands]
        slots = np.take(rules.deck, array[layout.SLOT :: 2]), array[layout.SLOT + 1 :: 2]
        rest = array[: layout.HAND], array[layout.POINTS : layout.SLOT]
        return held, [part.tolist() for part in (*rest, *slots)]

    for state, action, _ in moves:
        if state.current_player() == bs.CHANCE:
            flat[lot_slot(spec, flat, game.players)] = rules.deck.index(rules.names.index(action))
            continue
        assert plain(flat) == plain(encode_state(state))
        legal = layout.encode_moves(state.table, state.legal_actions())
        chosen = [move for move in considered[: options(spec, flat, considered)] if move != NO_MOVE]
        assert len(set(chosen) & set(legal)) == len(chosen) > 0
        play(spec, flat, layout.encode_moves(state.table, [action])[0])
    assert [payoff(spec, flat, seat) for seat in range(game.players)] == pytest.approx(
        end.returns()
    )


def test_a_designer_gives_a_whole_game_in_a_file(tmp_path):
    (tmp_path / "wine.toml").write_text(
        'game = "cabernet"\nplayers = 2\nchips = 3\nclaim = "literal"\nopening = false\n'
        "bottles = [[5, 0, 5], [0, 0, 5], {value = 2, low = 2, high = 2}]\n"
    )
    (tmp_path / "cats.toml").write_text(
        'game = "felix"\npreset = "tiny"\ncards = [3, "Big Dog", "rabbit", -1]\nrewards = [2]\n'
    )
    wines, felix = (bs.load_game(tmp_path / name) for name in ("wine.toml", "cats.toml"))
    assert wines.params["bottles"] == [[2, 2, 2], [0, 0, 5], [5, 0, 5]]
    assert (felix.params["cards"], felix.params["mice"]) == ([-1, 0, 3, "big_dog"], 2)
    for game in (wines, felix):
        assert bs.load_game(game.name, **game.params).rules == game.rules


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("cabernet", {"bottles": [[7, 0, 6]]}, "low <= value <= high"),
        ("cabernet", {"bottles": "1,2,3"}, r"\[value, low, high\]"),
        ("cabernet", {"removed": 9}, "remove fewer"),
        ("cabernet", {"rounds": 9}, "holds 8 cards"),
        ("cabernet", {"preset": "huge"}, "'tiny' or 'duel'"),
        ("felix", {"cards": [1, "wolf"]}, "big_dog, little_dog or"),
        ("felix", {"cards": [1] * 25}, "to 24 cards"),
        ("felix", {"rewards": [1, 2]}, "4 players need 3"),
        ("felix", {"players": 6}, "from 2 to 5"),
    ],
)
def test_bad_parameters(name, params, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        bs.load_game(name, **params)
