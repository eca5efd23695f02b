"""HTML for notebooks and reports. Every cell is escaped."""

from collections.abc import Iterable, Sequence
from html import escape


def html_table(
    headers: Sequence[object], rows: Iterable[Sequence[object]], caption: str = ""
) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    body = "".join(row("td", cells) for cells in rows)
    return f"<table>{title}<thead>{row('th', headers)}</thead><tbody>{body}</tbody></table>"


def html_paragraph(words: str) -> str:
    return f"<p>{escape(words)}</p>"
