"""A public tree's strategy as the arrays of a saved file. docs/files.md gives the format."""

from typing import Any

from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.io.checks import checked, other_rules, require
from bluffsolve.analysis.policy import Saved
from bluffsolve.games.values import integer
from bluffsolve.solver.public_tree.best_response import certify
from bluffsolve.solver.public_tree.cfr import AVERAGE, CURRENT
from bluffsolve.solver.public_tree.engine import STAGE, PublicAnswer
from bluffsolve.solver.public_tree.tree import PublicTree
from bluffsolve.solver.runtime.budget import Budget
from bluffsolve.solver.runtime.workers import working

KIND, LAYOUT = "public", 1


def dump_answer(tree: PublicTree, answer: PublicAnswer) -> tuple[dict[str, Any], Arrays]:
    details = {"kind": KIND, "layout": LAYOUT, "iterations": answer.iterations}
    return details, {"profile": answer.profile, "memory": answer.memory}


def load_answer(tree: PublicTree, saved: Saved, budget: Budget) -> PublicAnswer:
    """The caller holds the new certificate against the stated one, which shows any other order."""
    require(saved.details["layout"] == LAYOUT)
    if saved.arrays["profile"].shape != (tree.sequences,):
        raise other_rules(tree.source.game, "the size of its public tree")
    profile = checked(saved.arrays["profile"], (tree.sequences,))
    memory = checked(saved.arrays["memory"], (3, tree.sequences), signed=True)
    require(profile.dtype.kind == memory.dtype.kind == "f")
    require(all(memory[row].min(initial=0) >= 0 for row in (CURRENT, AVERAGE)))
    iterations = integer(0, 10**9)(saved.details["iterations"])
    with working(budget, STAGE) as workers:
        found = certify(tree, profile, workers.map)
    return PublicAnswer(profile=profile, certificate=found, memory=memory, iterations=iterations)
