"""Parquet and SQLite files, the rounding of a whole battle, and the bot that plays any table."""

import json
import pickle
import random
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.best_response import nash_conv_of
from support.paths import SAVED
from support.toys import Toy, bidding_war, move, pay

import bluffsolve as bs
from bluffsolve.analysis.export import parquet_file
from bluffsolve.analysis.export.table_bot import TABLES, read_table_bot
from bluffsolve.analysis.families.registry import family_of
from bluffsolve.analysis.playouts import infoset_of, play_game
from bluffsolve.games.bidding_war.state import Guessing
from bluffsolve.games.errors import FileError

INDEXED = (".parquet", ".sqlite")
COLUMNS = "seat, history, action, probability"


@pytest.fixture(scope="module")
def small():
    """Its wars have trees that grew, with runs of bids."""
    return bs.load_solution(SAVED / "v1-battle-grown.bluff")


@pytest.fixture(scope="module")
def battle():
    return bs.solve(bidding_war(battles=1, deck=[1, 2, 3, 4] * 2), tol=0.05)


def query(path, text, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(text, values).fetchall()


def content(path):
    """Return a file's header and rows, as its own library reads them."""
    if path.suffix == ".sqlite":
        header = {key: json.loads(value) for key, value in query(path, "SELECT * FROM metadata")}
        return header, query(path, f"SELECT {COLUMNS} FROM strategy")
    table = pq.read_table(path)
    rows = [tuple(row.values()) for row in table.to_pylist()]
    return json.loads(table.schema.metadata[b"bluffsolve"]), rows


def states_of(bot, rival, games):
    """Yield the states in which a bot acts, in each seat in turn."""
    rng = random.Random(0)
    for number in range(games):
        players = [bot, rival][:: 1 - 2 * (number % 2)]
        for state, _, _ in play_game(bot.game, players, rng, rng):
            if state.current_player() == number % 2:
                yield state


def at_random(state, rng):
    return rng.choice(state.legal_actions())


@pytest.mark.parametrize("kind", INDEXED)
def test_an_indexed_file_holds_what_json_does(kind, battle, kuhn, tmp_path):
    for solution in (battle, bs.solve(kuhn)):
        for ending in (kind, ".json"):
            bs.export(solution, tmp_path / f"table{ending}")
        expected = json.loads((tmp_path / "table.json").read_text())
        moves = [
            (seat, key, *played)
            for seat, table in enumerate(expected.pop("strategy"))
            for key, mix in table.items()
            for played in mix.items()
        ]
        header, rows = content(tmp_path / f"table{kind}")
        assert sorted(rows) == sorted(moves)
        assert header.items() >= expected.items()


def test_a_parquet_filter_needs_one_row_group(battle, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_file, "GROUP_DECISIONS", 50)
    bs.export(battle, path := tmp_path / "table.parquet")
    keys, about = [row[:2] for row in content(path)[1]], pq.read_metadata(path)
    assert keys == sorted(keys)
    ends = []
    for group in map(about.row_group, range(about.num_row_groups)):
        seats, histories = group.column(0).statistics, group.column(1).statistics
        ends += [(seats.min, histories.min, 0), (seats.max, histories.max, 1)]
    assert (len(ends) > 40, ends == sorted(ends)) == (True, True)


def test_a_sqlite_look_up_scans_no_table(battle, leduc, tmp_path):
    leduc = bs.solve(leduc, tol=0.1)
    for solution, where in ((battle, "prefix = 'card:1' AND suffix = ''"), (leduc, "history = ''")):
        bs.export(solution, path := tmp_path / "table.sqlite")
        plan = query(path, f"EXPLAIN QUERY PLAN SELECT * FROM strategy WHERE seat = 0 AND {where}")
        scanned = {words[1] for *_, step in plan if (words := step.split())[0] == "SCAN"}
        assert scanned <= ({"move"} if solution is battle else {"move", "suffixes"})


@pytest.mark.parametrize("kind", INDEXED)
def test_a_rounded_battle_has_the_nash_conv_that_it_states(kind, run):
    _, out, _ = run(f"export {SAVED}/v1-battle-grown.bluff --out t{kind} --step 0.2 --prune 0.15")
    header, rows = content(Path(f"t{kind}"))
    measured = nash_conv_of(
        read_table_bot(bs.load_game(header["game"], **header["params"]), Path(f"t{kind}"))
    )
    assert measured > 0.01
    assert [header["nash_conv"], header["simplified"]["nash_conv"]] == pytest.approx([measured] * 2)
    assert f"NashConv of {measured:.3g}" in " ".join(out.split())
    assert {row[3] for row in rows} <= {0.2, 0.4, 0.6, 0.8, 1.0}
    assert header["simplified"]["decisions"] == len({row[:2] for row in rows})


def test_a_rounded_battle_answers_any_rival(battle, tmp_path):
    simple = bs.export(battle, path := tmp_path / "table.sqlite", step=0.05, prune=0.05)
    assert simple.decisions < 0.8 * battle.policy.table().decisions
    states = [*states_of(read_table_bot(battle.game, path), at_random, 1500)]
    assert sum("bid:" in infoset_of(state)[1] for state in states) > 30


@pytest.mark.parametrize("kind", TABLES)
def test_a_file_of_the_first_version_plays_its_equilibrium(kind, small):
    bot = pickle.loads(pickle.dumps(read_table_bot(small.game, SAVED / f"v1-table{kind}")))
    assert nash_conv_of(bot) < 1e-9


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_of_histories_plays(kind, kuhn, tmp_path):
    simple = bs.export(bs.solve(kuhn), path := tmp_path / f"Kuhn{kind.upper()}", step=0.25)
    assert nash_conv_of(read_table_bot(kuhn, path)) == pytest.approx(simple.nash_conv)
    assert simple.nash_conv > 0.001


@pytest.mark.parametrize("kind", TABLES)
def test_a_users_text_stays_its_key(kind, tmp_path):
    text = '=it\'s "x",\n; é '
    game = Toy(move(0, text, **{"-b": pay(0, 0), f"'{text}": pay(1, -1)}))
    bs.export(bs.solve(game), path := tmp_path / f"a ?#%20{kind}")
    assert read_table_bot(game, path)(game.new_initial_state(), random.Random(0)) == f"'{text}"


@pytest.mark.parametrize(("kind", "battles"), [(".csv", None), (".sqlite", 3)])
def test_a_match_is_played_by_its_standings(kind, battles, tmp_path):
    game = bidding_war(draws="independent", stack=5, max_bids=2, deck=[1, 2, 4], battles=battles)
    bs.export(solution := bs.solve(game, "induction"), path := tmp_path / f"match{kind}")
    states = [*states_of(bot := read_table_bot(game, path), at_random, 60)]
    for state, mix in zip(states, bot.mixes(states), strict=True):
        seat, history = infoset_of(state)
        if isinstance(state, Guessing):
            advice = solution.recommend(history=history, seat=seat).actions
            assert mix == pytest.approx({entry.action: entry.probability for entry in advice})
    assert any(hasattr(state, "bids") and state.battle.number for state in states)


def test_a_key_has_the_standing_that_advice_reads():
    game, rng = bidding_war(stack=13, battles=10), random.Random(0)
    locate = family_of(type(game)).key_scheme(game).locate
    for _ in range(30):
        for state, _, _ in play_game(game, [at_random] * 2, rng, rng):
            if isinstance(state, Guessing):
                seat, history = infoset_of(state)
                found = game.parse({"history": history, "seat": seat})
                key = "left:{} won:{} battles:{} ".format(*found.standing) + found.battle.history()
                assert locate(state, None) == (found.battle.seat, key)


def test_a_table_that_was_saved_again_still_plays(small, tmp_path):
    found = json.loads((SAVED / "v1-table.json").read_text())
    (tmp_path / "t.json").write_text(json.dumps(found, indent=2), "utf-8-sig", newline="\r\n")
    header, *rows = (SAVED / "v1-table.csv").read_text().replace(",", ";").splitlines()
    random.Random(0).shuffle(rows)
    (tmp_path / "t.csv").write_text("\r\n".join(["", header.title(), *rows, "", ""]), "utf-8-sig")
    table = pq.read_table(SAVED / "v1-table.parquet").sort_by("probability")
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=50, write_statistics=False)
    first = read_table_bot(small.game, SAVED / "v1-table.sqlite")
    states = [*states_of(first, at_random, 100)]
    for path in tmp_path.iterdir():
        assert read_table_bot(small.game, path).mixes(states) == first.mixes(states)


@pytest.mark.parametrize("kind", TABLES)
def test_a_wrong_or_damaged_table_is_refused(kind, small, kuhn, tmp_path):
    def refusal(game, path):
        with pytest.raises(FileError) as raised:
            nash_conv_of(read_table_bot(game, path))
        return str(raised.value)

    whole, path = (saved := SAVED / f"v1-table{kind}").read_bytes(), tmp_path / f"table{kind}"
    assert "Check the path" in refusal(small.game, path)
    assert not path.exists()
    assert ("Check the game" if kind == ".csv" else "plays 'bidding_war'") in refusal(kuhn, saved)
    other = bidding_war(**small.game.params | {"max_bids": 1})
    assert ("no mix of the legal" if kind == ".csv" else "max_bids=3") in refusal(other, saved)
    holed = whole[:200] + bytes(len(whole) // 2) + whole[200 + len(whole) // 2 :]
    for damaged in (b"", b"[1]", whole[: len(whole) // 2], holed, b"\xff" * 99):
        path.write_bytes(damaged)
        assert str(path) in refusal(small.game, path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE metadata SET value = '2' WHERE key = 'version'", "Upgrade bluffsolve"),
        ("UPDATE metadata SET value = '\"new\"' WHERE key = 'keys'", "keys of the kind 'new'"),
        ('UPDATE mixes SET probabilities = \'{"4": "half"}\'', "no mix of the legal"),
        ("UPDATE mixes SET probabilities = '{'", "is damaged"),
        ("DELETE FROM prefixes WHERE prefix LIKE 'shown%'", "has no move for seat 0 at 'card:"),
    ],
)
def test_a_changed_table_says_what_is_wrong(change, message, small, tmp_path):
    query(path := Path(shutil.copy(SAVED / "v1-table.sqlite", tmp_path)), change)
    with pytest.raises(FileError, match=message):
        nash_conv_of(read_table_bot(small.game, path))


def test_a_table_of_guesses_alone_says_so(battle, tmp_path):
    bs.export(battle, path := tmp_path / "guesses.json", step=0.25)
    with pytest.raises(FileError, match=r"covers only .one battle's guesses"):
        [*states_of(read_table_bot(battle.game, path), at_random, 500)]


def test_a_bad_request_is_refused_before_the_solve(run, monkeypatch):
    assert "does not divide 1" in run("export bidding_war --out t.sqlite --step 0.3")[2]
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "[parquet]" in run("export bidding_war --out t.parquet")[2]


@pytest.mark.slow
def test_the_real_battle_rounds_to_under_20_mb(real_battle, tmp_path):
    simple = bs.export(real_battle, path := tmp_path / "battle.sqlite", step=0.01, prune=0.02)
    assert path.stat().st_size < 20e6
    assert simple.nash_conv < real_battle.nash_conv + 0.01
    assert len([*states_of(read_table_bot(real_battle.game, path), at_random, 5000)]) > 5000
