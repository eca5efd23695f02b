"""A learned policy. Its mix is the network's, and playouts give the EVs."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from bluffsolve.analysis.accuracy import Accuracy
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.learning.storage import dump_agent
from bluffsolve.analysis.policy import Policy, TreeProfile
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.text import percent
from bluffsolve.games.errors import SituationError, short_repr
from bluffsolve.games.protocol import Action, Situation, State
from bluffsolve.solver.extensive.size import measure
from bluffsolve.solver.extensive.tree import compile_game
from bluffsolve.solver.learning.histories import History, find_histories
from bluffsolve.solver.learning.python_states import StateSimulator
from bluffsolve.solver.learning.rollouts import Lines, play_out
from bluffsolve.solver.learning.simulator import Actor, actor_of, by_action
from bluffsolve.solver.learning.tabulation import MAX_HISTORIES, Tabulation
from bluffsolve.solver.learning.training import Agent
from bluffsolve.solver.runtime.arrays import Floats
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import gather, loss_margins, margin_of, stacked
from bluffsolve.solver.runtime.workers import working

SEARCH_SECONDS = 0.25
DEALS, _MIN_SAMPLES = 32, 4  # in one sample; samples that are drawn even with no time
DISAGREEMENT = 0.5  # the share of two mixes that must differ
_STRAY = 0.05  # the share of a rival's moves that are taken to say nothing


class LearnedPolicy(Policy):
    """A network for all seats, with the networks of any independent trainings beside it."""

    def __init__(self, agent: Agent) -> None:
        self.game, self._agent = agent.simulator.game, agent
        self.blueprint = self._move

    def agent(self) -> Agent:
        return self._agent

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        return dump_agent(self._agent)

    def subgame(self) -> TreeProfile | None:
        return self.tabulated() if measure(self.game).histories <= MAX_HISTORIES else None

    def tabulated(self) -> TreeProfile:
        tree = compile_game(self.game)
        return TreeProfile(tree, Tabulation(self._agent.simulator, tree).profile(self._agent.actor))

    def mixes(self, states: Sequence[State], actor: Actor | None = None) -> list[Floats]:
        """Return the mix in each of some states, by legal action."""
        simulator = self._agent.simulator
        encoded, places = simulator.encode(states)
        mixes = (actor or self._agent.actor)(simulator.observe(encoded))
        counts = (len(state.legal_actions()) for state in states)
        return [*map(by_action, mixes, places, counts)]

    def _move(self, state: State, rng: random.Random) -> Action:
        actions = state.legal_actions()
        return rng.choices(actions, self.mixes([state])[0].tolist() if actions[1:] else None)[0]

    def decide(self, situation: Any, request: Request, budget: Budget) -> Decision:
        game, simulator = self.game, self._agent.simulator
        assert isinstance(simulator, StateSimulator)
        seat, key, histories = self._histories(situation, request.seed)
        states, by_chance = [history.state for history in histories], _shares(histories, 0.0)
        weights, actions = _shares(histories, self._fits(histories)), states[0].legal_actions()
        rows = np.arange(DEALS).repeat(len(actions))
        options = np.tile(simulator.menu(states[0]).options(), DEALS)

        def draw(number: int) -> Floats:
            rng = np.random.default_rng([request.seed, number])
            drawn = [states[at] for at in rng.choice(len(states), DEALS, p=weights)]
            after = simulator.step(simulator.start_at(drawn, rng), rows, options)
            lines = Lines(after, np.full(len(after), seat), rows)
            return np.asarray(play_out(self._agent, lines, rng)[:, seat].reshape(DEALS, -1).mean(0))

        values, beliefs = sampled(draw, request, budget), defaultdict[Hashable, float](float)
        for state, weight in zip(states, weights.tolist(), strict=True):
            if game.players > 1 and (held := game.hidden(state, seat)) is not None:
                beliefs[held] += weight
        claims = ([game.claim_holds(state, action) for state in states] for action in actions)
        basis = (
            f"{DEALS * len(values):,} playouts of each action by {self.origin}, from "
            f"{len(states)} sampled histories that fit"
        )
        found = Decision(
            seat=seat,
            history=key,
            actions=actions,
            labels=[game.label(states[0], action) for action in actions],
            probabilities=self.mixes(states[:1])[0],
            values=values.mean(0),
            likelihoods=[
                None if None in held else float(by_chance @ np.array(held)) for held in claims
            ],
            beliefs=dict(beliefs),
            accuracy=Accuracy(sampling_margin=margin_of(values), basis=basis),
            loss_margins=loss_margins(values),
        )
        peers = map(actor_of, self._agent.peers)
        return self.annotated(found, [self.mixes(states[:1], peer)[0] for peer in peers])

    @property
    def origin(self) -> str:
        """Say where the strategy comes from."""
        training = self._agent.training
        assert training
        further = " from one for other rules" if training.head_start else ""
        return f"a strategy trained{further} on {training.games:,} games"

    def annotated(self, found: Decision, by_peers: Sequence[Floats]) -> Decision:
        """Add the exploiter's gain, and say where the EVs or the peers speak against the mix."""
        notes, mix = [*found.notes], found.probabilities
        assert found.loss_margins is not None
        loss = found.values.max() - mix @ found.values
        if loss > mix @ found.loss_margins + 0.01 * self.game.payoff_spreads[found.seat]:
            notes.append(
                f"In these playouts the trained mix earns {loss:.2g} less than the best action. It "
                "is still advised, since a strategy that always took that action is easier to read."
            )
        if others := [other for other in by_peers if np.abs(other - mix).sum() > 2 * DISAGREEMENT]:
            likeliest = (f"{found.labels[int(o.argmax())]} ({percent(o.max())})" for o in others)
            notes.append(
                f"Independent trainings disagree here. Of {len(by_peers)} others, {len(others)} "
                f"would mostly play otherwise: {', '.join(likeliest)}."
            )
        return found._replace(notes=notes, accuracy=found.accuracy.with_gain_of(self.exploited))

    def _histories(self, situation: Situation, seed: int) -> tuple[int, str, list[History]]:
        (seat, key), rng = situation.infoset(), np.random.default_rng(seed)
        seats = range(self.game.players) if seat is None else [seat]
        tried = {at: find_histories(self.game, at, key, rng) for at in seats}
        if len(found := [at for at in seats if tried[at]]) > 1:
            raise SituationError(
                f"Several seats may act after {short_repr(key)}. Say which: seat=N."
            )
        if found:
            return found[0], key, tried[found[0]]
        raise SituationError(
            f"A search of the game found no decision that follows {short_repr(key)}. "
            "Give the information-state string exactly as the game writes it."
        )

    def _fits(self, histories: Sequence[History]) -> Floats:
        """Return the logarithm of the chance that the rivals move as in each history."""
        fits = np.zeros(len(histories))
        for number, history in enumerate(histories):
            mixes = self.mixes([state for state, _ in history.moves]) if history.moves else []
            for mix, (_, place) in zip(mixes, history.moves, strict=True):
                fits[number] += np.log((1 - _STRAY) * mix[place] + _STRAY / len(mix))
        return fits


def _shares(histories: Sequence[History], fits: Floats | float) -> Floats:
    logarithms = np.array([history.weight for history in histories]) + fits
    weights = np.exp(logarithms - logarithms.max())
    return np.asarray(weights / weights.sum())


def sampled(draw: Callable[[int], Floats], request: Request, budget: Budget) -> Floats:
    """Draw numbered samples of the actions' values, on all cores, within a question's limits."""
    budget.tol, budget.max_seconds = request.tol or 0.0, request.time_limit(SEARCH_SECONDS)
    with budget.interruptible(), working(budget, "searching") as workers:
        values = {number: draw(number) for number in range(_MIN_SAMPLES)}
        gather(draw, values, workers, budget, np.zeros(1, dtype=np.bool_))
    return stacked(values)
