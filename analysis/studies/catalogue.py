"""The studies of all families, by name."""

from collections.abc import Sequence

from bluffsolve.analysis.families.registry import GAMES, family_of
from bluffsolve.analysis.studies.findings import Study
from bluffsolve.games.errors import ParameterError, unknown
from bluffsolve.games.values import canonical


def all_studies() -> dict[str, Study]:
    return {
        (name := work.__name__.replace("_", "-")): Study(name, question, work)
        for kind in GAMES.values()
        for work, question in family_of(kind).studies().items()
    }


def find_studies(names: Sequence[str]) -> list[Study]:
    typed, known = [canonical(name).replace("_", "-") for name in names], all_studies()
    for name in typed:
        if name not in (*known, "all"):
            raise ParameterError(unknown("study", name, [*known, "all"], listed=len(known) + 1))
    return [known[name] for name in (known if "all" in typed else dict.fromkeys(typed))]
