"""A learned policy of a game that fits a tree, where an exact best response can measure it."""

from typing import Any

from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.learning.storage import dump_agent
from bluffsolve.analysis.request import SELFPLAY
from bluffsolve.analysis.tree.policy import TreePolicy
from bluffsolve.solver.extensive.best_response import certify
from bluffsolve.solver.extensive.engine import Answer
from bluffsolve.solver.extensive.off_path import trembling
from bluffsolve.solver.extensive.refinement import reply_after_own_deviations
from bluffsolve.solver.extensive.tree import Tree
from bluffsolve.solver.learning.tabulation import Tabulation
from bluffsolve.solver.learning.training import Agent


class CertifiedPolicy(TreePolicy):
    """Answers from the network's table. It keeps the network, so that the training can go on."""

    def __init__(self, tree: Tree, answer: Answer, agent: Agent) -> None:
        super().__init__(tree, reply_after_own_deviations(tree.form, answer))
        self._agent = agent

    def agent(self) -> Agent:
        return self._agent

    def dump(self) -> tuple[dict[str, Any], Arrays]:
        details, arrays = dump_agent(self._agent)
        table, by_sequence = super().dump()
        return table | details, by_sequence | arrays


def answer_of(tabulation: Tabulation, agent: Agent) -> Answer:
    form, profile = tabulation.tree.form, tabulation.profile(agent.actor)
    certificate, expected = certify(form, profile), trembling(form, profile)
    return Answer(profile=profile, expected=expected, certificate=certificate, method=SELFPLAY)
