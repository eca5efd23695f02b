import io
import json
import os
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.paths import SAVED
from support.toys import bidding_war, matrix

import bluffsolve as bs
from bluffsolve.analysis.io.archive import read_archive
from bluffsolve.solver.learning.matches import play_alike

FIFTH_BID = {"card": 7, "opponent_card": 5, "war_cards": [10, 4], "bids": [18, 22, 23, 24]}


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def as_npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_the_real_battle_comes_back_whole(real_battle, tmp_path):
    real_battle.save(tmp_path / "war.bluff")
    loaded = bs.load_solution(tmp_path / "war.bluff")
    assert loaded.to_dict() == real_battle.to_dict()
    for situation in ({"card": 7}, {"card": 2, "guesses": [19]}, FIFTH_BID):
        assert loaded.recommend(**situation) == real_battle.recommend(**situation)


def test_a_saved_battle_continues(tmp_path):
    rough = bs.solve(bidding_war(battles=1, draws="independent"), tol=0.05)
    rough.save(tmp_path / "rough")
    finer = bs.solve(bs.load_solution(tmp_path / "rough"), tol=0.012)
    assert rough.bounds[0] <= finer.bounds[0] < finer.bounds[1] <= rough.bounds[1]
    assert finer.nash_conv <= 0.012 < rough.nash_conv


def test_saved_cfr_continues_where_it_stopped(leduc, tmp_path):
    rough = bs.solve(leduc, "dcfr", tol=0.01)
    rough.save(tmp_path / "rough")
    loaded = bs.load_solution(tmp_path / "rough")
    assert loaded.profile() == rough.profile()
    finer = bs.solve(loaded, "dcfr", tol=1e-3)
    assert finer.nash_conv == bs.solve(rough, "dcfr", tol=1e-3).nash_conv <= 1e-3
    assert finer.nash_conv != bs.solve(leduc, "dcfr", tol=1e-3).nash_conv


def test_a_game_of_ones_own_is_passed_in(tmp_path):
    game, path = matrix([[5, 2], [-1, 3]]), tmp_path / "own.bluff"
    bs.solve(game).save(path)
    assert bs.load_solution(path, game=game).profile()[0][""]["r0"] == pytest.approx(4 / 7)
    with pytest.raises(bs.BluffsolveError, match="game="):
        bs.load_solution(path)
    with pytest.raises(bs.BluffsolveError, match="does not fit"):
        bs.load_solution(path, game=matrix([[5, 2, 0], [-1, 3, 0]]))
    with pytest.raises(bs.BluffsolveError, match="does not fit"):
        bs.load_solution(path, game=matrix([[5, 2], [-1, 9]]))
    with pytest.raises(bs.BluffsolveError, match="solves 'toy'"):
        bs.load_solution(path, game=bidding_war())


@pytest.mark.parametrize("name", ["v1-tree-cfr", "v1-tree-lp", "v1-battle-grown", "v1-battle-lp"])
def test_files_of_every_released_version_open_whole(name):
    """These files are never written again. A new format version adds its own."""
    solution = bs.load_solution(SAVED / f"{name}.bluff")
    assert bs.nash_conv(solution.game, solution.profile()) <= solution.nash_conv + 1e-12
    assert bs.solve(solution, tol=1e-4).nash_conv <= 1e-4


def test_a_released_poker_file_opens_whole():
    solution = bs.load_solution(SAVED / "v1-poker.bluff")
    assert solution.value == pytest.approx(bs.solve(solution.game).value)
    assert solution.recommend(turned="Kh").quality == "exact"


def test_a_released_match_opens_whole():
    solution = bs.load_solution(SAVED / "v1-match.bluff")
    learned, said = (
        bs.solve(solution, max_iterations=4),
        {"seen": [1, 3], "score": [2, 0], "seat": 1},
    )
    assert solution.value == pytest.approx(learned.value, abs=solution.error + learned.error)
    old, new = (each.recommend(card=2, **said).accuracy for each in (solution, learned))
    assert (old.quality, old.bias_is_unknown, new.bias_is_unknown) == ("estimated", True, False)


@pytest.mark.parametrize(
    ("name", "value", "guess", "ev"),
    [("crowd", -0.198982, 10, 0.086420), ("match-counting", 0.382653, 5, 0.137795)],
)
def test_a_released_estimate_of_bidding_war_advises_as_it_did(name, value, guess, ev):
    solution = bs.load_solution(SAVED / f"v1-{name}.bluff")
    [played] = [e for e in solution.recommend(card=3, max_iterations=1).actions if e.probability]
    found = solution.value[0], played.action, played.ev
    assert found == pytest.approx((value, guess, ev), abs=1e-5)


@pytest.mark.parametrize("name", ["v1-cabernet", "v1-felix"])
def test_a_released_training_still_plays_as_it_did(name, tmp_path):
    """Its tables mean something only under the abstraction that they were trained in."""
    solution = bs.load_solution(SAVED / f"{name}.bluff")
    simulator, actor, *_ = solution.policy.agent()
    payoffs = play_alike(simulator, actor, 40_000, np.random.default_rng(0)).payoffs
    assert payoffs.mean(0) == pytest.approx(solution.value, abs=3 * solution.error)
    assert "earlier release's table" in solution.recommend(max_iterations=1).basis
    solution.save(tmp_path / "again")
    before, after = (
        read_archive(path)[1] for path in (SAVED / f"{name}.bluff", tmp_path / "again")
    )
    assert {key: a.tolist() for key, a in after.items()} == {
        k: a.tolist() for k, a in before.items()
    }
    assert bs.solve(solution, max_iterations=1).policy.agent().training.iterations == 1


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("rows.npy", lambda rows: rows + 10**9),
        ("average.npy", lambda average: average[:-1]),
        ("regrets.npy", lambda regrets: regrets * np.nan),
        ("moments.npy", lambda moments: moments[0]),
    ],
)
def test_a_training_that_does_not_fit_is_refused(tmp_path, member, change):
    def edit(name, content):
        return as_npy(change(np.load(io.BytesIO(content)))) if name == member else content

    with pytest.raises(bs.BluffsolveError, match="damaged"):
        bs.load_solution(rewritten(SAVED / "v1-felix.bluff", tmp_path / "bad", edit))


@given(st.data())
def test_a_cut_or_changed_file_is_refused_or_whole(tmp_path_factory, data):
    source, path = SAVED / "v1-tree-cfr.bluff", tmp_path_factory.getbasetemp() / "hurt.bluff"
    content = bytearray(source.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    path.write_bytes(content[:place])
    with pytest.raises(bs.BluffsolveError, match=r"cut short|not a bluffsolve"):
        bs.load_solution(path)
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    try:
        survivor = bs.load_solution(path)
    except bs.BluffsolveError:
        return
    assert survivor.profile() == bs.load_solution(source).profile()


def test_foreign_files(tmp_path):
    (tmp_path / "text").write_text("card,guess\n7,13\n")
    np.savez(tmp_path / "arrays.npz", a=np.zeros(3))
    for name in ("text", "arrays.npz"):
        with pytest.raises(bs.BluffsolveError, match="not a bluffsolve solution"):
            bs.load_solution(tmp_path / name)
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(bs.BluffsolveError, match="Cannot read"):
            bs.load_solution(path)


@pytest.mark.parametrize(
    ("change", "words"), [({"version": 99}, "Upgrade"), ({"rules_version": 99}, "version 99")]
)
def test_a_file_from_the_future(tmp_path, change, words):
    def edit(name, content):
        return json.dumps(json.loads(content) | change) if name == "header.json" else content

    with pytest.raises(bs.BluffsolveError, match=words):
        bs.load_solution(rewritten(SAVED / "v1-tree-lp.bluff", tmp_path / "new", edit))


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("plan0/bids.npy", lambda bids: bids + 50),
        ("plan0/children.npy", lambda children: children[::-1]),
        ("plan0/weights.npy", lambda weights: weights[:-1]),
        ("plan0/weights.npy", lambda weights: weights * 0),
        ("plan0/weights.npy", lambda weights: weights.astype(object)),  # a pickle
        ("seat0/first.npy", lambda first: first * np.nan),
    ],
)
def test_arrays_that_do_not_fit_never_reach_a_kernel(tmp_path, member, change):
    def edit(name, content):
        return as_npy(change(np.load(io.BytesIO(content)))) if name == member else content

    with pytest.raises(bs.BluffsolveError, match="damaged"):
        bs.load_solution(rewritten(SAVED / "v1-battle-grown.bluff", tmp_path / "bad", edit))


@pytest.mark.parametrize("name", [path.stem for path in sorted(SAVED.glob("*.bluff"))])
@pytest.mark.parametrize(
    "change",
    [
        {"value": [float("nan")] * 2},
        {"value": "0"},
        {"bounds": [0.25, 0.25]},
        {"bounds": [1, -1]},
        {"nash_conv": -1},
        {"nash_conv": 0.125},
        {"seconds": float("inf")},
        {"strategy": {"kind": "none"}},
        {"params": 3},
        {"trace": [[1]]},
    ],
    ids=str,
)
def test_an_edited_header_is_refused(tmp_path, name, change):
    def edit(member, content):
        return json.dumps(json.loads(content) | change) if member == "header.json" else content

    if name == "v1-matrix" and "params" in change:
        change = {"rules_version": None}  # its game is in an array, and needs no parameters
    with pytest.raises(bs.BluffsolveError, match=r"damaged|does not fit|Upgrade"):
        bs.load_solution(rewritten(SAVED / f"{name}.bluff", tmp_path / "edited", edit))


def test_a_war_that_claims_too_much_is_refused(tmp_path):
    def edit(member, content):
        if member != "header.json":
            return content
        header = json.loads(content)
        header["strategy"]["plans"][0]["guarantee"] += 0.01
        return json.dumps(header)

    with pytest.raises(bs.BluffsolveError, match="damaged"):
        bs.load_solution(rewritten(SAVED / "v1-match.bluff", tmp_path / "edited", edit))


def test_a_failed_save_leaves_the_good_file(kuhn, tmp_path, monkeypatch):
    solution, path = bs.solve(kuhn), tmp_path / "good.bluff"
    solution.save(path)
    before = path.read_bytes()

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(bs.BluffsolveError, match="No space left"):
        bs.solve(kuhn, "cfr").save(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_toml_game_as_editors_save_it(tmp_path, encoding):
    text = (
        '# Café rules\r\n\r\nGame = "bidding_war"\r\nbattles = 1\r\ndeck = [1, 1, 2, 2, 3, 3]\r\n'
    )
    (tmp_path / "My.TOML").write_bytes(text.encode(encoding))
    expected = bidding_war(deck="1,1,2,2,3,3", battles=2)
    assert bs.load_game(tmp_path / "My.TOML", battles=2).params == expected.params


@pytest.mark.parametrize(
    ("text", "words"), [("battles = 1", "name its game"), ("game = bidding_war", "line 1")]
)
def test_a_bad_toml_game(tmp_path, text, words):
    (tmp_path / "my.toml").write_text(text + "\n\n")
    with pytest.raises(bs.BluffsolveError, match=words):
        bs.load_game(tmp_path / "my.toml")


def test_a_released_matrix_solution_has_its_game_and_its_curve():
    solution = bs.load_solution(SAVED / "v1-matrix.bluff")
    assert solution.value[0] == pytest.approx(1 / 7, abs=1e-3)
    assert solution.game.payoff_range == (-3, 3)
    assert solution.convergence[-1][1] <= 1e-3
