"""A solved game: its value, its measured distance from equilibrium, and its advice."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from bluffsolve.analysis.advice import (
    BLUFF_THRESHOLD,
    Advice,
    make_advice,
    quality_of,
    read_threshold,
)
from bluffsolve.analysis.families.auction.policy import TrainedPolicy
from bluffsolve.analysis.families.auction.summary import AuctionSummary, observe
from bluffsolve.analysis.families.bidding_war.battle_policy import BattlePolicy
from bluffsolve.analysis.families.bidding_war.summary import BattleSummary, summarise
from bluffsolve.analysis.families.dream_poker.method import PokerSummary
from bluffsolve.analysis.io.archive import write_archive
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.search import Search
from bluffsolve.analysis.storage import store_battle, store_tree
from bluffsolve.analysis.text import amount, paragraph, quality_line
from bluffsolve.analysis.tree.policy import TreePolicy, profile_by
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.bidding_war import BiddingWar
from bluffsolve.games.dream_poker import DreamPoker
from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.markup import html_paragraph, html_table
from bluffsolve.games.protocol import Action, Game, span
from bluffsolve.solver.extensive.tree import compile_game

Play = TreePolicy | BattlePolicy | Search
Profile = list[dict[str, dict[Action, float]]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution:
    """A profile for a game. `solve` and `load_solution` make one; it never changes.

    Attributes:
        value: what each seat expects to win.
        bounds: the least and most that the game is worth to seat 0. None unless two players
            share a constant sum.
        nash_conv: the sum of all seats' gains from an exact best response. None in an estimate.
        basis: what an estimate rests on. None in any other result.
        converged: whether `nash_conv`, or an estimate's `error`, reached `tol`.
        cce_gap: where CFR stopped short of `tol` with no promise of reaching it, how far its
            iterations are from a coarse correlated equilibrium.
        cycles: whether those iterations circle.
        seconds: the time spent, over all runs, without that for compiling kernels.
    """

    game: Game
    value: tuple[float, ...]
    bounds: tuple[float, float] | None
    nash_conv: float | None
    converged: bool
    method: str
    seconds: float
    basis: str | None = None
    cce_gap: float | None = None
    cycles: bool = False
    _margin: float = field(default=0.0, repr=False)  # an estimate's error
    _trace: tuple[tuple[float, float], ...] = field(default=(), repr=False)  # seconds, and gaps
    _play: Play = field(repr=False)

    @property
    def quality(self) -> str:
        """`"exact"` (`nash_conv` under 1e-9 of the payoff range), `"bounded"` or `"estimated"`."""
        return "estimated" if self.nash_conv is None else quality_of(self.game, self.nash_conv)

    @property
    def _gap(self) -> float:
        return self._margin if self.nash_conv is None else self.nash_conv

    @property
    def error(self) -> float | None:
        """The most by which `value` can differ from the game's value, if `bounds` exist.

        In an estimate, the 95% margin of `value`.
        """
        if self.nash_conv is None:
            return self._margin
        if self.bounds is None:
            return None
        return max(self.value[0] - self.bounds[0], self.bounds[1] - self.value[0])

    def recommend(
        self,
        *,
        max_seconds: float | None = None,
        seed: int = 0,
        bluff_threshold: float = BLUFF_THRESHOLD,
        **situation: object,
    ) -> Advice:
        """Advise the seat that acts in a situation, described in the game's own words.

        `max_seconds` and `seed` are for a solution without a tree, which searches for each answer.
        """
        play, threshold = self._play, read_threshold(bluff_threshold)
        if isinstance(play, Search):
            request = Request.read("auto", None, max_seconds, seed)
            return make_advice(self.game, play.decide(situation, request), threshold)
        return make_advice(self.game, play.decide(situation), threshold)

    def profile(self) -> Profile:
        """Return, for each seat, each history at which it acts with its actions' probabilities.

        Raises:
            TooLargeError: the game has too many histories to list, as the real battle has.
        """
        play = self._play
        tree = play.tree if isinstance(play, TreePolicy) else compile_game(self.game)
        profile: Profile = [{} for _ in range(self.game.players)]
        starts = tree.form.starts.tolist()
        played = (
            play.answer.profile if isinstance(play, TreePolicy) else profile_by(tree, play.decide)
        )
        for infoset, (seat, key) in enumerate(zip(tree.seats.tolist(), tree.keys, strict=True)):
            chances = played[starts[infoset] : starts[infoset + 1]]
            profile[seat][key] = dict(zip(tree.actions[infoset], chances.tolist(), strict=True))
        return profile

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the solution to one file. If that fails, a file of that name stays as it was."""
        play = self._play
        if isinstance(play, TreePolicy):
            details, arrays = store_tree(play.tree, play.answer)
        elif isinstance(play, BattlePolicy):
            details, arrays = store_battle(play.answer)
        else:
            details, arrays = play.store()
        if isinstance(self.game, EfgGame):
            arrays["game"] = np.frombuffer(self.game.text.encode(errors="replace"), dtype=np.uint8)
        header = self._facts() | {"rules_version": self.game.rules_version, "strategy": details}
        header["trace"] = self._trace
        write_archive(Path(path).expanduser(), header, arrays)

    def to_dict(self) -> dict[str, Any]:
        """Return what `bluffsolve solve --json` prints."""
        return self._facts() | (self._summary.to_dict() if self._summary else {})

    def _facts(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "params": self.game.params,
            "value": list(self.value),
            "bounds": self.bounds and list(self.bounds),
            "nash_conv": self.nash_conv,
            "error": self.error,
            "quality": self.quality,
            "basis": self.basis,
            "cce_gap": self.cce_gap,
            "cycles": self.cycles,
            "converged": self.converged,
            "method": self.method,
            "seconds": self.seconds,
        }

    @cached_property
    def _summary(self) -> BattleSummary | PokerSummary | AuctionSummary | None:
        if isinstance(self.game, Auction) and isinstance(self._play, TreePolicy | TrainedPolicy):
            return observe(self.game, self._play.move)
        if isinstance(self.game, DreamPoker):
            return PokerSummary(self.game.rules, self.value)
        if not isinstance(self.game, BiddingWar):
            return None
        play = self._play
        in_wars = play.war_bluff_rate(BLUFF_THRESHOLD) if isinstance(play, BattlePolicy) else None
        return summarise(self.game, self.recommend, in_wars)

    def _repr_html_(self) -> str:
        head, _, summary = str(self).partition("\n\n")
        title, *lines = head.splitlines()
        values = [amount(value, span(self.game), 4) for value in self.value]
        table = html_table(["seat", *range(len(values))], [["value", *values]], title)
        told = "".join(html_paragraph(line) for line in lines if not line.startswith("Value by"))
        return table + told + f"<pre>{escape(summary)}</pre>" * bool(summary)

    def __str__(self) -> str:
        def written(value: float) -> str:
            return amount(value, span(self.game), 7 if self._gap < 1e-5 * span(self.game) else 4)

        how = "estimated" if self.basis else f"solved by {self.method}"
        ending = "" if self.converged or self.basis else ", and stopped before it reached tol"
        lines = [f"{self.game!r}: {how} in {self.seconds:.1f} s{ending}"]
        if isinstance(self._summary, BattleSummary):
            rules = self._summary.game.rules
            unit = " cards" if (rules.payoff, rules.stake) == ("cards", 1) else ""
            lines.append(f"Value of guessing first: {written(self.value[0])}{unit}")
        if not isinstance(self._summary, BattleSummary) or self.game.players > 2:
            lines.append(f"Value by seat: {', '.join(map(written, self.value))}")
        if self.bounds:
            low, high = map(written, self.bounds)
            lines.append(f"Certified bounds for seat 0: {low} to {high}")
        lines.append(quality_line(self.quality, self._gap, self.basis))
        if self.cce_gap is not None:
            found = "CFR cycles here, but its" if self.cycles else "CFR's"
            gap = f"are within {self.cce_gap:.3g} of a coarse correlated equilibrium"
            lines.append(paragraph(f"{found} iterations, played jointly, {gap}."))
        if self.basis and isinstance(self.game, Auction):
            lines.append(paragraph(self.game.about_presets()))
        return "\n".join(lines) + (f"\n\n{self._summary}" if self._summary else "")
