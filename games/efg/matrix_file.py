"""Finds the payoffs in a table as people save it, and asks where it has two readings."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from operator import not_
from string import digits
from typing import NamedTuple

import numpy as np

from bluffsolve.games.efg.cells import are_pairs, is_payoff, numbers, pair
from bluffsolve.games.efg.game import EfgGame
from bluffsolve.games.efg.matrix import matrix_game, skipped
from bluffsolve.games.efg.strategic import check_entries
from bluffsolve.games.errors import FileError, short_repr
from bluffsolve.games.text_files import SEPARATORS, bad_row, split_rows
from bluffsolve.games.values import flag, integer, one_of, read_all

MAX_BYTES = 20_000_000
_PARAMETERS = {
    "header": flag,
    "labels": flag,
    "payoffs": integer(1, 2),
    "decimal": one_of("point", "comma"),
    "skip": skipped,
}
_PLAIN = str.maketrans("\u2212\u2013\xa0", "-- ")
_RULE = re.compile(r"```.*|[\s,;|\"]*|[\s|:+=-]*[=-]{3}[\s|:+=-]*")  # a line that holds nothing
_OPENED = re.compile(r'(^|[,;\t])"[^"]*+$')
_BRACKETED = re.compile(r'"[^"]*"|(\([-+0-9./ ]+,[-+0-9./ ]+\))')
_CORNER = re.compile(r"#|.*(\\| vs\.? ).*|(row|name|label|action|strateg(y|ie)|player|payoff)s?")
_BROKEN = re.compile(  # a payoff that cannot be read is a poor label
    r"|[-?]|[+-]?(n/?a|nan|null|inf)|#\S+[!?a]|\([\d.,]+\)|-?[\d.]+([ '\t][-\d.]+)+|-?[\d.]+e\+?\d+"
)


class Row(NamedTuple):
    """A line of the file, with its cells up to the last that is not empty."""

    line: int
    cells: list[str]


def read_matrix(text: str, source: str, /, **params: object) -> EfgGame:
    return _Table(text, source, params).game()


class _Table:
    """One reading of a file. `notes` say what was left out, and what could be read otherwise."""

    def __init__(self, text: str, source: str, params: dict[str, object]) -> None:
        self.source, self.notes = source, list[str]()
        self.said = read_all("parameter", params, _PARAMETERS)
        check_entries(text.count("\n") // 3)
        self.lines = dict(enumerate(text.translate(_PLAIN).splitlines(), 1))
        for number in reversed([*self.lines][:-1] if '"' in text else []):
            line, after = self.lines[number], self.lines[number + 1]
            if _OPENED.search(line) and line.count('"') % 2 and after.count('"') % 2:
                self.lines[number], self.lines[number + 1] = f"{line} {after}", ""  # a wrapped cell
        self.skip: set[str] | None = self.said.get("skip")
        kept = {n: line for n, line in self.lines.items() if not _RULE.fullmatch(line[:1000])}
        for number in [n for n in kept if str(n) in (self.skip or ())]:
            del kept[number]
            self.leave_out(number)
        if self.skip:
            self.skip = self.skip - {*map(str, self.lines)}
        sample = [line for line in kept.values() if not line.startswith("# ")][-20:]
        present = [mark for mark in SEPARATORS if any(mark in line for line in sample)]
        self.separator = max([*present, " "], key=lambda mark: self.score(sample, mark))
        self.rows, count = list[Row](), 0
        for number, line in kept.items():
            if cells := self.split(line, self.separator, number):
                self.rows.append(Row(number, cells))
                count += len(cells)
                check_entries(count // 3)  # two matrices, with room for labels

    def split(self, line: str, separator: str, number: int = 1) -> list[str]:
        if separator in ", ":
            line = _BRACKETED.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], line)
        if separator == " ":
            line = line.replace("\t", " ")
        _, cells = next(split_rows(self.source, [line.strip(" ")], separator, number), (0, []))
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def score(self, lines: Sequence[str], separator: str) -> int:
        """Count the lines that a separator cuts into payoffs, with or without a label."""
        rows = ([*filter(None, self.split(line[:1000], separator))][1:20] for line in lines)
        return sum(bool(cells) and all(map(is_payoff, cells)) for cells in rows)

    def fault(self, row: Row, problem: str) -> FileError:
        return bad_row(self.source, row.line, problem)

    def leave_out(self, line: int) -> None:
        self.notes.append(f"Line {line} is left out: {short_repr(self.lines[line].strip())}.")

    def game(self) -> EfgGame:
        rows, count = self.without_size(self.without_comments())
        tables = [self.table(block) for block in self.matrices(rows, count)]
        (body, labels, header), *second = tables
        for other, its_labels, its_header in second:
            same_size = [len(row.cells) for row in other] == [len(row.cells) for row in body]
            if not (same_size and its_labels in (labels, []) and its_header in (header, [])):
                problem = "The second matrix differs from the first in its size or its labels."
                raise self.fault(other[0], f"{problem} Give both the same rows and columns.")
        check_entries(len(body) * len(body[0].cells))
        every = [row for table in tables for row in table[0]]
        cells = dict.fromkeys(cell for row in every for cell in row.cells)

        def ask(cell: str, problem: str) -> FileError:
            row = next(row for row in every if cell in row.cells)
            return self.fault(row, f"{short_repr(cell) if cell else 'An empty cell'} {problem}")

        values: dict[str, object] = {}
        if second or self.said.get("payoffs") == 1:
            paired = False
        elif "payoffs" in self.said or "decimal" in self.said:
            paired = "payoffs" in self.said
        else:
            paired = are_pairs(cells, ask)
        if paired:
            values |= {cell: pair(cell) for cell in cells}
            if wrong := [cell for cell in cells if not values[cell]]:
                raise ask(wrong[0], "is not a pair of payoffs. Write one as (4, 0).")
        else:
            values |= numbers(cells, self.said.get("decimal"), self.separator, ask, self.notes)
        payoffs = np.array([[values[cell] for cell in row.cells] for row in every], float)
        if second:
            self.notes.append("The first matrix pays seat 0, and the second pays seat 1.")
            payoffs = np.stack(np.split(payoffs, 2), axis=-1)
        return matrix_game(payoffs, labels, header, self.skip, self.notes)

    def is_text(self, row: Row) -> bool:
        """Say whether a line is a title or a header of words."""
        if self.separator == " " and not any(map(is_payoff, row.cells[:2])):
            return not all(map(is_payoff, row.cells[-2:]))
        return not any(map(is_payoff, row.cells))

    def without_comments(self) -> list[Row]:
        """Drop the lines that start with #, but for those that fit the table as a labelled row."""
        marked = {row.line for row in self.rows if self.lines[row.line].lstrip().startswith("#")}
        plain = [row for row in self.rows if row.line not in marked and not self.is_text(row)]
        kept = []
        for row in self.rows:
            first, *rest = row.cells
            if row.line in marked and not (first == "#" and rest and self.separator != " "):
                fits = not self.is_text(row) and is_payoff(row.cells[-1])
                if plain:
                    labelled = not is_payoff(plain[-1].cells[0]) or not self.rows[0].cells[0]
                    labelled = self.said.get("labels", labelled)
                    fits = fits and labelled and len(row.cells) == len(plain[-1].cells)
                if not fits or (first == "#" and not plain):
                    self.leave_out(row.line)
                    continue
                if self.skip is None and not first[1:2].isdigit():
                    raise self.fault(
                        row,
                        "It may be a comment, or a row whose label starts with #. "
                        f"Give -p skip={row.line} to leave it out, or -p skip=none to keep it.",
                    )
            kept.append(row)
        if all(map(self.is_text, kept)):
            raise FileError(
                f"{self.source} has no payoffs. Give a row of them on each line, written as 2, "
                "-0.5 or 1/3, with no units."
            )
        while self.is_text(kept[-1]) and kept[-1].line > kept[-2].line + 1:  # a footnote
            if self.separator != " " and len(kept[-1].cells) > 1:
                break
            self.leave_out(kept.pop().line)
        return kept

    def without_size(self, rows: list[Row]) -> tuple[list[Row], int | None]:
        """Drop a line that gives the numbers of rows and columns. Return how many matrices fit."""
        first, *body = (row for row in rows if not self.is_text(row))
        if len(first.cells) != 2 or not body or not all(map(_is_count, first.cells)):
            return rows, None
        height, width = map(int, first.cells)
        if height < 2 or len(body) not in (height, 2 * height) or len(body[0].cells) != width:
            return rows, None
        if width == 2 and not (body[0].line > first.line + 1 and body[1].line == body[0].line + 1):
            if self.skip is not None:
                return rows, None
            raise self.fault(
                first,
                "It may give the size of the matrix, or be a row of payoffs. "
                f"Give -p skip={first.line} for a size, or -p skip=none for payoffs.",
            )
        self.notes.append(f"Line {first.line} is read as the size: {height} by {width}.")
        return [row for row in rows if row is not first], len(body) // height

    def matrices(self, rows: list[Row], count: int | None) -> list[list[Row]]:
        """Split the rows in two if they hold a matrix for each player."""
        places = [at for at, row in enumerate(rows) if not self.is_text(row)]
        half, odd = divmod(len(places), 2)
        said, last = self.said.get("payoffs"), rows[places[-1]].cells[-1]
        if odd or said == 1 or count == 1 or (pair(last) and (said or not count)):
            return [rows]
        cut = places[half - 1] + 1
        gaps = [b for a, b in pairwise(places) if rows[b].line > rows[a].line + 1]
        parted = half > 1 and gaps == [places[half]]
        firsts = [rows[at].cells[0] for at in places]
        named = firsts[:half] == firsts[half:] and half > 1 and not is_payoff(firsts[-1])
        if said or count or (parted and named):
            return [rows[:cut], rows[cut:]]
        if parted or (named and len({*firsts}) > 1):
            raise self.fault(
                rows[cut],
                "A second matrix may start here, with the column player's payoffs, or one zero-sum "
                "matrix may go on. Give -p payoffs=2 for two, or -p payoffs=1 for one.",
            )
        return [rows]

    def table(self, rows: list[Row]) -> tuple[list[Row], list[str], list[str]]:
        """Return one matrix's payoffs, its rows' labels and its columns' labels."""
        above = [*takewhile(self.is_text, rows)]
        body = rows[len(above) :]
        indent = min(len([*takewhile(not_, row.cells)]) for row in body)
        above, body = ([_unindented(row, indent) for row in part] for part in (above, body))
        ends = (self.lines[row.line].rstrip(" ").endswith(self.separator) for row in body)
        if self.separator != "|" and (indent or all(ends)):
            self.notes.append("An empty column at the edge of the table is left out.")
        if self.separator == " " and not is_payoff(body[-1].cells[0]):
            body = [*map(_with_label_joined, body)]
        header = self.header(above, body)
        width = len(body[0].cells)
        for row in body:
            if len(row.cells) != width or self.is_text(row):
                problem = f"It has {len(row.cells)} cells, and line {body[0].line} has {width}."
                if len(row.cells) == width:
                    problem = "It has no payoffs."
                fix = "Give each row a payoff for each column, or leave a line out with -p skip=N."
                raise self.fault(row, f"{problem} {fix}")
        if labelled := self.has_labels(header, body):
            width -= 1
        if header and len(header.cells) not in (width, len(body[0].cells)):
            problem = f"It has {len(body[0].cells)} cells, and the header {len(header.cells)}."
            raise self.fault(body[0], f"{problem} Check both, or give -p skip={header.line}.")
        if not width:
            raise self.fault(body[0], "It has a label and no payoffs. Add them.")
        names = header.cells[-width:] if header else []
        twice = names[: width // 2] == names[width // 2 :] or names[::2] == names[1::2]
        if header and twice and self.said.get("payoffs") != 1:
            raise self.fault(
                header,
                "Each label comes twice, so the columns may be one matrix or two side by side. "
                "Give -p payoffs=1 for one, or move seat 1's matrix below seat 0's.",
            )
        labels = [row.cells[0] for row in body] if labelled else []
        payoffs = [Row(row.line, row.cells[-width:]) for row in body]
        return payoffs, labels, names

    def header(self, above: list[Row], body: list[Row]) -> Row | None:
        """Take the header from the lines of text, or off the body. Other text is left out."""
        said, header, width = self.said.get("header"), None, len(body[-1].cells)
        if above and said is not False and self.heads(above[-1], body):
            header = above.pop()
            if said is None and all(map(_is_broken, header.cells[1:] or header.cells)):
                raise self.either(header, "header")
        elif body[1:] and (self.has_numeric_header(body) if said is None else said):
            header = body.pop(0)
        for row, after in pairwise([*above, header or body[0]]):
            if self.separator != " " and 1 < width == len(row.cells) and all(row.cells[1:]):
                raise self.fault(
                    after if self.is_text(after) else row,
                    "It may be a heading, or a row that lacks its payoffs. "
                    "Add them, or leave the line out with -p skip=N.",
                )
            self.leave_out(row.line)
        return header

    def heads(self, row: Row, body: list[Row]) -> bool:
        """Tell a header of words from a title."""
        count, width = len(row.cells), len(body[-1].cells)
        if not row.cells[0] or count == width or (count > width and self.separator != " "):
            return True
        if count != width - 1:
            return False
        if "labels" in self.said or not is_payoff(body[-1].cells[0]):
            return bool(self.said.get("labels", True))
        # R and pandas write no cell above the labels of the rows.
        like_header = self.separator != " " or self.lines[row.line].startswith(('"', " "))
        numbered = _counts([row.cells[0] for row in body])
        if count == 1:
            return numbered and self.lines[row.line].startswith('"')
        if like_header != numbered:
            raise self.fault(
                row,
                "It may be a title, or a header with no cell above a column of labels. "
                f"Give -p skip={row.line} for a title, or -p labels=true for a header.",
            )
        return numbered

    def has_numeric_header(self, body: list[Row]) -> bool:
        (corner, *rest), width = body[0].cells, len(body[-1].cells)
        firsts = [row.cells[0] for row in body[1:]]
        if not corner:
            if all(map(is_payoff, rest + firsts)) and not (_ordered(rest) and _ordered(firsts)):
                raise self.either(body[0], "header")
            return True
        if len(rest) == width - 2:
            return _counts(body[0].cells) and (_counts(firsts) or not is_payoff(firsts[0]))
        named = not is_payoff(corner)
        if named and corner.rstrip(digits) == firsts[0].rstrip(digits):  # as r1 is above r2
            return False
        if named and all(map(is_payoff, firsts)) and self.said.get("labels"):
            return True
        cells, sure = rest if named else body[0].cells, _CORNER.fullmatch(corner.lower())
        if named and "/" in corner and not any("/" in label for label in firsts):
            sure = re.search("[a-z]", corner.lower())
        both = rest == firsts and _counts(rest) and "labels" not in self.said
        if sure or both or self.may_be_labels(cells, len(firsts), named, "header"):
            raise self.either(body[0], "header")
        return False

    def has_labels(self, header: Row | None, body: list[Row]) -> bool:
        if "labels" in self.said:
            return bool(self.said["labels"])
        firsts, width = [row.cells[0] for row in body], len(body[0].cells)
        if header and (not header.cells[0] or len(header.cells) == width - 1):
            return True
        if not any(map(is_payoff, firsts)):
            if all(map(_is_broken, firsts)):
                raise self.either(body[0], "labels")
            if firsts[1:] and len({*firsts}) == 1:
                fix = "Put quotes round labels that hold spaces, or give -p labels=true."
                raise self.fault(body[0], f"Every row has the label {short_repr(firsts[0])}. {fix}")
            if not any(character.isalpha() for character in "".join(firsts)):
                self.notes.append("The first column is read as labels, not as payoffs.")
            return True
        if width in (3, 4):
            keys = {tuple(row.cells[:2]) for row in body}
            sizes = [len({*column}) for column in zip(*keys, strict=True)]
            if min(sizes) > 1 and sizes[0] * sizes[1] == len(keys) == len(body):
                raise self.fault(
                    body[0],
                    "Each line may be one outcome, by its row and column, or a row of payoffs. "
                    "Lay outcomes out as a matrix, or give -p labels=false for payoffs.",
                )
        corner = header.cells[0].lower() if header else ""
        sure = header and (_CORNER.fullmatch(corner) or is_payoff(header.cells[-1]))
        if width > 1 and (
            (sure and not is_payoff(corner))
            or self.may_be_labels(firsts, width - 1, bool(header), "labels")
        ):
            raise self.either(body[0], "labels")
        return False

    def may_be_labels(self, cells: list[str], others: int, named: bool, parameter: str) -> bool:
        """Say whether numbers look too much like labels. If they only might be, note that."""
        if _counts(cells, named) and (len(cells) == others or len(cells) > 3):
            return True
        if _counts(cells) and (named or len(cells) > 2):
            kind = "row" if parameter == "header" else "column"
            self.notes.append(
                f"The first {kind} is read as payoffs. For labels, give -p {parameter}=true."
            )
        return False

    def either(self, row: Row, parameter: str) -> FileError:
        subject = "It" if parameter == "header" else "The first column"
        return self.fault(
            row,
            f"{subject} may hold labels or payoffs. "
            f"Give -p {parameter}=true for labels, or -p {parameter}=false for payoffs.",
        )


def _unindented(row: Row, indent: int) -> Row:
    return row if any(row.cells[:indent]) else Row(row.line, row.cells[indent:])


def _with_label_joined(row: Row) -> Row:
    words = len([*takewhile(lambda cell: not is_payoff(cell), row.cells[:-1])])
    return Row(row.line, [" ".join(row.cells[:words]), *row.cells[words:]]) if words else row


def _is_broken(cell: str) -> bool:
    return bool(_BROKEN.fullmatch(cell[:100].lower()))


def _is_count(cell: str) -> bool:
    return cell.isascii() and cell.isdigit() and len(cell) < 10


def _counts(cells: Sequence[str], by_any_step: bool = False) -> bool:
    """Say whether cells count up from 0 or 1, or else in equal steps such as 10, 20."""
    if len(cells) < 2 or not all(map(_is_count, cells)):
        return False
    first, steps = int(cells[0]), {int(b) - int(a) for a, b in pairwise(cells)}
    if len(steps) > 1 or (step := steps.pop()) < 1:
        return False
    return (step == 1 and first < 2) or (by_any_step and (len(cells) > 2 or first == step))


def _ordered(cells: Sequence[str]) -> bool:
    """Say whether cells could name actions: none is repeated, and whole numbers are sorted."""
    values = [int(cell) for cell in cells if _is_count(cell.removeprefix("-"))]
    return len({*cells}) == len(cells) and sorted(values) in (values, values[::-1])
