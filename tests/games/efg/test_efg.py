"""Gambit's .efg files, and payoff matrices."""

import codecs
from contextlib import suppress

import numpy as np
import pandas as pd
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toys import Toy, bidding_war, chance, histories, pay

import bluffsolve as bs
from bluffsolve.analysis.export.efg_file import efg_text
from bluffsolve.games.efg.game import EfgGame

# A bet with half the cards that win. The ante is an outcome on the root. Its value is 1/3 - 1/4.
BLUFF = r"""EFG 2 R "A \"bluff\"" { "Al" "Bo" }
"A comment,
on two lines"
c "" 1 "" { "high" 1/2 "low" 0.5 } 9 "ante" { -1/4, 1/4 }
p "" 1 1 "" { "check" "bet" } 0
t "" 1 "win" { 1 -1 }
p "" 2 7 "bet" { "" "" } 0
t "" 1
t "" 2 "" { 2.0e0, -2 }
p "" 1 2 "" { "check" "bet" } 0
t "" 3 "" { -1,1 }
p "" 2 7 0
t "" 1 "win" { 1 -1 }
t "" 4 "" { -2 +2 }
"""
RPS = [[0, -1, 2], [1, 0, -1], [-2, 1, 0]]


def loaded(tmp_path, data, name="game.efg"):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return bs.load_game(tmp_path / name)


def leaves(game):
    ends = [
        (s, p) for s, p in histories(game.new_initial_state()) if s.current_player() == bs.TERMINAL
    ]
    return np.array([[p, *state.returns()] for state, p in ends])


@pytest.mark.parametrize(
    "data",
    [
        BLUFF,
        BLUFF.replace("\n", "\r\n"),
        codecs.BOM_UTF8 + BLUFF.encode(),
        BLUFF.encode("utf-16"),
        BLUFF.replace("\n", " "),
    ],
)
def test_every_part_of_the_format(tmp_path, data):
    solution = bs.solve(loaded(tmp_path, data))
    assert solution.value == pytest.approx((1 / 12, -1 / 12))
    assert solution.game.params["title"] == 'A "bluff"'
    first, second = solution.profile()
    assert first["#2"] == pytest.approx({"check": 2 / 3, "bet": 1 / 3})
    assert second["bet"] == pytest.approx({"#1": 1 / 3, "#2": 2 / 3})


def test_a_saved_solution_needs_no_game_file(run, tmp_path):
    loaded(tmp_path, BLUFF)
    assert run("solve game.efg --out game.bluff")[0] == 0
    (tmp_path / "game.efg").unlink()
    assert run("solve game.bluff --out named.txt")[0] == 0
    assert "bet (33.3%)" in run("advise named.txt -s history=#2")[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{ -1,1 }", "{ -1,1,5 }", "line 11: There are 3 payoffs for 2"),
        ("{ -1,1 }", "{ -1 }", "line 11: There are 1 payoffs"),
        ('t "" 4 "" { -2 +2 }\n', "", "line 13: The file is cut short"),
        ("+2 }\n", '+2 }\nt "" 1', "line 15: .* a node too many"),
        ('4 "" { -2 +2 }', '4 "', "line 14: A quotation is never closed"),
        ("0.5 }", "0.6 }", "line 4: The probabilities add up to 1.1"),
        ("1/2", "1/0", "line 4: Expected a number"),
        ("2.0e0", "1e999999999", "line 9: Expected a number"),
        ('p "" 2 7 0', 'p "" 2 8 0', "line 12: The infoset 8 is used before"),
        ('p "" 2 7 0', 'p "" 3 7 0', "line 12: There is no player 3"),
        ('p "" 2 7 0', 'p "" 2 7 "bet" { "a" "b" } 0', "line 12: The infoset 7 differs"),
        ('t "" 3 ""', 't "" 0 ""', "line 11: Outcome 0"),
        ("EFG 2", "NFG 1", "line 1: Expected EFG"),
    ],
)
def test_a_fault_is_named_by_its_line(tmp_path, old, new, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        loaded(tmp_path, BLUFF.replace(old, new))


def test_limits(tmp_path):
    def deep(moves):
        nodes = "".join(f'p "" 1 {n} "" {{ "a" }} 0\n' for n in range(moves))
        return f'EFG 2 R "" {{ "" }}\n{nodes}t "" 1 "" {{ 5 }}'

    assert bs.solve(loaded(tmp_path, deep(1000))).value == (5,)
    with pytest.raises(bs.BluffsolveError, match="line 1003: The tree is over 1,000 moves deep"):
        loaded(tmp_path, deep(100_000))
    with (tmp_path / "game.efg").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(bs.BluffsolveError, match="limit of 100,000,000 bytes"):
        bs.load_game(tmp_path / "game.efg")


LABELS = st.text(st.sampled_from('ab "\\{},#é\n'), max_size=4)
TREES = st.recursive(
    st.tuples(*[st.floats(-10, 10)] * 2).map(lambda paid: pay(*paid)),
    lambda inner: st.one_of(
        st.tuples(st.floats(0, 1), inner, inner).map(
            lambda x: chance((x[0], x[1]), (1 - x[0], x[2]))
        ),
        st.tuples(
            st.integers(0, 1), LABELS, st.dictionaries(LABELS, inner, min_size=1, max_size=3)
        ).map(lambda x: (x[0], x[1] + str([*x[2]]), x[2])),
    ),
    max_leaves=12,
)


@given(TREES)
def test_any_tree_comes_back(root):
    again = EfgGame("".join(efg_text(Toy(root))), "text")
    assert leaves(again) == pytest.approx(leaves(Toy(root)), abs=1e-9)


@given(
    st.lists(
        st.tuples(
            st.integers(0, len(BLUFF)), st.integers(0, 9), st.text('"\\{}0/-e.ptc \n', max_size=3)
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_mangled_file_is_read_or_refused_by_line(edits):
    text = BLUFF
    for place, cut, new in edits:
        text = text[:place] + new + text[place + cut :]
    try:
        game, refusal = EfgGame(text, "text"), None
    except bs.BluffsolveError as error:
        game, refusal = None, str(error)
    assert leaves(game)[:, 0].sum() > 0.99 if game else refusal.startswith("text, line ")


def test_every_cut_is_refused():
    for length in range(len(BLUFF) - 1):
        with suppress(bs.BluffsolveError):
            pytest.fail(f"{EfgGame(BLUFF[:length], 'text')} was read from {length} characters")


def test_what_is_written_keeps_its_value_and_opens_in_openspiel(run, tmp_path):
    game = bidding_war(deck=[1, 1, 1, 1, 3, 3], battles=1, max_bids=1)
    bs.export(game, "battle.efg")
    assert bs.solve(bs.load_game("battle.efg")).value == pytest.approx(bs.solve(game).value)
    theirs = pyspiel.load_efg_game((tmp_path / "battle.efg").read_text())
    ends = [s.returns() for s, _ in histories(theirs.new_initial_state()) if s.is_terminal()]
    assert sorted(ends) == sorted(leaves(game)[:, 1:].tolist())
    assert run("export openspiel:kuhn_poker --out kuhn.efg")[0] == 0
    assert bs.solve(bs.load_game("kuhn.efg")).value[0] == pytest.approx(-1 / 18)
    assert bs.solve(loaded(tmp_path, pyspiel.get_kuhn_poker_efg_data())).value[0] == pytest.approx(
        -1 / 18
    )


@pytest.mark.parametrize(
    "text",
    [
        "0,-1,2\n1,0,-1\n-2,1,0",
        " 0  -1 2\n 1 0 -1\n\n-2 1 0\n",
        "\ufeffMy game\r\n\r\n;a;b;c\r\nr;0;\u22121;2,0\r\np;1;0;-1\r\ns;-2;1;0\r\n;;;\r\n",
        "a\tb\tc\nr\t0\t-1\t4/2\np\t1\t0\t-1\ns\t-2\t1\t0",
        ",1,2,3\n1,0,-1,2\n2,1,0,-1\n3,-2,1,0",
        "Payoffs,,,\nrow,a,b,c\nr,0,-1,2\np,1,0,-1\ns,-2,1,0",
    ],
)
def test_a_matrix_as_people_save_it(tmp_path, text):
    assert leaves(loaded(tmp_path, text, "game.csv"))[:, 1].tolist() == np.ravel(RPS).tolist()


def test_a_matrix_from_python():
    frame = pd.DataFrame(RPS, index=[*"rps"], columns=[*"RPS"])
    assert bs.solve(bs.load_game(frame)).profile()[0]["row"] == pytest.approx(
        {"r": 0.25, "p": 0.5, "s": 0.25}
    )
    assert bs.solve(bs.load_game(np.array([[3.0, -1], [-2, 1]]))).value[0] == pytest.approx(1 / 7)
    for wrong in ([[1, 2], [3]], [1, 2], [[np.nan]], 7, []):
        with pytest.raises(bs.BluffsolveError, match="is no game"):
            bs.load_game(wrong)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3", "line 2: It has 1 cells"),
        ("1,x\n3,4", "line 1: 'x' is not a payoff"),
        ("x,2\n3,4", "line 1: 'x' is not a payoff"),
        ("1,000;2\n3;4", "line 1: .* decimals or thousands"),
        ("bid,a,b\n1,5,6\n2,7,8", "line 2: .* labels or payoffs"),
        ("\n,,\n", "no payoffs"),
        ("r,2,1\ns,3,4\nTotal,5,5", "'Total' may be an action"),
        (",a,b,c\nr,1,2,\ns,3,4,", "line 2: It has 3 cells, and the header 4"),
    ],
)
def test_a_matrix_that_is_wrong_or_ambiguous(tmp_path, text, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        loaded(tmp_path, text, "game.csv")
