"""What the commands do with control codes, and with streams and paths that fail."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from support.paths import SAVED

import bluffsolve as bs
from bluffsolve.analysis.text import paragraph, table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and terminals")
CODES = "\x1b]0;x\x07\x9b2J\u202e"
RAW = re.compile("[\x1b\x07\x9b\u202e]")
EFG = f"""EFG 2 R "T{CODES}" {{ "A" "B" }} ""
p "" 1 1 "here{CODES}" {{ "up{CODES}" "down" }} 0
t "" 1 "" {{ 1, -1 }}
t "" 2 "" {{ 0, 0 }}
"""
MATRIX = SAVED / "v1-matrix.bluff"
PATHS = [
    "solve {}.bluff",
    "solve {}.toml",
    "advise {}.efg",
    "solve game.csv --out {}.bluff",
    "solve felix --checkpoint {}.bluff",
    "export game.csv --out {}.json",
    "report game.csv --out {}.html",
    "match game.csv random random --log {}.csv",
    "match game.csv {}.py:Bot random",
    "play game.csv --log {}.csv",
    "review game.csv {}.csv",
    "sweep game.csv --out {}.csv",
    "sweep game.csv --checkpoint {}",
    "sweep game.csv --positions {}.csv",
    "serve {}.bluff",
    "study predictable --quick --plots {}",
]


def command(*words, **streams):
    line = [sys.executable, "-m", "bluffsolve", *map(str, words)]
    return subprocess.run(line, text=True, check=False, **{"stderr": subprocess.PIPE} | streams)


def on_a_terminal(*words, typed=b""):
    screen, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([sys.executable, *words], env=os.environ | {"TERM": "xterm"}, **streams):
        os.close(terminal)
        os.write(screen, typed)
        shown = b""
        with suppress(OSError):  # how a terminal ends
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


@pytest.fixture
def coded(tmp_path):
    (tmp_path / "coded.efg").write_text(EFG, encoding="utf-8")
    return tmp_path / "coded.efg"


def test_labels_stay_text_and_json_stays_whole(run, coded):
    asked = (
        f"advise coded.efg -s 'history={bs.solve(bs.load_game(coded)).profile()[0].popitem()[0]}'"
    )
    status, shown, _ = run(asked)
    assert (status, RAW.search(shown)) == (0, None)
    assert r"up\x1b]0;x\x07\x9b2J\u202e" in shown
    assert json.loads(run(f"{asked} --json")[1])["actions"][0]["label"] == f"up{CODES}"


@pytest.mark.parametrize("line", ["solve '{}.bluff'", "solve '--{}'", "games '{}'"])
def test_errors_stay_text(run, line):
    status, _, said = run(line.format(CODES))
    assert (status, RAW.search(said), r"\x1b" in said) == (2, None, True)


def test_tables_and_paragraphs_stay_text_in_python():
    lines = table(["a\x1b", "b"], [["x\ny\r", "é"]], left=(0,)).splitlines()
    assert lines == [r"a\x1b   b", r"x\ny\r  é"]
    assert paragraph("one\ntwo\x1b[2J") == r"one two\x1b[2J"


def test_advice_and_a_solution_stay_text_when_python_prints_them(coded):
    solution = bs.solve(bs.load_game(coded))
    advice = str(solution.recommend(history=solution.profile()[0].popitem()[0]))
    assert RAW.search(advice + str(solution)) is None
    assert all(f"{word}\\x1b]0;x" in advice for word in ("after: here", "Play up", "\nup"))


def test_the_prompt_of_play_stays_text(coded):
    shown = on_a_terminal("-m", "bluffsolve", "play", coded, "random", typed=b"quit\n")
    assert r"Your move (up\x1b" in shown
    assert "\x1b]0" not in shown


def test_the_progress_bar_is_still_drawn():
    code = """
import time
from bluffsolve import cli, progress
from bluffsolve.cli.app import app

@app.command()
def wait():
    with progress.watching(True) as watcher:
        time.sleep(1.1)
        watcher.progress("waiting", 0.5, None)

cli.main()
"""
    shown = on_a_terminal("-c", code, "wait")
    assert ("waiting" in shown, "\x1b[" in shown, r"\x1b" in shown) == (True, True, False)


@pytest.mark.parametrize("words", [["--help"], ["games"]])
def test_a_full_disk_and_a_closed_pipe(words):
    with Path("/dev/full").open("w") as full:
        ended = command(*words, stdout=full)
        assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
        assert "No space left" in ended.stderr
        assert command(*words, stdout=full, stderr=full).returncode == 2
    reader, writer = os.pipe()
    os.close(reader)
    ended = command(*words, stdout=writer)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (1, "")


def test_a_log_is_saved_though_nothing_can_be_printed(tmp_path):
    words = "match", MATRIX, "random", "random", "--log", tmp_path / "log.csv"
    with Path("/dev/full").open("w") as full:
        ended = command(
            *words, stdout=full, stderr=full, env=os.environ | {"PYTHONUNBUFFERED": "1"}
        )
    assert ended.returncode == 2
    assert len((tmp_path / "log.csv").read_text().splitlines()) > 100


@pytest.mark.parametrize("line", PATHS)
def test_an_overlong_name(run, tmp_path, line):
    (tmp_path / "game.csv").write_text("1,0\n0,1\n")
    status, _, said = run(line.format("x" * 300))
    assert (status, "too long" in said) == (2, True)


def test_a_folder_that_cannot_be_entered(run, tmp_path):
    """Root enters any folder, so it becomes another user, once all is imported."""
    folder, user = Path(tempfile.mkdtemp()), os.geteuid()
    (folder / "game.csv").write_text("1,0\n0,1\n")
    (folder / "shut").mkdir(mode=0)
    folder.chmod(0o755)
    os.chdir(folder)
    try:
        for line in PATHS:
            run(line.format("x" * 300))
            os.seteuid(user or 65534)
            status, _, said = run(line.format("shut/x"))
            os.seteuid(user)
            assert (status, "shut/x" in said, "Permission denied" in said) == (2, True, True), line
    finally:
        os.seteuid(user)
        (folder / "shut").chmod(0o700)
        shutil.rmtree(folder)
