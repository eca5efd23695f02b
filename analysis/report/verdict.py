"""What a solution comes to, for a reader who knows the game and no game theory."""

from collections.abc import Sequence

from bluffsolve.analysis.families.auction.summary import AuctionSummary
from bluffsolve.analysis.families.bidding_war.summary import BattleSummary
from bluffsolve.analysis.report.panels import Panel
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.payoffs import win_share
from bluffsolve.games.protocol import Game, span


def is_for_the_win(game: Game) -> bool:
    return isinstance(game, DreamPoker) or (
        isinstance(game, Auction) and game.rules.payoff == "win"
    )


def unit_of(game: Game) -> str:
    if isinstance(game, BiddingWar) and (game.rules.payoff, game.rules.stake) == ("cards", 1):
        return "cards"
    return "points"


def verdicts(solution: Solution, panels: Sequence[Panel]) -> dict[str, str]:
    """Answer the first questions that a player has."""
    answers = {"Who has the edge?": _edge(solution), "Should I bluff?": _bluffs(solution)}
    answers |= {
        "What does a mistake cost?": _mistakes(solution, panels),
        "How sure is this?": _trust(solution),
    }
    return {question: answer for question, answer in answers.items() if answer}


def _edge(solution: Solution) -> str:
    game, values, unit = solution.game, solution.value, unit_of(solution.game)
    if is_for_the_win(game):
        shares = ", ".join(f"{win_share(value, game.players):.0%}" for value in values)
        loose = " Another training may differ." * bool(solution.basis and isinstance(game, Auction))
        return f"From the first seat on, the players win {shares} of the games.{loose}"
    if game.players != 2 or abs(sum(values)) > 1e-9 * span(game):
        return (
            "From the first seat on, the players average "
            f"{', '.join(f'{v:+.3g}' for v in values)} {unit}."
        )
    first, second = (
        ("guesses first", "guesses second")
        if isinstance(game, BiddingWar)
        else ("has the first seat", "has the second seat")
    )
    if abs(values[0]) <= max(solution.error or 0.0, 1e-9 * span(game)):
        return (
            "Neither player, as far as this can tell: the first seat averages "
            f"{values[0] + 0.0:+.2g} {unit}."
        )
    who = first if values[0] > 0 else second
    return f"Whoever {who}. With best play they end {abs(values[0]):.2g} {unit} ahead, on average."


def _bluffs(solution: Solution) -> str:
    summary = solution._summary
    if isinstance(summary, BattleSummary):
        rate, in_wars = sum(summary.bluff_rates) / len(summary.bluff_rates), summary.war_bluff_rate
        wars = "" if in_wars is None else f", and {in_wars:.1%} of war bids"
        return (
            f"{'Hardly ever' if rate < 0.01 else 'Now and then'}. Here {rate:.1%} of guesses{wars} "
            "name a sum that your own cards make impossible, or very unlikely."
        )
    if isinstance(summary, AuctionSummary) and (found := summary.figures["bluff_rate"]):
        return (
            f"In this strategy {found[0]:.0%} of bids are bluffs: more than the lot is at all "
            "likely to be worth."
        )
    return (
        "There is nothing to bluff about: all hands are face-up."
        if isinstance(solution.game, DreamPoker)
        else ""
    )


def _mistakes(solution: Solution, panels: Sequence[Panel]) -> str:
    if not panels:
        return ""
    losses = [entry.ev_loss for advice in panels[0].rows.values() for entry in advice.actions]
    return (
        f"In the map below, a move picked blindly gives away {sum(losses) / len(losses):.2g} "
        f"{unit_of(solution.game)} on average, and the worst move {max(losses):.2g}."
    )


def _trust(solution: Solution) -> str:
    unit, gap = unit_of(solution.game), solution._gap
    if solution.basis and isinstance(solution.game, Auction):
        return (
            "It is an estimate, from a strategy that taught itself. A rival who studies it can "
            "beat it."
        )
    if solution.basis:
        return (
            f"It is an estimate. The average result is good to about {gap:.2g} {unit} either way."
        )
    if solution.quality == "exact":
        return "It is exact: no player can do better by changing their own play."
    return (
        f"It is checked: no player can gain more than {gap:.2g} {unit} a game by changing their "
        "own play."
    )
