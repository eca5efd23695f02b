"""Chooses how to solve a game, and refuses one that cannot be solved as asked."""

import math
from dataclasses import asdict, replace

from bluffsolve.analysis.families.dream_poker.method import choose_method
from bluffsolve.analysis.request import ESTIMATE, INDUCTION, Request
from bluffsolve.analysis.route import DEFAULT_SECONDS, Plan
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.bidding_war.standing import is_match
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.errors import SolverError, TooLargeError
from bluffsolve.games.protocol import Game, span
from bluffsolve.solver.bidding_war.bid_tree import complete_tree
from bluffsolve.solver.bidding_war.guesses import MAX_GUESSES, MAX_VALUES, Guesses
from bluffsolve.solver.bidding_war.match import one_battle
from bluffsolve.solver.bidding_war.solve import GROWN, WarMethod
from bluffsolve.solver.bidding_war.war import make_war
from bluffsolve.solver.bidding_war.wars import (
    MAX_COMPLETE_NODES,
    MAX_STORED_BYTES,
    WAR_LP_SEQUENCES,
)
from bluffsolve.solver.dream_poker.n_player import MAX_BYTES
from bluffsolve.solver.dream_poker.two_player import MAX_MEMO_BYTES
from bluffsolve.solver.extensive.size import MAX_HISTORIES, Size, check_size, measure

TIGHT_TOL = 1e-6  # of the payoff range
# Sizes are in histories.
LP_ALWAYS, LP_BY_DEFAULT, LP_IF_TIGHT, MAX_LP = 5_000, 150_000, 500_000, 5_000_000
LP_BYTES_PER_HISTORY = 1500
TREE_FOR_A_BATTLE = 1_000_000
# In a battle, sizes are the pairs of hands at the leaves of all its wars.
WARS_LP_ALWAYS, MAX_WARS = 600_000, 20_000_000
MAX_STACK = 52
AUCTION_PACE = 25_000  # histories for each second allowed: about half of it goes to the walk
_TRAINING_BYTES = 300e6


def choose_route(game: Game, request: Request, by_subgames: bool | None = None) -> Plan:
    """Choose a route. `by_subgames` forces its kind, so that a solution can be continued."""
    method, continued = request.method, by_subgames is not None
    if method == "lp" and game.players != 2:
        raise SolverError(
            f"The LP solves two-player games only, and {game!r} has {game.players} players. "
            "Use the method 'auto' or 'dcfr', which measure their NashConv."
        )
    size = measure(game)
    if not (continued and method == "auto") and (route := _without_tree(game, request, size)):
        return route
    if method in (INDUCTION, ESTIMATE):
        raise SolverError(f"The method {method!r} does not apply to {game!r}. Use 'auto'.")
    tight = _is_tight(game, request)
    if isinstance(game, BiddingWar) and (game.players, game.rules.battles) == (2, 1):
        if by_subgames is None:
            by_subgames = method == "auto" or size.histories > TREE_FOR_A_BATTLE
            by_subgames &= method != "mccfr" and (_fits(game) or size.histories > TREE_FOR_A_BATTLE)
        if by_subgames:
            return _battle_route(game, request, size, tight)

    if not continued:
        check_size(game, size, request.max_seconds or math.inf)
    if method == "auto":
        by_default = LP_IF_TIGHT if isinstance(game, Auction) else LP_BY_DEFAULT
        most = LP_IF_TIGHT if tight else by_default if request.tol is None else LP_ALWAYS
        fits = game.players == 2 and size.constant_sum and size.histories <= most
        method = "lp" if fits else "dcfr"
    if method == "lp" and not size.constant_sum:
        raise SolverError(
            f"The LP needs payoffs with a constant sum, and those of {game!r} vary. "
            "Use the method 'auto' or 'dcfr', which measure their NashConv."
        )
    if method == "lp" and size.histories > MAX_LP:
        raise TooLargeError(
            f"{game!r} is too large for the LP: it has {size}, and the limit is {MAX_LP:,}. "
            "Use the method 'dcfr'."
        )
    extra = size.histories * LP_BYTES_PER_HISTORY * (method == "lp")
    return Plan(game=game, request=request, method=method, size=size, bytes=size.bytes + extra)


def _without_tree(game: Game, request: Request, size: Size) -> Plan | None:
    method = request.method
    if isinstance(game, DreamPoker) and method in ("auto", INDUCTION, ESTIMATE):
        return _poker_route(game, request, size)
    if isinstance(game, Auction) and (
        method == ESTIMATE or (method == "auto" and not _has_tree(size, request))
    ):
        how = "by sampled CFR on an abstraction"
        return Plan(
            game=game,
            request=request,
            method=ESTIMATE,
            size=size,
            bytes=_TRAINING_BYTES,
            without_tree=how,
        )
    if isinstance(game, BiddingWar) and is_match(game.rules):
        most = TREE_FOR_A_BATTLE if game.rules.draws == "independent" else MAX_HISTORIES
        if method == match_method(game) or (method == "auto" and size.histories > most):
            return _match_route(game, request, size)
    return None


def is_by_battles(game: Game, request: Request) -> bool:
    """Say whether a game has no solution as a whole, so that advice solves the present battle."""
    if not isinstance(game, BiddingWar) or is_match(game.rules):
        return False
    if (game.players, game.rules.battles) == (2, 1):
        return False
    try:
        choose_route(game, request)
    except TooLargeError:
        return True
    return False


def _is_tight(game: Game, request: Request) -> bool:
    return request.tol is not None and request.tol < TIGHT_TOL * span(game)


def _has_tree(size: Size, request: Request) -> bool:
    """Say whether an auction is solved on its tree. Only a tree can answer for a `tol` alone."""
    seconds = request.seconds(DEFAULT_SECONDS)
    return seconds == math.inf or size.histories <= min(seconds * AUCTION_PACE, MAX_HISTORIES)


def _poker_route(game: DreamPoker, request: Request, size: Size) -> Plan:
    method = choose_method(game.rules, request)
    how = "from the last round back"
    if method == ESTIMATE:
        how = "from samples of the deck" if game.rules.hands else "over random deals"
    memory = MAX_MEMO_BYTES if game.players == 2 else MAX_BYTES
    return Plan(
        game=game, request=request, method=method, size=size, bytes=memory, without_tree=how
    )


def match_method(game: BiddingWar) -> str:
    return INDUCTION if game.rules.draws == "independent" else ESTIMATE


def _match_route(game: BiddingWar, request: Request, size: Size) -> Plan:
    if (game.rules.stack or 0) > MAX_STACK:
        raise TooLargeError(f"{game!r} is too large: a match's stack may have {MAX_STACK} cards.")
    battle = BiddingWar(**asdict(one_battle(game.rules)))
    tight = _is_tight(game, request)
    route = _battle_route(battle, replace(request, method="auto"), size, tight)
    how = "over cards left and score" + ", from independent draws" * (game.rules.draws == "deck")
    return replace(route, game=game, request=request, method=match_method(game), without_tree=how)


def _fits(game: BiddingWar) -> bool:
    return len(game.rules.counts) <= MAX_VALUES and len(game.rules.guesses) <= MAX_GUESSES


def _battle_route(game: BiddingWar, request: Request, size: Size, tight: bool) -> Plan:
    if not _fits(game):
        raise TooLargeError(
            f"{game!r} is too large. A battle's deck may have {MAX_VALUES} different values, at "
            f"most {MAX_GUESSES // 2} apart. Use a deck with fewer or closer values."
        )
    keys = Guesses(game.rules).wars
    war = make_war(game.rules, keys[0])
    tree = complete_tree(war, MAX_COMPLETE_NODES)
    entries = len(keys) * war.joint.size * int(tree.is_leaf.sum()) if tree else math.inf
    method = request.method
    if method == "auto":
        quick = tree is not None and len(tree) * len(war.sums) <= WAR_LP_SEQUENCES
        method = "lp" if quick and entries <= (MAX_WARS if tight else WARS_LP_ALWAYS) else GROWN
    grown = method == GROWN
    if not grown and (entries > MAX_WARS or method == "mccfr"):
        raise TooLargeError(
            f"The wars of {game!r} are too large for the method {method!r}. Use the method "
            "'auto', or max_bids=2, or a smaller deck."
        )
    memory = 1.6 * MAX_STORED_BYTES if grown else entries / len(keys) * 1000
    return Plan(
        game=game,
        request=request,
        method=method,
        size=size,
        in_wars=WarMethod(method, grown, fall_back=request.method == "auto"),
        bytes=memory,
    )
