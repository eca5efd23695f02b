"""Matches, logs, reviews and the terminal table."""

import csv
import json
import random

import pytest
from support.toys import evenly

import bluffsolve as bs
from bluffsolve.analysis.arena.logs import Move, Row, read_log, write_log

KUHN = "openspiel:kuhn_poker"
BATTLE = "bidding_war -p deck=1,1,2,2,3,3 -p battles=1 -p max_bids=2"
CLEAN = "seat,history,action\n0,card:1,2\n0,card:1,2\n1,card:3 guess:4,6\n"
MOVES = {Move("", 0, "card:1", "2"): 2, Move("", 1, "card:3 guess:4", "6"): 1}


def counts(path):
    return {move: times for move, (times, _) in read_log(path).items()}


def test_a_match_finds_the_value_that_the_tree_gives(run, kuhn):
    solution = bs.solve(kuhn)
    exact = bs.payoffs(solution, solution, evenly)[0] + bs.payoffs(solution, evenly, solution)[1]
    ours, theirs = json.loads(run(f"match {KUHN} equilibrium random --deals 3000 --json")[1])[
        "bots"
    ]
    assert abs(ours["payoff"] - exact / 2) < ours["error"] < 0.05 < exact / 2
    assert theirs["payoff"] == pytest.approx(-ours["payoff"])


def test_paired_deals_cancel_the_luck_of_the_cards(run, tmp_path):
    (tmp_path / "bot.py").write_text(
        "class Bets:\n"
        "    def __init__(self, game): pass\n"
        "    def act(self, seat, history, actions, rng): return actions[-1]\n"
        "class Wrong(Bets):\n"
        "    def act(self, *_): return 'fold'\n"
    )
    bots = json.loads(run(f"match {KUHN} bot.py:Bets bot.py:Bets --json")[1])["bots"]
    assert [bot["payoff"] for bot in bots] == [0, 0]
    assert "must return one of the actions" in run(f"match {KUHN} bot.py:Wrong")[2]
    assert "no class 'Nope'" in run(f"match {KUHN} bot.py:Nope")[2]
    assert "Did you mean 'honest'" in run(f"match {KUHN} honset")[2]


def test_a_match_of_three_deals_says_that_it_knows_too_little(run):
    line = "match dream_poker -p rounds=1 random random --deals 3"
    assert min(bot["error"] for bot in json.loads(run(f"{line} --json")[1])["bots"]) > 1
    assert "too few to tell" in run(line)[1]


def test_the_honest_bot_never_bluffs(run, tmp_path):
    run(f"solve {BATTLE} --out battle.bluff")
    run("match battle.bluff honest random --log log.csv")
    solution, bluffs = bs.load_solution("battle.bluff"), {"honest": 0, "random": 0}
    for move in read_log(tmp_path / "log.csv"):
        entries = {str(e.action): e for e in solution.recommend(history=move.history).actions}
        bluffs[move.player] += (
            entries[move.action].bluff and not all(e.bluff for e in entries.values())
        ) or 0
    assert bluffs["honest"] == 0 < bluffs["random"]


@pytest.mark.parametrize(
    ("game", "log"),
    [
        (BATTLE, "log.csv"),
        ("dream_poker -p rounds=2 -p vetoes=0 -p players=3", "log.jsonl"),
        ("cabernet -p preset=tiny", "log.csv"),
        ("felix -p preset=tiny", "log.csv"),
    ],
)
def test_a_review_of_a_match_finds_the_random_bots_mistakes(run, game, log):
    assert (
        run(f"match {game} equilibrium random --deals 8 --max-iterations 2000 --log {log}")[0] == 0
    )
    good, bad = (
        json.loads(run(f"review {game} {log} --player {name} --json")[1])
        for name in ("equilibrium", "Random")
    )
    losses = [entry["ev_loss"] * entry["times"] for entry in bad["decisions"]]
    assert losses == sorted(losses, reverse=True)
    assert good["ev_loss"] / good["moves"] < bad["ev_loss"] / bad["moves"]
    assert "exists" in run(f"match {game} random --log {log}")[2]


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("openspiel:kuhn_poker", "The advice is exact."),
        ("openspiel:kuhn_poker(players=3) --max-iterations 3", "bounded, with a NashConv of up to"),
        ("felix -p players=3 --max-iterations 1", "the true one may be larger."),
    ],
)
def test_a_review_promises_no_more_than_its_advice(run, game, words):
    assert run(f"match {game} random --deals 2 --log log.csv")[0] == 0
    assert words in " ".join(run(f"review {game} log.csv")[1].split())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Partie à trois;;\n\n" + CLEAN.replace(",", ";").replace("2\n", "2\n;;\n")).encode(
            "cp1252"
        ),
        ("sep=,\n" + CLEAN.title().replace("Card", "card").replace("Guess", "guess")).encode(),
        b'Action , History ,Notes,Seat\r2, card:1,"a, b",0.0\r2,"card:1",,0\r6,card:3 guess:4,,1,,',
        (CLEAN[:31] + CLEAN[:20] + CLEAN[31:]).encode(),
        b'\n{"seat": 0, "history": "card:1", "action": 2}\n\n{"Seat": 0, "History": "card:1", '
        b'"Action": "2"}\r\n{"seat": 1, "history": "card:3 guess:4", "action": 6, "game": 1}',
    ],
)
def test_a_log_as_people_save_it(tmp_path, content):
    (tmp_path / "log").write_bytes(content)
    assert counts(tmp_path / "log") == MOVES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\n0,card:1,2,7\n", "line 6: It has 4 cells"),
        (CLEAN + "0,card:1\n", "line 5: It has 2 cells"),
        (CLEAN + "0,card:1,\n", "line 5: It has no action"),
        (CLEAN + "x,card:1,2\n", "line 5: seat must be"),
        (CLEAN + '0,"card:1,2\n0,card:1,2\n', "line 5: It is not valid CSV"),
        ("Title\n" + CLEAN + "0,card:9,2\n", "line 6: The deck has no card 9"),
        (CLEAN + "1,card:3 guess:4,5\n", "line 5: '5' is not legal here. Choose from: 2, 6"),
        ('{"history": "card:1", "action": 2}\n{"history": "card:1"', "line 2: It is not a JSON"),
        ("card,guess\n7,13\n", "no header"),
        ("history,action\n", "no moves"),
    ],
)
def test_a_bad_row_is_named_by_line(run, tmp_path, content, message):
    (tmp_path / "log.csv").write_text(content)
    code, _, err = run(f"review {BATTLE} log.csv")
    assert (code, message in err) == (2, True), err


@pytest.mark.parametrize("name", ["log.csv", "log.jsonl"])
def test_text_stays_text_in_a_log(tmp_path, name):
    write_log(tmp_path / name, [Row(1, 0, "=1+1", '\'a,"b"\nc', -8)])
    assert counts(tmp_path / name) == {Move("=1+1", 0, '\'a,"b"\nc', "-8"): 1}
    if name.endswith("csv"):
        with (tmp_path / name).open(newline="") as file:
            assert list(csv.reader(file))[1][2:] == ["'=1+1", "''a,\"b\"\nc", "-8"]


@pytest.mark.parametrize(
    ("game", "shown"),
    [
        (BATTLE, "face-down"),
        ("dream_poker -p rounds=2", "On the table:"),
        ("cabernet -p preset=tiny", "cellar"),
        ("felix -p preset=tiny", "big_dog"),
    ],
)
def test_a_person_plays_with_a_hint_and_a_review(run, monkeypatch, game, shown):
    first, rng = ["nonsense", "HINT"], random.Random(0)

    def person(prompt):
        options = prompt.partition("(")[2].partition("; hint")[0].split(", ")
        return first.pop(0) if first else rng.choice(options).split()[0].upper()

    monkeypatch.setattr("builtins.input", person)
    code, out, _ = run(f"play {game} --seat 1 --seed 3 --log mine.csv")
    assert code == 0
    assert all(words in out for words in (shown, "is not legal", "EV loss", "is over", "in all"))
    assert run(f"review {game} mine.csv --player you")[1].split("\n")[0] in out


def test_leaving_the_table_keeps_the_log(run, monkeypatch, tmp_path):
    monkeypatch.setattr("builtins.input", lambda _: "quit")
    assert "You left" in run(f"play {BATTLE} random --seat 1 --log left.csv")[1]
    assert [move.player for move in read_log(tmp_path / "left.csv")] == ["random"]
