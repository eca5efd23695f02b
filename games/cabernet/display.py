"""What a seat sees of Cabernet."""

from bluffsolve.games.auction.display import Display
from bluffsolve.games.auction.table import NOBODY
from bluffsolve.games.cabernet.table import CabernetTable
from bluffsolve.games.display import Json, card


class CabernetDisplay(Display):
    """Draws the bottles, and each seat's chips and cellar."""

    table: CabernetTable

    def face(self, kind: int) -> Json:
        return card(self.table.rules.kinds[kind].value, self.table.rules.back(kind))

    def facts(self, seat: int) -> Json:
        table = self.table
        cellar = [table.backs[slot] for slot, owner in enumerate(table.owners) if owner == seat]
        facts = {"chips": table.money[seat], "cellar": ", ".join(cellar) or "empty"}
        if table.claims[seat] != NOBODY:
            facts["pile claimed by seat"] = table.claims[seat]
        return facts

    def lot(self, seat: int, own: Json) -> list[Json]:
        backs = self.table.backs[len(self.table.owners) :]
        return [own if owner == seat else card(None, back) for owner, back in enumerate(backs)]
