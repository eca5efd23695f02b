"""Gambit's .nfg files, checked against OpenSpiel's reader."""

import itertools
from pathlib import Path

import pyspiel
import pytest

import bluffsolve as bs

PENNIES = 'NFG 1 R "pennies" { "A" "B" } { 2 2 }\n\n2 -2 -1 1 -1 1 1 -1\n'
OUTCOMES = """NFG 1 R "pennies" { "A" "B" }
{ { "H" "T" } { "h" "t" "x" } }
"a comment"
{ { "" 2, -2 } { "miss" -1, 1 } { "" 1/2 -0.5 } }
1 2 2 3 0 1
"""
THREE = 'NFG 1 R "" { "a" "b" "c" } { 2 3 4 }\n' + " ".join(map(str, range(72))) + "\n"


def loaded(text, name="game.nfg"):
    Path(name).write_text(text)
    return bs.load_game(name)


def paid(game, places):
    state = game.new_initial_state()
    for place in places:
        state = state.child(state.legal_actions()[place])
    return [*state.returns()]


def test_both_versions(run):
    assert bs.solve(loaded(PENNIES)).value[0] == pytest.approx(0.2)
    assert "0.200" in run("solve game.nfg")[1]
    game = loaded(OUTCOMES)
    assert [[paid(game, (r, c))[0] for c in range(3)] for r in range(2)] == [
        [2, -1, 0],
        [-1, 0.5, 2],
    ]
    assert [*bs.solve(game).profile()[1]["B"]] == ["h", "t", "x"]


def test_three_players_agree_with_openspiel_and_come_back(run):
    ours, theirs = (
        loaded(THREE),
        pyspiel.load_nfg_game(THREE.replace('""', '"t"').replace("\n", "\n\n")),
    )
    assert run("export game.nfg --out again.nfg")[0] == 0
    again = bs.load_game("again.nfg")
    for places in itertools.product(range(2), range(3), range(4)):
        state = theirs.new_initial_state()
        state.apply_actions([*places])
        assert paid(ours, places) == paid(again, places) == state.returns()


def test_any_game_in_strategic_form_is_exported(run):
    text = 'EFG 2 R "" { "" "" } p "" 2 1 { "l" "r" } 0 '
    text += 'p "" 1 1 { "u" } 0 t "" 1 { 1 2 } p "" 1 1 0 t "" 2 { 3 4 }'
    bs.export(loaded(text, "second_first.efg"), "out.nfg")
    assert paid(bs.load_game("out.nfg"), (0, 1)) == [3, 4]
    assert run("export openspiel:matrix_rps --out rps.nfg")[0] == 0
    assert bs.load_game("rps.nfg").new_initial_state().legal_actions()[0] == "Rock"
    seen = text.replace('p "" 1 1 0', 'p "" 1 2 { "u" } 0')
    loaded(seen, "seen.efg")
    for game in ("openspiel:kuhn_poker", "seen.efg"):
        code, _, err = run(f"export {game} --out no.nfg")
        assert (code, "as .efg" in err, Path("no.nfg").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PENNIES[:-4], "line 3: The file is cut short"),
        (PENNIES + "7", "line 4: The table is full"),
        (PENNIES.replace("{ 2 2 }", "{ 2 }"), "one strategy or more"),
        (PENNIES.replace("{ 2 2 }", "{ 2 0 }"), "one strategy or more"),
        (PENNIES.replace("{ 2 2 }", "{ 2 999999999999 }"), "over 1,000,000 entries"),
        (OUTCOMES.replace("0 1\n", "4 1\n"), "line 5: There is no outcome 4"),
        (OUTCOMES.replace("2, -2", "2"), "line 4: There are 1 payoffs for 2"),
    ],
)
def test_a_fault_is_named(run, text, message):
    with pytest.raises(bs.BluffsolveError, match=message):
        loaded(text)


def test_an_efg_file_whose_infosets_have_no_labels(run):
    second = 'p "" 2 1 { "h" "t" } 0'
    text = f'EFG 2 R "" {{ "A" "B" }} "" p "" 1 1 {{ "H" "T" }} 0 {second} t "" 1 "" {{ 2, -2 }} '
    text += f't "" 2 "" {{ -1, 1 }} {second} t "" 2 t "" 4 "" {{ 1, -1 }}'
    assert bs.solve(loaded(text, "game.efg")).value[0] == pytest.approx(0.2)
