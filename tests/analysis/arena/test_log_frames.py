"""A pandas frame as a log."""

import io

import pandas as pd
import pytest

import bluffsolve as bs
from bluffsolve.analysis.arena.logs import Move, read_log

LOG = "Seat,History,Action,Notes\n0,card:1,2,\n,card:1,2,no seat\n1,,6,\n1,,6,\n"


def test_a_frame_reads_as_its_file_does(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    moves = {
        Move("", 0, "card:1", "2"): 1,
        Move("", None, "card:1", "2"): 1,
        Move("", 1, "", "6"): 2,
    }
    frame = pd.read_csv(io.StringIO(LOG))
    for log in (
        tmp_path / "log.csv",
        frame,
        frame.convert_dtypes(),
        frame.astype({"Action": float}),
    ):
        assert {move: times for move, (times, _) in read_log(log).items()} == moves


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (
            pd.DataFrame({"history": "a", "action": [1, None]}, ["x", "y"]),
            "row y: It has no action",
        ),
        (pd.DataFrame({"action": [1]}), "row 0: It has no history"),
        (pd.DataFrame({"history": [], "action": []}), "The frame has no moves"),
        ([1, 2], "is not a log"),
    ],
)
def test_a_fault_is_named_by_its_row(log, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        read_log(log)
