"""Strategy files, rounding, frames, graphs and HTML."""

import csv
import json
import math
import re
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import networkx as nx
import pytest
from support.paths import ROOT
from support.toys import Toy, bidding_war, evenly, histories, move, pay

import bluffsolve as bs
from bluffsolve.analysis.export import exporting
from bluffsolve.analysis.families.bidding_war import match_policy

NASTY = '=<b>"x",\x01'


@pytest.fixture(scope="module")
def battle():
    return bs.solve(bidding_war(battles=1, deck=[1, 2, 3, 4, 5] * 2), tol=0.02)


@pytest.fixture(scope="module")
def nasty():
    return bs.solve(Toy(move(0, NASTY, **{NASTY: pay(1, -1), "b": pay(0, 0)})))


def test_both_files_hold_the_strategy(run, leduc):
    solution = bs.solve(leduc, tol=0.01)
    solution.save("leduc.bluff")
    assert [run(f"export leduc.bluff --out leduc.{kind}")[0] for kind in ("json", "csv")] == [0, 0]
    found, tables = json.loads(Path("leduc.json").read_text()), [{}, {}]
    with Path("leduc.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            tables[int(row["seat"])].setdefault(row["history"], {})[row["action"]] = float(
                row["probability"]
            )
    assert (found["strategy"], found["keys"], found["quality"]) == (tables, "history", "bounded")
    assert bs.nash_conv(leduc, tables) == pytest.approx(solution.nash_conv)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_bot_earns_the_value(battle, tmp_path):
    bs.export(battle, tmp_path / "battle.json")
    line = ["node", ROOT / "examples/battle_bot.mjs", tmp_path / "battle.json", "300000"]
    found = json.loads(subprocess.check_output(line))
    assert found["mean"] == pytest.approx(battle.value[0], abs=battle.error + 2 * found["margin"])
    assert abs(battle.value[0]) > 5 * found["margin"]


def test_a_battles_keys_keep_its_guarantee(tmp_path):
    """The documented lookup, at every history of the rules, against the generic best response."""
    game = bidding_war(battles=1, deck=[1, 1, 1, 1, 1, 3, 3], max_bids=3)
    bs.export(solution := bs.solve(game), tmp_path / "battle.json")
    tables, profile = json.loads((tmp_path / "battle.json").read_text())["strategy"], [{}, {}]
    for state, _ in histories(game.new_initial_state()):
        if (seat := state.current_player()) < 0:
            continue
        key = history = state.information_state_string(seat)
        if "war:" in history:
            key = "shown:{}+{} war:{}+{}".format(*sorted(state.battle.cards), *state.hands[seat])
            for place, bid in enumerate(state.bids):
                known = (b for b in range(bid, 3, -1) if f"{key} bid:{b}" in tables[seat])
                key += f" bid:{bid if place % 2 == seat else next(known, bid)}"
        profile[seat][history] = tables[seat].get(key, {state.legal_actions()[0]: 1})
    assert bs.nash_conv(game, profile) == pytest.approx(solution.nash_conv, abs=1e-6)


def test_a_large_export_streams_and_says_its_size(battle, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(exporting, "LARGE_BYTES", 1)
    monkeypatch.setattr(exporting.strategy_files, "_SAMPLE", 100)
    tracemalloc.start()
    bs.export(battle, tmp_path / "battle.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    told = re.search(r"Writing ([\d,]+) decisions", capsys.readouterr().err)[1]
    text = (tmp_path / "battle.json").read_text()
    assert int(told.replace(",", "")) == sum(map(len, json.loads(text)["strategy"]))
    assert peak < len(text) / 2


def test_a_match_is_listed_by_its_standings():
    solution = bs.solve(
        bidding_war(draws="independent", stack=4, max_bids=1, deck=[1, 2, 3]), "induction"
    )
    frame = bs.to_frame(solution)
    listed = frame[frame.history == "left:3 won:2 battles:3 card:2"]
    advice = solution.recommend(card=2, score=[0, 2], seat=1)
    assert dict(zip(listed.action, listed.probability, strict=True)) == pytest.approx(
        {entry.action: entry.probability for entry in advice.actions if entry.probability}
    )
    assert frame.history.str.startswith("war:").any()


def test_a_match_from_a_deck_is_exported_with_each_standing_solved_once(run, monkeypatch):
    solved, solve = [], match_policy._independent
    monkeypatch.setattr(
        match_policy, "_independent", lambda *args: solved.append(args[-1]) or solve(*args)
    )
    game = "bidding_war -p deck=1,1,1,1,2,2,2,2,3,3,3,3 -p stack=5 -p max_bids=1"
    assert run(f"export {game} --max-iterations 3 --out m.json")[0] == 0
    first, second = json.loads(Path("m.json").read_text())["strategy"]
    assert "left:5 won:0 battles:5 card:2" in first
    assert "left:5 won:0 battles:5 card:2 guess:4" in second
    assert len(solved) == len(set(solved)) > 5


def test_rounding_has_a_measured_price(run, kuhn):
    solution = bs.solve(kuhn)
    pure, thirds = bs.simplify(solution, step=1), bs.simplify(solution, step=1 / 3, prune=0.01)
    assert all([*mix.values()] == [1] for table in pure.strategy for mix in table.values())
    assert thirds.exploitability[1] == pytest.approx(0, abs=1e-9)
    assert pure.exploitability[1] == pytest.approx(
        bs.score(solution, pure.strategy, 1).exploitability
    )
    assert pure.nash_conv == pytest.approx(sum(pure.exploitability))
    assert pure.nash_conv > 0.05
    code, out, _ = run("export openspiel:kuhn_poker --out small.json --step 1")
    assert (code, "Exploitability by seat" in out) == (0, True)
    assert json.loads(Path("small.json").read_text())["simplified"]["decisions"] == pure.decisions


def test_a_graph_sums_to_the_value(kuhn, tmp_path):
    solution = bs.solve(kuhn)
    bs.export(solution, tmp_path / "kuhn.graphml")
    graph, whole = nx.read_graphml(tmp_path / "kuhn.graphml"), bs.to_graph(kuhn)
    paid = [
        facts["reach"] * facts["payoff_0"]
        for _, facts in graph.nodes.items()
        if facts["kind"] == "end"
    ]
    assert math.fsum(paid) == pytest.approx(-1 / 18)
    assert (len(graph) < len(whole) == 58, nx.is_arborescence(whole)) == (True, True)
    assert len(bs.to_graph(bidding_war(), depth=1)) == 11


def test_frames(kuhn):
    solution = bs.solve(kuhn)
    assert bs.to_frame(solution).groupby(
        ["seat", "history"]
    ).probability.sum().tolist() == pytest.approx([1] * 12)
    assert bs.to_frame(solution.recommend(history="1b")).label.tolist() == ["Pass", "Bet"]
    assert bs.to_frame(bs.exploit(solution, evenly, 0, [0, 1])).gain.is_monotonic_increasing
    assert bs.to_frame(bs.payoffs(solution, evenly, evenly)).payoff[0] == pytest.approx(1 / 8)
    assert bs.to_frame([solution]).quality.tolist() == ["exact"]


def test_a_users_text_stays_text(nasty, tmp_path):
    for shown in (nasty.recommend(history=NASTY), bs.load_game([[1]]), nasty):
        assert "<table>" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()
    for kind in ("csv", "graphml", "efg", "json"):
        bs.export(nasty, tmp_path / f"x.{kind}")
    assert [*csv.reader((tmp_path / "x.csv").read_text().splitlines())][1][1:3] == [f"'{NASTY}"] * 2
    assert len(nx.read_graphml(tmp_path / "x.graphml")) == 2
    assert bs.solve(bs.load_game(tmp_path / "x.efg")).profile()[0][NASTY[:-1]][NASTY[:-1]] == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export felix --out x.xlsx", "Cannot tell a format"),
        ("export felix --out x.efg", "too large"),
        ("export felix --out x.graphml", "smaller depth"),
        ("export felix --out x.efg --step 0.5", "Leave them out"),
        ("export felix --out x.json --max-iterations 1", "no table to list"),
        ("export openspiel:kuhn_poker --out x.csv --step 0.3", "does not divide 1"),
        ("export x.csv --out x.csv", "being read"),
    ],
)
def test_refusals(run, line, message):
    code, _, err = run(line)
    assert (code, message in err, [*Path().iterdir()]) == (2, True, [])


def test_a_missing_extra_says_what_to_install(monkeypatch, run):
    monkeypatch.setitem(sys.modules, "pandas", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(bs.BluffsolveError, match=r"pip install .*\[pandas\]"):
        bs.to_frame([])
    assert "[dask]" in run("sweep felix --scheduler tcp://127.0.0.1:1")[2]
