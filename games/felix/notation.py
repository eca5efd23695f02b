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
from bluffsolve.games.values import Reader, flag, integer, list_of


class FelixNotation(Notation):
    """Reads the mice, the cats and the played cards of a later round."""

    rules: Rules
    example = "hand:-8,-5,0,3,5,8,11,15,big_dog offer:15 show:3 bid:1 pass show:big_dog"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def readers(self) -> dict[str, Reader[Any]]:
        readers: dict[str, Reader[Any]] = {
            "mice": list_of(integer(0)),
            "cats": lambda value: list_of(integer(-20_000, 20_000))(tidied(value)),
            "start": integer(0, self.rules.players - 1),
            "played": by_seat(self.rules.read_cards),
        }
        if self.rules.refill == "after_sale":  # otherwise the bank alone decides
            readers["rewards"] = _laid_out
        return readers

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
        affordable = rules.rewards_from(bank)
        if given.get("rewards") and not affordable:
            raise SituationError(
                f"The bank has {bank} mice, and the rewards need {sum(rules.rewards)}. Check mice, "
                "or say rewards=no."
            )
        table = FelixTable(
            rules=rules,
            round=round_,
            turn=start,
            start=start,
            money=mice,
            cats=cats,
            bank=bank,
            rewards=affordable if given.get("rewards", True) else (),
            piles=(0,) * seats,
            active=tuple(range(seats)),
            seen=played,
        )
        differs = {
            f"mice:{','.join(map(str, mice))}": mice != (rules.mice,) * seats,
            f"cats:{','.join(map(str, cats))}": any(cats),
            f"start:{start}": start != 0,
            f"played:{'/'.join(map(rules.written, played))}": any(played),
            "rewards:no": table.rewards != affordable,
        }
        words = " ".join(word for word in differs if differs[word])
        return table, (None,) * (round_ * rules.sources), words


def _laid_out(value: object) -> bool:
    return str(value).strip().lower() != "none" and flag(value)
