"""An auction behind the game protocol."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict
from typing import Any, ClassVar

from bluffsolve.games.auction.notation import Notation
from bluffsolve.games.auction.rules import AuctionRules
from bluffsolve.games.auction.situation import AuctionSituation, keyword_readers, read_situation
from bluffsolve.games.auction.state import Playing, first_state
from bluffsolve.games.auction.table import Due
from bluffsolve.games.protocol import Action, ParsingGame, State
from bluffsolve.games.values import Parameter, one_of, optional, read_parameters


def with_presets(own: dict[str, Parameter], presets: Iterable[str]) -> dict[str, Parameter]:
    meaning = f"a reduction, which the others override: {', '.join(presets)}"
    return own | {"preset": Parameter(optional(one_of(*presets)), "none", meaning)}


class Auction(ParsingGame):
    parameters: ClassVar[dict[str, Parameter]]
    presets: ClassVar[dict[str, dict[str, Any]]]
    rules: AuctionRules
    notation: Notation

    def __init__(self, /, **params: object) -> None:
        given = read_parameters(self.parameters, params)
        preset = self.presets.get(given.pop("preset", None), {})
        self._set_up(read_parameters(self.parameters, preset) | given)
        self.players, self.keywords = self.rules.players, tuple(keyword_readers(self.notation))

    @abstractmethod
    def _set_up(self, values: dict[str, Any]) -> None:
        """Set `rules` and `notation`."""

    def __repr__(self) -> str:
        for preset in self.presets:
            if type(self)(preset=preset).rules == self.rules:
                return f"{self.name}(preset={preset!r})"
        usual = type(self)(players=self.players).params | {"rounds": self.rules.dealt}
        usual["players"] = type(self)().players
        changed = [f"{key}={value!r}" for key, value in self.params.items() if value != usual[key]]
        return f"{self.name}({', '.join(changed)})"

    @property
    def params(self) -> dict[str, Any]:
        return {name: _listed(value) for name, value in asdict(self.rules).items()}

    @property
    def payoff_range(self) -> tuple[float, float]:
        if self.rules.payoff == "win":
            return -1 / (self.players - 1), 1.0
        return -self._widest_margin(), self._widest_margin()

    @property
    @abstractmethod
    def most_money(self) -> int:
        """A bound on what one seat can hold, and so on a bid."""

    @abstractmethod
    def _widest_margin(self) -> float:
        """Return a bound on the difference between two totals."""

    def new_initial_state(self) -> State:
        return first_state(self.notation.table_at(0, {})[0])

    def how_to_shrink(self) -> str:
        return f"The method 'auto' gives an estimate, if tol is left out. {self.about_presets()}"

    def about_presets(self) -> str:
        exact = [name for name, params in self.presets.items() if params["players"] == 2]
        others = [name for name in self.presets if name not in exact]
        return (
            f"The presets {' and '.join(exact)} can be solved exactly, and {' and '.join(others)} "
            f"to a measured NashConv. Choose one with preset={exact[0]}."
        )

    def parse(self, keywords: Mapping[str, object], seed: int = 0) -> AuctionSituation:
        return read_situation(self.notation, keywords, seed)

    def label(self, state: Playing, action: Action) -> str:
        return self.notation.label(state.table, action)

    def claim_holds(self, state: Playing, action: Action) -> bool | None:
        if state.table.due is Due.OFFERS:
            return self.rules.offer_holds(self.rules.names.index(action))
        return self.rules.lot_worth(state.lot) >= action if isinstance(action, int) else None

    def hidden(self, state: Playing, seat: int) -> Hashable:
        return self.rules.lot_worth(state.lot) if state.table.offered else None

    def describe_hidden(self, history: str) -> str:
        return "what the lot is worth"


def _listed(value: object) -> object:
    return [*map(_listed, value)] if isinstance(value, tuple) else value
