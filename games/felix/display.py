"""What a seat sees of Felix."""

from bluffsolve.games.auction.display import Display
from bluffsolve.games.display import Json, card
from bluffsolve.games.felix.table import FelixTable


class FelixDisplay(Display):
    """Draws the row, and each seat's mice and cats."""

    table: FelixTable

    def face(self, kind: int) -> Json:
        name = self.table.rules.names[kind]
        if isinstance(name, str):
            return card(name.removesuffix("_dog"), "dog")
        return card(name, "cat" if name else "rabbit")

    def facts(self, seat: int) -> Json:
        return {"mice": self.table.money[seat], "cats": self.table.cats[seat]}

    def lot(self, seat: int, own: Json) -> list[Json]:
        table = self.table
        places = range(table.rules.sources)
        face_down = [own if place == table.place_of(seat) else card() for place in places]
        return [*map(self.face, table.row), *face_down[len(table.row) :]]

    def stage(self) -> str:
        if not self.table.offered:
            return super().stage()
        return f"{super().stage()}. A pass pays {next(iter(self.table.rewards), 0)}"
