"""Advice for an auction too large for a tree: a trained mix, with EVs from playouts."""

import copy
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from bluffsolve.analysis.accuracy import Chance
from bluffsolve.analysis.advice import Decision
from bluffsolve.analysis.families.auction.claims import sampled_decision
from bluffsolve.analysis.families.auction.last_round import LastRound, sure_mix
from bluffsolve.analysis.families.auction.reply import Replier
from bluffsolve.analysis.families.auction.shipped import is_shipped
from bluffsolve.analysis.learning.policy import DEALS, LearnedPolicy, sampled
from bluffsolve.analysis.policy import Locked
from bluffsolve.analysis.request import Request
from bluffsolve.games.auction.game import Auction
from bluffsolve.games.auction.situation import AuctionSituation
from bluffsolve.games.auction.view import View
from bluffsolve.games.errors import SituationError
from bluffsolve.games.payoffs import win_share
from bluffsolve.games.protocol import Action
from bluffsolve.solver.auction import layout
from bluffsolve.solver.auction.beliefs import Beliefs, log_likelihoods
from bluffsolve.solver.auction.deals import possible_deals
from bluffsolve.solver.auction.replay import replay_view
from bluffsolve.solver.auction.simulator import AuctionSimulator
from bluffsolve.solver.auction.styles import Population, population_of
from bluffsolve.solver.learning.rollouts import Lines, play_out
from bluffsolve.solver.learning.simulator import Actor, actor_of
from bluffsolve.solver.runtime.arrays import Floats, Ints
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.statistics import margin_of

_PARTICLES, _PARTICLES_BY_STYLE = 256, 96
_PASTS = 64  # over which a mix is averaged, where earlier rounds were only summed up
_FORGETTING = 0.1  # the share of the belief about styles that earlier games leave open
HURRIED = (
    "This had some seconds of training. A saved solution, or more max_seconds, advises better."
)


class AuctionPolicy(LearnedPolicy):
    """Plays the trained mix. Asked to adapt, it answers the styles that the rivals' moves show."""

    game: Auction
    can_reply = can_adapt = True
    notes: tuple[str, ...] = ()  # that go with all its advice
    _style_fits: Floats | None = None  # from earlier games, in a policy that always adapts

    @property
    def _simulator(self) -> AuctionSimulator:
        simulator = self.agent().simulator
        assert isinstance(simulator, AuctionSimulator)
        return simulator

    @cached_property
    def _population(self) -> Population:
        return population_of(self._simulator.spec, self.agent().actor, self.agent().peers)

    def action_probabilities(self, seat: int, history: str) -> dict[Action, float] | None:
        if self._style_fits is not None:
            return None
        view = self.game.parse({"history": history, "seat": seat}).view
        if self._last_round and (solved := self._last_round.mix(view)):
            return solved
        [mix] = self._mixes_at(view, [self.agent().actor])
        return dict(zip(view.legal_actions(), mix.tolist(), strict=True))

    @cached_property
    def _last_round(self) -> LastRound | None:
        is_real = self.game.players == 2 and is_shipped(self.game)
        return LastRound(self._simulator, self.agent().actor) if is_real else None

    def _mixes_at(self, view: View, actors: Sequence[Actor]) -> list[Floats]:
        """Return some actors' mixes by legal action. They depend on no seed."""
        deals = possible_deals(view, 1 if view.start.is_the_deal else _PASTS, 0)
        states = replay_view(view, *deals, whole=False).states[-1]
        turns, moves = self._simulator.observe(states), self._simulator.moves(states)
        stands_for = moves[..., None] == layout.encode_moves(view.table, view.legal_actions())
        mixes = (np.einsum("do,doa->a", act(turns), stands_for, dtype=float) for act in actors)
        return [mix / mix.sum() for mix in mixes]

    def decide(self, situation: AuctionSituation, request: Request, budget: Budget) -> Decision:
        adapts = situation.adapt or self._style_fits is not None
        view, last_round = situation.view, None if adapts else self._last_round
        if found := last_round and last_round.decide(view):
            found = found._replace(accuracy=found.accuracy.with_gain_of(self.exploited))
        else:
            found = self._by_playouts(view, adapts, request, budget)
            if last_round and (sure := sure_mix(view)):
                mix, reason = sure
                found = found._replace(probabilities=np.array([*mix.values()]), notes=[reason])
        if self.game.rules.payoff != "win":
            return found
        seats = self.game.players
        share = win_share(float(found.probabilities @ found.values), seats)
        margin = found.accuracy.error * (seats - 1) / seats
        return found._replace(win_chance=Chance.around(share, margin))

    def _by_playouts(self, view: View, adapts: bool, request: Request, budget: Budget) -> Decision:
        simulator, lots = self._simulator, dict[int, Ints]()
        moves = np.array(layout.encode_moves(view.table, view.legal_actions()))
        actors, prior, particles = [self.agent().actor], np.ones(1), _PARTICLES
        if adapts:
            actors, prior, particles = self._population.actors, self._prior(), _PARTICLES_BY_STYLE
        beliefs = Beliefs(simulator, view, actors, prior, particles, request.seed)

        def draw(number: int) -> Floats:
            rng = np.random.default_rng([request.seed, number])
            states, styles = beliefs.draw(DEALS, rng)
            deals = np.arange(DEALS).repeat(len(moves))
            after = simulator.play(states, deals, np.tile(moves, DEALS))
            lines = Lines(after, np.full(len(after), view.seat), deals)
            later = partial(simulator.is_past, view.table.round)
            payoffs = play_out(self.agent(), lines, rng, (actors, styles), later)
            lots[number] = simulator.lots(states)
            return np.asarray(payoffs[:, view.seat].reshape(DEALS, -1).mean(0))

        values = sampled(draw, request, budget)
        worths = [lot for n in range(len(values)) for lot in lots[n].tolist() if view.table.offered]
        basis = f"{DEALS * len(values):,} playouts of each action, {self._playouts(adapts)}"
        found = sampled_decision(self.game, view, values, worths, basis, margin_of(values))
        mix, *by_peers = self._mixes_at(view, [actors[0], *map(actor_of, self.agent().peers)])
        found = found._replace(probabilities=mix, notes=self.notes)
        return self._adapt(found, beliefs) if adapts else self.annotated(found, by_peers)

    def _playouts(self, adapts: bool) -> str:
        rest = ", whose critic values the later rounds" if self.agent().training else ""
        against = "against the rivals' likely styles, " if adapts else ""
        return f"{against}by {self.origin}{rest}"

    def _adapt(self, found: Decision, beliefs: Beliefs) -> Decision:
        """Keep the trained mix, less the actions that are clearly worse against these rivals."""
        assert found.loss_margins is not None
        clearly_worse = found.values.max() - found.values > found.loss_margins
        mix = np.where(clearly_worse, 0.0, found.probabilities)
        if not mix.any():
            mix[found.values.argmax()] = 1.0
        styles = (
            f"seat {seat} {self._population.likeliest(chances)}"
            for seat, chances in enumerate(beliefs.styles)
            if seat != found.seat
        )
        note = (
            "This advice adapts to the rivals, so it is exploitable, by an amount that is not "
            f"measured. By their moves so far, {'; '.join(styles)}."
        )
        return found._replace(probabilities=mix / mix.sum(), notes=[*found.notes, note])

    def _prior(self) -> Floats:
        usual = self._population.prior
        if self._style_fits is None:
            return usual
        weights = usual * np.exp(self._style_fits - self._style_fits.max())
        return np.asarray((1 - _FORGETTING) * weights / weights.sum() + _FORGETTING * usual)

    def adapted(self, moves: Sequence[tuple[int, str]]) -> "AuctionPolicy":
        actors, policy = self._population.actors, copy.copy(self)
        fits = np.zeros(len(actors)) if self._style_fits is None else self._style_fits
        for seat, history in moves:
            view = self.game.parse({"history": history, "seat": seat}).view
            deal = possible_deals(view, 1, 0)
            fits = fits + log_likelihoods(self._simulator, view, actors, *deal, [seat])[seat, :, 0]
        policy._style_fits = fits
        return policy

    def reply(
        self, situation: AuctionSituation, locked: Locked, request: Request, budget: Budget
    ) -> Decision:
        if not situation.from_the_deal:
            raise SituationError("A lock reads whole histories. Give yours, from the deal.")
        replier = Replier(self.game, self.agent(), lambda state: self.mixes([state])[0], locked)
        with budget.interruptible():
            return replier.decide(situation.view, request.seed, budget)
