"""Felix's own words in a situation."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from bluffsolve.games.auction.notation import Notation, by_seat, per_seat
from bluffsolve.games.auction.table import Table
from bluffsolve.games.auction.view import Known
from bluffsolve.games.errors import SituationError
from bluffsolve.games.felix.rules import Rules, tidied
from bluffsolve.games.felix.table import FelixTable
from bluffsolve.games.values import Reader, integer, list_of


class FelixNotation(Notation):
    rules: Rules
    example = "hand:-8,-5,0,3,5,8,11,15,big_dog offer:15 show:3 bid:1 pass show:big_dog"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def readers(self) -> dict[str, Reader[Any]]:
        return {
            "mice": list_of(integer(0)),
            "cats": lambda value: list_of(integer(-20_000, 20_000))(tidied(value)),
            "start": integer(0, self.rules.players - 1),
            "played": by_seat(self.rules.read_cards),
        }

    def table_at(self, round_: int, given: Mapping[str, Any]) -> tuple[Table, Known, str]:
        rules, seats, start = self.rules, self.rules.players, given.get("start", 0)
        mice = per_seat(rules, "mice", given.get("mice", [rules.mice] * seats))
        cats = per_seat(rules, "cats", given.get("cats", [0] * seats))
        played = tuple(given.get("played", [()] * seats))
        if len(played) != rules.sources:
            played = (*per_seat(rules, "played", played), ())[: rules.sources]
        for cards in played:
            if len(cards) > round_ or Counter(cards) - Counter(rules.deck):
                raise SituationError(
                    f"In played, one hand cannot have given {rules.written(cards)} in {round_} "
                    "rounds. Check it, and hand, whose size gives the round."
                )
        if (bank := (total := rules.bank + seats * rules.mice) - sum(mice)) < 0:
            raise SituationError(
                f"mice adds up to {sum(mice)}, and the game has {total}. Check it."
            )
        table = FelixTable(
            rules=rules,
            round=round_,
            turn=start,
            start=start,
            money=mice,
            cats=cats,
            bank=bank,
            piles=(0,) * seats,
            active=tuple(range(seats)),
            seen=played,
        )
        words = [f"mice:{','.join(map(str, mice))}"] * (mice != (rules.mice,) * seats)
        words += [f"cats:{','.join(map(str, cats))}"] * any(cats)
        words += [f"start:{start}"] * bool(start)
        words += [f"played:{'/'.join(map(rules.written, played))}"] * any(played)
        return table, (None,) * (round_ * rules.sources), " ".join(words)
