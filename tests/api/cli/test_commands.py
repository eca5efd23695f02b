import json
import os
import signal
import subprocess
import sys

import pytest

import bluffsolve as bs

SMALL = "bidding_war -p deck=1,1,2,2,3,3 -p battles=1 -p max_bids=2"


def test_games(run):
    code, out, _ = run("games")
    assert code == 0
    for game in ("bidding_war", "dream_poker", "cabernet", "felix"):
        assert all(name in out for name in (game, *bs.load_game(game).params))


def test_dream_poker(run):
    hands = "-s hands='A♠️ K♠ Q♠ 10h 10d/2c,2d,7h,8h,Kd'"
    advice = json.loads(run(f"advise dream_poker {hands} -s turned=KH -s rounds_left=2 --json")[1])
    assert (advice["quality"], 0 < advice["win_chance"] < 1) == ("exact", True)
    assert [e["action"] for e in advice["follow_up"]["actions"]] == ["As", "Ks", "Qs", "Th", "Td"]
    assert "seed 4 dealt" in run("advise dream_poker --seed 4 --max-iterations 2")[1]
    value = json.loads(run("solve dream_poker --max-iterations 2 --json")[1])
    assert (value["quality"], value["nash_conv"], value["bounds"]) == ("estimated", None, None)
    assert "over random deals" in run("solve dream_poker --dry-run")[1]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["cabernet", "felix"])
def test_an_auction(run, game):
    solved = json.loads(run(f"solve {game} --max-iterations 2 --checkpoint a.bluff --json")[1])
    assert (solved["quality"], 0 < solved["habits"]["overpay_rate"] < 1) == ("estimated", True)
    said = "-s offer=3 -s bids=2 -s " + ("shown=5" if game == "felix" else "backs=0-6,1-3,1-3")
    advice = json.loads(run(f"advise a.bluff {said} --max-iterations 2 --json")[1])
    assert [entry["action"] for entry in advice["actions"]] == ["pass", *range(3, 16)]
    assert (advice["seat"], sum(advice["beliefs"].values())) == (1, pytest.approx(1))


def test_solve_save_continue_and_advise(run):
    code, out, _ = run(f"solve {SMALL} --method cfr --tol 0.1 --out a.bluff --json")
    rough = json.loads(out)
    assert code == 0
    assert set(rough) >= {"game", "params", "value", "bounds", "nash_conv", "error", "quality"}
    assert (rough["method"], rough["converged"], rough["params"]["max_bids"]) == ("cfr", True, 2)
    exact = json.loads(run("solve a.bluff --tol 0 --out a.bluff --json")[1])
    assert exact["quality"] == "exact"
    assert rough["bounds"][0] <= exact["value"][0] <= rough["bounds"][1]
    assert exact["seconds"] > rough["seconds"]
    advice = json.loads(run("advise a.bluff -s card=2 -s guesses=3 --json")[1])
    assert set(advice) >= {"quality", "error", "beliefs", "actions"}
    assert [entry["action"] for entry in advice["actions"]] == [5, 6]
    assert set(advice["actions"][0]) >= {"action", "probability", "ev", "likelihood", "bluff"}


def test_the_real_battle_in_words(run, real_battle, tmp_path):
    text = str(real_battle)
    assert f"Value of guessing first: {real_battle.value[0]:+.4f}" in text
    assert f"{real_battle.bounds[0]:+.4f} to {real_battle.bounds[1]:+.4f}" in text
    assert all(words in text for words in ("First guess", "Second guess", "bluffs"))
    real_battle.save(tmp_path / "war.bluff")
    code, out, _ = run("advise war.bluff -s card=7 -s guesses=2")
    assert code == 0
    assert all(words in out for words in ("EV loss", "never guesses 2", "the opponent's card"))


def test_dry_run(run, tmp_path):
    code, out, _ = run("solve bidding_war -p battles=1 --dry-run --out a.bluff")
    assert code == 0
    assert all(words in out for words in ("histories", "GB", "cfr+"))
    plan = json.loads(run("solve openspiel:kuhn_poker --dry-run --json")[1])
    assert (plan["histories"], plan["method"]) == (58, "lp")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("solve biding_war", "Did you mean 'bidding_war'"),
        ("solve bidding_war -p players=7", "battles=1"),
        ("solve bidding_war -p battle=1", "Did you mean 'battles'"),
        ("solve bidding_war -p battles", "KEY=VALUE"),
        ("solve bidding_war -p battles=1 -p battles=2", "twice"),
        ("solve bidding_war -p 'payoff=[bold]x[/]'", "[bold]x[/]"),
        (f"solve {SMALL} --method pcfr", "Did you mean 'pcfr+'"),
        ("solve bidding_war -p players=3 --method lp", "two-player"),
        ("solve good.bluff -p battles=1", "its own parameters"),
        ("solve missing.bluff", "Cannot read missing.bluff"),
    ],
)
def test_a_mistake_gets_one_line_and_spares_the_file(run, tmp_path, line, words):
    (tmp_path / "good.bluff").write_text("precious")
    code, out, err = run(f"{line} --out good.bluff")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert words in err
    assert (tmp_path / "good.bluff").read_text() == "precious"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("solve bidding_war -p battles=1 --out no/such.bluff", "folder does not exist"),
        ("solve bidding_war -p battles=1 --out .", "is a folder"),
        ("solve bidding_war -p battles=1 --out my.toml", "game file"),
        ("advise bidding_war -p battles=1 -s card=12", "no card 12"),
        ("advise bidding_war -p battles=1 -s card=7 -s seed=1", "Unknown situation keyword"),
        ("advise ~nobody-at-all/a.bluff", "Cannot read ~nobody-at-all"),
        ("advise openspiel:kuhn_poker -s history=3", "No decision"),
    ],
)
def test_other_mistakes(run, line, words):
    code, _, err = run(line)
    assert code == 2
    assert words in err


def test_ctrl_c_prints_and_saves_the_best_so_far(tmp_path):
    line = "solve openspiel:leduc_poker --method cfr --tol 0 --max-seconds 100 --json --out a"
    with subprocess.Popen(
        [sys.executable, "-m", "bluffsolve", *line.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(progress for progress in process.stderr if "gap" in progress)
        process.send_signal(signal.SIGINT)
        printed = json.loads(process.communicate()[0])
    assert (process.returncode, printed["converged"]) == (0, False)
    assert printed["seconds"] < 100
    assert bs.load_solution(tmp_path / "a").nash_conv == printed["nash_conv"]


def test_a_first_run_says_why_it_is_slow(tmp_path):
    def notices():
        command = [sys.executable, "-m", "bluffsolve", "solve", "openspiel:kuhn_poker"]
        cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run(command, env=cache, capture_output=True, text=True, check=True)
        return done.stderr.count("compiling")

    assert (notices(), notices()) == (1, 0)
