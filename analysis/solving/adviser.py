"""Advice for any game or solution. Python, the commands, bots, servers and reports all ask here."""

import random
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial

from bluffsolve.analysis.advice import BLUFF_THRESHOLD, Advice
from bluffsolve.analysis.families.registry import family_of
from bluffsolve.analysis.playouts import infoset_of, past_chance
from bluffsolve.analysis.policy import Policy, advice_from
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution, game_of
from bluffsolve.analysis.solving.cache import kept_or_solved
from bluffsolve.analysis.solving.planning import choose_plan, task_for
from bluffsolve.analysis.solving.solve import follow
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.protocol import TERMINAL, Action, Game, Situation, State
from bluffsolve.solver.runtime.budget import Watcher

_REMEMBERED = 20_000
_MIN_SEARCH_SHARE = 0.05  # of one question's time, however long its solve took


class Adviser:
    """Answers questions about one game. It solves what they need once, and remembers answers."""

    def __init__(
        self,
        subject: Game | Solution,
        request: Request,
        watcher: Watcher | None = None,
        solving: Request | None = None,
    ) -> None:
        """Set the limits of one answer's search, and those for `solving` an unsolved game.

        By default a solve has the same `max_iterations`, and its method's own time limit. It always
        has seed 0, so that all who ask about a game are answered from the same strategy.
        """
        self.game, self.request, self._watcher = game_of(subject), request, watcher
        self.family = family_of(type(self.game))
        self.qualities: set[str] = set()  # of the advice given so far
        solving = solving or Request(max_iterations=request.max_iterations, cached=request.cached)
        self._task = task_for(self.game, replace(solving, seed=0))
        self._plan = cache(partial(choose_plan, self._task))
        self._given = self._solution = subject if isinstance(subject, Solution) else None
        self._shortcuts: dict[Hashable, Policy] = {}
        self.situation = lru_cache(_REMEMBERED)(self._situation)
        self.advise = lru_cache(_REMEMBERED)(self._advise)
        self.mix = lru_cache(_REMEMBERED)(self._mix)

    @property
    def is_ready(self) -> bool:
        """Whether the first solve is over."""
        return bool(self._solution or self._shortcuts)

    def prepare(self) -> Policy | None:
        """Solve now what the first decision of a game will need, and return its policy."""
        state = past_chance(self.game.new_initial_state(), random.Random(0))
        if state.current_player() == TERMINAL:
            return None
        return self.policy_for(self.situation(*infoset_of(state)))

    @property
    def subject(self) -> Game | Solution:
        """The solution, if one was given or has been needed, and else the game."""
        return self._solution or self.game

    def solution(self) -> Solution:
        if self._solution is None:
            with (budget := self._task.request.budget(self._watcher)).running():
                self._solution = kept_or_solved(
                    self._task, budget, lambda: follow(self._plan(), budget)
                )
        return self._solution

    def policy_for(self, situation: Situation) -> Policy:
        shortcut = None if self._given else self.family.shortcut(self._task, situation, self._plan)
        if shortcut is None:
            return self.solution().policy
        if shortcut.key not in self._shortcuts:
            with (budget := self._task.request.budget(self._watcher)).running():
                self._shortcuts[shortcut.key] = shortcut.make(budget)
        return self._shortcuts[shortcut.key]

    def answer(self, situation: Situation, request: Request, threshold: float) -> Advice:
        policy = self.policy_for(situation)
        watcher = self._watcher if self._task.request.for_one_question else None
        advice = advice_from(policy, situation, request, threshold, watcher)
        self.qualities.add(advice.quality)
        return advice

    def advice_at(self, state: State) -> Advice:
        return self.advise(*infoset_of(state))

    def _mix(self, seat: int, history: str) -> dict[Action, float]:
        """Return the advised probabilities alone, which some policies give far more quickly."""
        policy = (
            self._given.policy if self._given else self.policy_for(self.situation(seat, history))
        )
        if mix := policy.action_probabilities(seat, history):
            return mix
        return {entry.action: entry.probability for entry in self.advise(seat, history).actions}

    def _situation(self, seat: int | None, history: str) -> Situation:
        keywords = {"history": history} if seat is None else {"history": history, "seat": seat}
        return self.game.parse(keywords, self.request.seed)

    def _advise(self, seat: int | None, history: str) -> Advice:
        return self.answer(self.situation(seat, history), self.request, BLUFF_THRESHOLD)


def recommend(
    subject: Game | Solution,
    keywords: Mapping[str, object],
    request: Request,
    threshold: float,
    watcher: Watcher,
) -> Advice:
    """Answer one question. Its solve, if it needs one, and its search share `max_seconds`."""
    adviser = Adviser(subject, request, watcher, replace(request, for_one_question=True))
    if request.executor and not adviser.family.takes_executor:
        raise ParameterError(
            f"A question about {adviser.game!r} cannot be spread over workers. Leave them out."
        )
    situation = adviser.game.parse(keywords, request.seed)
    with (budget := request.budget()).running():
        adviser.policy_for(situation)
    if request.max_seconds and budget.seconds > _MIN_SEARCH_SHARE * request.max_seconds:
        left = max(budget.remaining, _MIN_SEARCH_SHARE * request.max_seconds)
        request = replace(request, max_seconds=left)
    return adviser.answer(situation, request, threshold)
