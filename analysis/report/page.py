"""Puts a report together: as figures, or as one HTML file that needs nothing else."""

import os
from dataclasses import replace
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from bluffsolve.analysis.family import Panel
from bluffsolve.analysis.io.archive import check_writable, write_text
from bluffsolve.analysis.report import plots
from bluffsolve.analysis.report.lines import Lines
from bluffsolve.analysis.report.panels import panels_of
from bluffsolve.analysis.report.verdict import verdicts
from bluffsolve.analysis.request import Request
from bluffsolve.analysis.solution import Solution, check_solution, facts_of
from bluffsolve.analysis.solving.adviser import Adviser
from bluffsolve.games.errors import ParameterError
from bluffsolve.games.values import as_path

DEFAULT_SECONDS = 10.0
_MAP_SHARE, _MOVE_SHARE = 1 / 20, 1 / 200  # of that time, for one answer that needs a search
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def figures(
    solution: Solution,
    *,
    max_seconds: float = DEFAULT_SECONDS,
    max_iterations: int | None = None,
    seed: int = 0,
) -> dict[str, Figure]:
    """Return a report's plots: `strategy_N` and `costs_N` from 0, `convergence` and `bounds`."""
    request = Request.either(max_seconds, max_iterations, seed)
    return _figures(solution, panels_of(_adviser(solution, request, _MAP_SHARE), request.seed))


def _adviser(solution: Solution, request: Request, share: float) -> Adviser:
    if not request.max_iterations:
        request = replace(request, max_seconds=share * request.time_limit(DEFAULT_SECONDS))
    return Adviser(check_solution(solution), request)


def _figures(solution: Solution, panels: list[Panel]) -> dict[str, Figure]:
    found = {f"strategy_{n}": plots.strategy_map(panel) for n, panel in enumerate(panels)}
    found |= {f"costs_{n}": plots.cost_map(panel) for n, panel in enumerate(panels)}
    return found | {"convergence": plots.convergence(solution), "bounds": plots.bounds(solution)}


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
    max_iterations: int | None = None,
    seed: int = 0,
) -> None:
    """Write a page. Its maps and its games to click through may each search for `max_seconds`.

    `max_iterations` replaces that: it limits each answer's search, and the games to click through.
    """
    check_page(target := as_path(path))
    request = Request.either(max_seconds, max_iterations, seed)
    panels = panels_of(_adviser(solution, request, _MAP_SHARE), request.seed)
    budget = request.budget()
    budget.max_seconds = request.time_limit(DEFAULT_SECONDS)
    with budget.running(), budget.interruptible():
        lines = Lines(_adviser(solution, request, _MOVE_SHARE), request.seed, budget)
    page = _TEMPLATES.get_template("page.html").render(
        game=solution.game,
        described=repr(solution.game),
        for_the_win=solution.family.is_for_the_win(solution.game),
        unit=solution.family.unit(solution.game),
        verdicts=verdicts(solution, panels),
        maps=len(panels),
        svg={name: plots.svg_of(figure) for name, figure in _figures(solution, panels).items()},
        facts=facts_of(solution),
        lines=lines.to_dict(),
    )
    write_text(target, [page])
