"""Payoff tables as people have them: each is read rightly, or the message says what settles it."""

import itertools
import re

import numpy as np
import pandas as pd
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bluffsolve as bs
from bluffsolve.analysis.families.efg.summary import matrix_summary
from bluffsolve.games.efg.matrix_file import read_matrix

M = [[5, 3], [2, 6]]
WIDE = [[5, 3, 1], [2, 6, 4]]
A, B = [[4, 0], [6, 2]], [[4, 6], [0, 2]]
DILEMMA = [[(4, 4), (0, 6)], [(6, 0), (2, 2)]]


def entries(game):
    """Play out every pair of actions. A zero-sum game gives the row player's payoffs alone."""
    root = game.new_initial_state()
    rows = [root.child(action) for action in root.legal_actions()]
    paid = [[tuple(row.child(a).returns()) for a in row.legal_actions()] for row in rows]
    return paid if np.sum(paid, axis=-1).any() else [[cell[0] for cell in row] for row in paid]


@pytest.fixture
def load(tmp_path):
    def from_file(data, **params):
        (tmp_path / "game.csv").write_bytes(data.encode() if isinstance(data, str) else data)
        return bs.load_game(tmp_path / "game.csv", **params)

    return from_file


@pytest.mark.parametrize(
    ("text", "payoffs", "note"),
    [
        (",L,R\nSafe,5,3\n#1 serve,2,6", M, ""),
        ("#1,5,3\n#2,2,6", M, "read as labels"),
        ('"V1" "V2"\n"1" 5 3\n"2" 2 6', M, ""),
        ('"V1"\t"V2"\n"1"\t5\t3\n"2"\t2\t6', M, ""),
        ('"","V1","V2"\n"1",5,3\n"2",2,6', M, ""),
        ("     [,1] [,2]\n[1,]    5    3\n[2,]    2    6", M, ""),
        ("   0  1\n0  5  3\n1  2  6", M, ""),
        ("   a  b\n0  5  3\n1  2  6", M, ""),
        ("L R\nBig bet 5 3\nCheck 2 6", M, ""),
        ("| | L | R |\n|---|--:|:-:|\n| a | 5 | 3 |\n| b | 2 | 6 |", M, ""),
        ("My game\n5 3 1\n2 6 4", WIDE, "Line 1 is left out: 'My game'"),
        ("Payoffs in round 2\n5 3 1\n2 6 4", WIDE, "Line 1 is left out"),
        (",Bo,\n,L,R\na,5,3\nb,2,6\n\nFrom a book; page nine", M, "Line 6 is left out"),
        ("5,3\n# 9,9\n2,6", M, "Line 2 is left out: '# 9,9'"),
        ("Title,,,\n,,L,R\n,a,5,3\n,b,2,6", M, "Line 1 is left out"),
        ("2 3\n5 3 1\n2 6 4", WIDE, "read as the size"),
        ("2 2\n\n4 0\n6 2\n\n4 6\n0 2\n", DILEMMA, "second"),
        ("Al\n,q,t\nq,4,0\nt,6,2\n\nBo\n,q,t\nq,4,6\nt,0,2", DILEMMA, "second"),
        (',q,t\nq,"4, 4","0, 6"\nt,"6, 0","2, 2"', DILEMMA, ""),
        (",q,t\nq,(4,4),(0,6)\nt,(6,0),(2,2)", DILEMMA, ""),
        ("(4, 4) (0, 6)\n(6, 0) (2, 2)", DILEMMA, ""),
        ("4/4,0/6\n6/0,2/2", DILEMMA, ""),
        ("1,-1\t-1,1\n-2,2\t3,-3", [[1, -1], [-2, 3]], ""),
        ("1/2,1/3\n1/4,3/4", [[1 / 2, 1 / 3], [1 / 4, 3 / 4]], ""),
        (
            "5;1,250\n2,5;1.000,5",
            [[5, 1.25], [2.5, 1000.5]],
            "1,250 is read as the one number 1.25",
        ),
        ('5,"1,250"\n2.5,"1,000.5"', [[5, 1250], [2.5, 1000.5]], "1250"),
        ("1.250,3\n2,6", [[1.25, 3], [2, 6]], ""),
        (',"Big\nbet",R\n"Call\nit",5,3\nb,2,6', M, ""),
        ("5,3,\n2,6,", M, "An empty column"),
        ("1,2\n3,4", [[1, 2], [3, 4]], ""),
        ("1,2,3\n4,5,7", [[1, 2, 3], [4, 5, 7]], "header=true"),
        ("nice,5,3\nfair,1,1\nmean,2,6", [[5, 3], [1, 1], [2, 6]], ""),
        ("5,3\n2,6\n7,9", [*M, [7, 9]], "sum of the others"),
    ],
)
def test_a_table_with_one_reading(load, text, payoffs, note):
    game = load(text)
    assert entries(game) == payoffs
    assert note in " ".join(game.notes) if note else not game.notes


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        (
            ',q,t\nq,"4,4","0,6"\nt,"6,0","2,2"',
            {"payoffs=2": DILEMMA, "payoffs=1": [[4.4, 0.6], [6, 2.2]]},
        ),
        ("4,4 0,6\n6,0 2,2", {"payoffs=2": DILEMMA}),
        ("4/4,1/2", {"payoffs=2": [[(4, 4), (1, 2)]], "payoffs=1": [[1, 0.5]]}),
        ("4 0\n6 2\n\n4 6\n0 2", {"payoffs=2": DILEMMA, "payoffs=1": A + B}),
        ("q,4,0\nt,6,2\nq,4,6\nt,0,2", {"payoffs=2": DILEMMA, "payoffs=1": A + B}),
        ("L,R,L,R\n4,0,4,6\n6,2,0,2", {"payoffs=1": [[4, 0, 4, 6], [6, 2, 0, 2]]}),
        ("2 2\n5 3\n2 6", {"skip=1": M, "skip=none": [[2, 2], *M]}),
        ("0,1\n5,3\n2,6", {"header=true": M, "header=false": [[0, 1], *M]}),
        ("bid,10,20\na,5,3\nb,2,6", {"header=true": M, "header=false": [[10, 20], *M]}),
        ("Al\\Bo,7,9\na,5,3\nb,2,6", {"header=true": M}),
        ("1,5,3\n2,2,6", {"labels=true": M, "labels=false": [[1, 5, 3], [2, 2, 6]]}),
        ("bid,a,b\n10,5,3\n20,2,6", {"labels=true": M}),
        ("#,a,b\n7,5,3\n9,2,6", {"labels=true": M}),
        ("a,b\n10,5,3\n25,2,6", {"labels=true": M, "skip=1": [[10, 5, 3], [25, 2, 6]]}),
        ("My game\n1 5 3\n2 2 6", {"labels=true": M}),
        ("NaN,5,3\nNaN,2,6", {"labels=true": M}),
        ("(1),(4)\n5,3\n2,6", {"header=true": M}),
        (",9,1,4\n7,5,3,1\n3,2,6,4", {"header=true": WIDE}),
        ("a,5,3\n#b,9,9\nc,2,6", {"skip=2": M, "skip=none": [[5, 3], [9, 9], [2, 6]]}),
        ("a,5,3\nb,2,6\nGrand Total,7,9", {"skip=grand total": M, "skip=none": [*M, [7, 9]]}),
        (",L,R,Row min\na,5,3,3\nb,2,6,2", {"skip=row min": M}),
        (",index,L,R\na,0,5,3\nb,1,2,6", {"skip=index": M}),
        ("1,000;3\n2;6", {"decimal=point": [[1000, 3], [2, 6]], "decimal=comma": [[1, 3], [2, 6]]}),
        ("1.000;2,5", {"decimal=comma": [[1000, 2.5]]}),
        ("5,000,3\n2,000,6", {"decimal=point": [[5, 0, 3], [2, 0, 6]]}),
        (
            "1,1,5\n1,2,3\n2,1,2\n2,2,6",
            {"labels=false": [[1, 1, 5], [1, 2, 3], [2, 1, 2], [2, 2, 6]]},
        ),
        ("Row 7 5 3\nRow 9 2 6", {"labels=true": [[7, 5, 3], [9, 2, 6]]}),
    ],
)
def test_a_table_with_two_readings_names_the_parameter(load, text, readings):
    with pytest.raises(bs.BluffsolveError) as refusal:
        load(text)
    for setting, payoffs in readings.items():
        assert setting in str(refusal.value)
        assert entries(load(text, **dict([setting.split("=")]))) == payoffs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",L,R\nSafe,,\na,5,3\nb,2,6", "line 2: It may be a heading"),
        (",L,R\nSafe,x,y\na,5,3\nb,2,6", "line 2: It may be a heading"),
        ("a,5,3\nSafe,,\nb,2,6", "line 2: It has 1 cells"),
        ("a,5,3\nb,2,6\nSafe,,", "line 3: It has 1 cells"),
        ("5,,3\n2,1,6", "line 1: An empty cell"),
        ("(4,4),3\n(6,0),(2,2)", "every cell as a pair"),
        (",q,t\nq,4,0\nt,6,2\n\n,t,q\nq,6,4\nt,2,0", "line 6: The second matrix differs"),
        ("$5,$3\n$2,$6", "no units"),
        ("5,3\n2,6".encode("utf-16-le"), "Save it as UTF-8"),
        (b"", "no payoffs"),
    ],
)
def test_a_table_that_lacks_something(load, text, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        load(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("label", ["é", "à", "ñ", "ß", "Zoë", "€", "½", "Größe"])
def test_a_tiny_file_keeps_its_one_accent(load, label, encoding):
    assert load(f"{label},5".encode(encoding)).new_initial_state().legal_actions() == [label]


CELLS = st.sampled_from(
    ["", "1", "2", "0", "-3", "4,4", "(1,2)", "a", "b", "#", "#1", "Total", '"']
)
SETTINGS = {
    "header": st.booleans(),
    "labels": st.booleans(),
    "payoffs": st.sampled_from([1, 2]),
    "skip": st.sampled_from(["none", "1", "a"]),
}


@given(
    st.lists(st.lists(CELLS, max_size=3), max_size=5),
    st.sampled_from(",; \t"),
    st.fixed_dictionaries({}, optional=SETTINGS),
)
def test_any_table_is_read_or_refused(rows, separator, params):
    try:
        game = read_matrix("\n".join(map(separator.join, rows)), "table", **params)
    except bs.BluffsolveError:
        return
    assert entries(game)


@pytest.mark.parametrize(
    ("values", "payoffs"),
    [
        (np.array(M).view(np.matrix), M),
        ((A, B), DILEMMA),
        ([np.array(A), np.array(B)], DILEMMA),
        ((pd.DataFrame(A), pd.DataFrame(B)), DILEMMA),
        (DILEMMA, DILEMMA),
        (np.array([WIDE, WIDE]), [[(x, x) for x in row] for row in WIDE]),
        (pd.DataFrame(DILEMMA), DILEMMA),
    ],
)
def test_payoffs_from_python(values, payoffs):
    assert entries(bs.load_game(values)) == payoffs


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.array([A, B]), "a matrix for each player, or two rows of pairs"),
        (["53", "26"], "is no game"),
        ({(5, 3): 1, (2, 6): 2}, "is no game"),
        (np.ma.masked_equal(M, 3), "is no game"),
        ((pd.DataFrame(A), pd.DataFrame(B, index=[1, 0])), "differ in their labels"),
        (pd.DataFrame([*M, [7, 9]], index=["a", "b", "All"]), "skip=all"),
        (np.broadcast_to(0, (10**5, 10**5)), "over 1,000,000 entries"),
        ([["never read"] * 3000] * 3000, "over 1,000,000 entries"),
        (itertools.repeat([1, 2]), "over 1,000,000 entries"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_python_values_that_are_refused(values, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        bs.load_game(values)


def test_a_large_file_is_refused_before_its_numbers_are_read(load):
    with pytest.raises(bs.BluffsolveError, match="over 1,000,000 entries"):
        load(("1," * 2999 + "x\n") * 3000)


def test_the_notes_on_a_large_matrix_are_printed_at_once(load, capsys):
    load("Title\n" + "5,3\n" * 40)
    assert capsys.readouterr().err == "Line 1 is left out: 'Title'.\n"


def test_a_matrix_keeps_its_released_digest(load):
    assert load(",L,R\na,5,0\nb,-1/2,6").params == {
        "title": "2 by 2 matrix",
        "digest": "8daf33e4c5f1c747",
    }


def test_the_summary_shows_the_matrix_as_it_was_read(load, tmp_path, kuhn):
    solution = bs.solve(load("Serves\n,Left,Right\nSafe,5,3\n#1 \x1b[2J,2,6"))
    summary = matrix_summary(solution)
    assert [re.split("  +", line) for line in str(summary).splitlines()[1:]] == [
        ["", "Left", "Right", "played"],
        ["Safe", "5", "3", "66.7%"],
        ["#1 [2J", "2", "6", "33.3%"],
        ["played", "50.0%", "50.0%"],
        ["Line 1 is left out: 'Serves'."],
    ]
    solution.save(tmp_path / "saved")
    saved = bs.load_solution(tmp_path / "saved")
    again = matrix_summary(saved)
    assert again.to_dict()["matrix"] == summary.to_dict()["matrix"] | {"notes": []}
    dilemma = bs.solve(bs.load_game(DILEMMA))
    assert dilemma.value == pytest.approx((2, 2), abs=0.01)
    assert "6, 0" in str(matrix_summary(dilemma))
    wide = bs.solve(bs.load_game([[-1e-5 / 3] * 12]))
    assert str(matrix_summary(wide)).count("-3.333e-06 ") == 12
    assert matrix_summary(bs.solve(kuhn)) is None


def test_an_openspiel_game_object():
    game = bs.load_game(pyspiel.load_game("kuhn_poker", {"players": 3}))
    assert (game.name, game.players) == ("openspiel:kuhn_poker(players=3)", 3)
    for native in (
        pyspiel.create_matrix_game(A, B),
        pyspiel.create_matrix_game("matrix_pd", "mine", ["q", "t"], ["q", "t"], A, B),
        pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data()),
    ):
        with pytest.raises(bs.BluffsolveError, match="again from its name"):
            bs.load_game(native)
