"""A training as the arrays of a saved file. docs/files.md gives the format."""

import itertools
from typing import Any

import numpy as np

from bluffsolve.analysis.io.archive import Arrays
from bluffsolve.analysis.io.checks import checked, other_rules, require
from bluffsolve.analysis.policy import Saved
from bluffsolve.games.values import integer, number
from bluffsolve.solver.learning.network import Network, as_numpy
from bluffsolve.solver.learning.simulator import Simulator
from bluffsolve.solver.learning.sparse import WIDTH
from bluffsolve.solver.learning.training import Agent, Training, agent_of

KIND = "networks"
_COUNTS = ("seed", "iterations", "games", "decisions", "head_start")


def dump_agent(agent: Agent) -> tuple[dict[str, Any], Arrays]:
    simulator, _, training, peers = agent
    assert training
    facts = {name: getattr(training, name) for name in (*_COUNTS, "scale", "length")}
    facts |= {"anchored": True} if training.is_anchored else {}
    networks = {"policy": training.policy, "critic": training.critic}
    networks |= {f"peer{number}": peer for number, peer in enumerate(peers)}
    arrays = {
        f"{name}_{depth}": np.vstack(layer).astype(np.float16)
        for name, network in networks.items()
        for depth, layer in enumerate(network)
    }
    details = {"training": facts, "peers": len(peers), "simulator": simulator.details()}
    return details | {"kind": KIND}, arrays


def load_agent(simulator: Simulator, saved: Saved) -> Agent:
    facts, positive = saved.details["training"], number("above 0", lambda x: x > 0)
    if saved.details["simulator"] != simulator.details():
        raise other_rules(simulator.game, "the features of its networks")

    def network(name: str, inputs: int, outputs: int) -> Network:
        layers = []
        for depth in itertools.takewhile(
            lambda n: f"{name}_{n}" in saved.arrays, itertools.count()
        ):
            stored = saved.arrays[f"{name}_{depth}"].astype(np.float32)
            if not depth and len(stored) != inputs + 1:
                raise other_rules(simulator.game, "the inputs of its networks")
            layer = checked(stored, (inputs + 1, inputs := stored.shape[1]), signed=True)
            layers.append((layer[:-1], layer[-1]))
        require(len(layers) > 1 and inputs == outputs)
        require(all(len(biases) == WIDTH for _, biases in layers[:-1]))
        return as_numpy(layers)

    training = Training(
        policy=network("policy", simulator.inputs, simulator.options),
        critic=network("critic", simulator.critic_inputs, simulator.players),
        **{name: integer(0, 10**30)(facts[name]) for name in _COUNTS},
        scale=positive(facts["scale"]),
        length=positive(facts["length"]),
        is_anchored=facts.get("anchored") is True,
    )
    count = integer(0, len(saved.arrays))(saved.details["peers"])
    peers = [network(f"peer{n}", simulator.inputs, simulator.options) for n in range(count)]
    return agent_of(simulator, training, peers)
