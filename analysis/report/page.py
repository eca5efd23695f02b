"""Puts a report together: as figures, or as one HTML file that needs nothing else."""

import json
import os
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from matplotlib.figure import Figure

from bluffsolve.analysis.arena.adviser import Adviser
from bluffsolve.analysis.export.exporting import write_text
from bluffsolve.analysis.io.archive import check_writable
from bluffsolve.analysis.opponents.subgames import check_solution
from bluffsolve.analysis.report import plots
from bluffsolve.analysis.report.lines import Lines
from bluffsolve.analysis.report.panels import Panel, panels_of
from bluffsolve.analysis.report.verdict import is_for_the_win, unit_of, verdicts
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.markup import html_table
from bluffsolve.games.protocol import Game
from bluffsolve.solver.runtime.budget import Budget, Watcher

DEFAULT_SECONDS = 10.0
_MAP_SHARE, _MOVE_SHARE = 1 / 20, 1 / 200  # of that time, for one answer that needs a search
_TITLES = {
    "bidding_war": "Bidding War",
    "dream_poker": "Dream poker",
    "cabernet": "Schrödinger's Cabernet",
    "felix": "Felix, the Cat in the Sack",
}


def figures(
    solution: Solution, *, max_seconds: float = DEFAULT_SECONDS, seed: int = 0
) -> dict[str, Figure]:
    """Return a report's plots: `strategy_N` and `costs_N` from 0, `convergence` and `bounds`."""
    return _figures(solution, panels_of(_adviser(solution, max_seconds, _MAP_SHARE, seed), seed))


def _adviser(solution: Solution, seconds: float, share: float, seed: int) -> Adviser:
    limit = Request.read("auto", None, seconds, seed).max_seconds or DEFAULT_SECONDS
    return Adviser(
        check_solution(solution), Request(max_seconds=limit * share, seed=seed), Watcher()
    )


def _figures(solution: Solution, panels: list[Panel]) -> dict[str, Figure]:
    found = {f"strategy_{n}": plots.strategy_map(panel) for n, panel in enumerate(panels)}
    found |= {f"costs_{n}": plots.cost_map(panel) for n, panel in enumerate(panels)}
    return found | {"convergence": plots.convergence(solution), "bounds": plots.bounds(solution)}


def _about(game: Game) -> str:
    if game.name not in _TITLES:
        return f"A game for {game.players}."
    rules = "The real game." if repr(game) == f"{game.name}()" else f"With these rules: {game!r}."
    return rules + " A win counts 1 point." * is_for_the_win(game)


def check_page(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise ParameterError(
            f"A report is a web page, and {path} is not named as one. End it in .html."
        )


def report(
    solution: Solution,
    path: str | os.PathLike[str],
    *,
    max_seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
) -> None:
    """Write a page. Its maps and its games to click through may each search for `max_seconds`."""
    check_page(target := Path(path).expanduser())
    panels, game = panels_of(_adviser(solution, max_seconds, _MAP_SHARE, seed), seed), solution.game
    budget = Budget(0, float(max_seconds))
    with budget.running(), budget.interruptible():
        lines = Lines(_adviser(solution, max_seconds, _MOVE_SHARE, seed), seed, budget).to_dict()
    drawn = {
        name: f'<figure id="{name}">{plots.svg_of(figure)}</figure>'
        for name, figure in _figures(solution, panels).items()
    }
    answers = verdicts(solution, panels).items()
    facts = {key: value for key, value in solution._facts().items() if value is not None}
    page = Template(files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        title=escape(_TITLES.get(game.name, repr(game))),
        game=escape(_about(game)),
        unit=unit_of(game),
        verdicts="".join(f"<div><h3>{escape(q)}</h3><p>{escape(a)}</p></div>" for q, a in answers),
        strategy="".join(drawn[f"strategy_{n}"] for n in range(len(panels))),
        costs="".join(drawn[f"costs_{n}"] for n in range(len(panels))),
        convergence=drawn["convergence"],
        bounds=drawn["bounds"],
        facts=html_table(("fact", "value"), facts.items()),
        lines=json.dumps(lines, separators=(",", ":")).replace("<", "\\u003c"),
        script=files(__package__).joinpath("page.js").read_text("utf-8"),
    )
    write_text(target, [page])
