"""Draws an exploiter's gain against the training of the shipped strategies."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

PLOT = Path(__file__).parents[1] / "docs/plots/training.svg"
POINTS = Path(__file__).with_name("training_curves.json")  # so that one game can be rebuilt alone


class Point(NamedTuple):
    """What an exploiter gains from one stage of a training, as a mean over the seats."""

    games: int
    gain: float
    margin: float


def point_of(games: int, by_seat: Sequence[float], margin: float) -> Point:
    seats = len(by_seat)
    return Point(games, round(sum(by_seat) / seats, 3), round(margin / seats**0.5, 3))


def draw(name: str, by_budget: Mapping[int, Sequence[Point]]) -> None:
    """Draw new curves for one game, by the exploiter's games, beside the other game's last ones."""
    curves = json.loads(POINTS.read_text()) | {name: by_budget}
    POINTS.write_text(json.dumps(curves) + "\n")
    axes = (figure := Figure(figsize=(6.4, 3.6), layout="constrained")).subplots()
    for colour, (game, budgets) in enumerate(curves.items()):
        for style, (games, points) in zip(("o:", "s-"), budgets.items(), strict=True):
            label = f"{game.title()}, an exploiter of {int(games):,} games"
            axes.errorbar(*zip(*points, strict=True), fmt=style, color=f"C{colour}", label=label)
    axes.set(xscale="log", xlabel="games of training", ylabel="mean gain of a seat", ylim=0)
    axes.legend(fontsize="small")
    figure.savefig(PLOT, metadata={"Date": None})
