"""Measures bluffsolve against its targets and its peers. Run it on an idle machine.

python benchmarks/run.py [engine] [battle] [match] [players] [poker] [presets] [selfplay]
                         [auctions] [cache] [openspiel] [export] [scaling]
"""

import importlib.util
import multiprocessing
import resource
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
_THREE_PLAIN = {"rounds_left": 3, "vetoes": 0}
_LAST = {"rounds_left": 1}
AUCTIONS = ("cabernet", "felix")
MATCHES = (  # with the games in each of the auctions
    ("shipped", "sensible", (400, 400)),
    ("shipped", "stranger", (400, 400)),
    ("adaptive", "sensible", (40, 40)),
    ("adaptive", "stranger", (400, 40)),
)
GAMES = (
    "leduc_poker",
    "liars_dice",
    "goofspiel(num_cards=5,imp_info=true,points_order=descending)",
)


def alone(job: Callable[..., T], *args: Any) -> tuple[T, float]:
    """Run a job in a fresh process. Return its result and the peak of that process, in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *args).result(), pool.submit(_peak_megabytes).result()


def _peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def report(what: str, measured: str, target: str = "", met: bool | None = None) -> None:
    verdict = {None: "", True: "met", False: "MISSED"}[met]
    print(f"  {what:<44}{measured:<36}{target:<16}{verdict}".rstrip(), flush=True)


def engine() -> None:
    import peers

    def ratio(what: str, theirs: float, ours: float, target: int) -> None:
        report(what, f"{theirs / ours:,.0f} times faster", f"{target:,}", theirs / ours >= target)

    def timed(name: str, job: Callable[[str], peers.Timing], game: str) -> peers.Timing:
        timing, peak = alone(job, game)
        measured = f"{timing.solving:.4g} s ({timing.whole:.3g} s), {peak:.0f} MB"
        report(f"{name}, {timing.method}", measured, f"gap {timing.nash_conv:.2g}")
        return timing

    for game in GAMES:
        print(f"{game}: solving to NashConv {peers.TOL} (with reading the game), peak memory")
        theirs = timed("OpenSpiel", peers.openspiel, game)
        ours = timed("bluffsolve", peers.bluffsolve, game)
        ratio("solving, against OpenSpiel", theirs.solving, ours.solving, 1000)
        ratio("with our walk, against OpenSpiel's solving", theirs.solving, ours.whole, 50)
        if importlib.util.find_spec("LiteEFG"):
            best = timed("LiteEFG", peers.liteefg, game)
            ratio("solving, against LiteEFG", best.solving, ours.solving, 100)
        else:
            report("solving, against LiteEFG", "not measured: install it")
        if peers.NOREGRET_PYTHON:
            best, peak = peers.noregret(game)
            measured = f"{best.solving:.4g} s ({best.whole:.3g} s), {peak:.0f} MB"
            report(f"noregret, {best.method}", measured, f"gap {best.nash_conv:.2g}")
            report("solving, against noregret", f"{best.solving / ours.solving:,.0f} times faster")
        else:
            report("solving, against noregret", "not measured: set NOREGRET_PYTHON")


def battle() -> None:
    import battle as jobs

    print("command line")
    seconds, _ = alone(jobs.help_seconds)
    report("bluffsolve --help", f"{seconds:.2f} s", "0.5 s", seconds <= 0.5)
    report("the main job, kernels not yet compiled", f"{alone(jobs.first_run_seconds)[0]:.0f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/battle.bluff"
        alone(jobs.solve, 1.0, 60, path)  # compiles the kernels, if need be
        for tol, limit in ((0.03, 60), (0.012, 60), (0.005, 600)):
            print(f"the real battle with unlimited wars, to tol={tol}")
            (seconds, (low, high), size), peak = alone(jobs.solve, tol, limit, path)
            report("interval", f"{low:.4f} to {high:.4f}", f"{tol} wide", high - low <= tol)
            report("time", f"{seconds:.0f} s", f"{limit} s", seconds <= limit)
            report("peak memory", f"{peak:.0f} MB", "2,000 MB", peak <= 2000)
            report("file", f"{size:.0f} MB")
            for kind, found in sorted(alone(jobs.answers, path)[0].items()):
                (seconds, losses), slip = np.transpose(found), kind == "bid off the path"
                median, slow = 1e3 * np.percentile(seconds, [50, 99])
                measured, limit = f"{median:.2f}, {slow:.2f} ms", 500 if slip else 1
                report(f"a {kind}: median, 99th", measured, f"{limit} ms", slow < limit)
                mean, tail = np.mean(losses), np.percentile(losses, 99)
                target = ("0.02, 0.3", mean < 0.02 and tail < 0.3) if slip else ()
                report("  its EV loss: mean, 99th", f"{mean:.3f}, {tail:.2f} cards", *target)


def match() -> None:
    import battle as jobs

    print("the whole match: the first seat's value")
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/match.bluff"
        alone(jobs.match, {"stack": 3, "draws": "independent"}, path)  # compiles the kernels
        games = [
            {"draws": "independent", "stack": n, "payoff": p}
            for n in (13, 26)
            for p in ("cards", "win")
        ]
        for params in (*games, {}):
            (seconds, value), peak = alone(jobs.match, params, path)
            measured, met = (
                f"{value}, {seconds:.0f} s, {peak:.0f} MB",
                seconds < 120 and peak < 2000,
            )
            report(
                ", ".join(map(str, params.values())) or "real deck", measured, "120 s, 2 GB", met
            )
        for kind, found in alone(jobs.counted_answers, path)[0].items():
            columns = zip(("s", "cards", "cards"), np.transpose(found), strict=True)
            shown = [f"{np.median(each):.2f}, {max(each):.2f} {unit}" for unit, each in columns]
            seconds, gap, _ = np.max(found, axis=0)
            report(f"a {kind} that counts cards: median, slowest", shown[0], "1 s", seconds < 1)
            report("  its battle's NashConv", shown[1], "0.1", gap < 0.1)
            report("  its error, with the later battles", shown[2])
        (worth, margin), _ = alone(jobs.worth_of_counting, path)
        report("counting wins from not counting", f"{worth:.2f} ± {margin:.2f} cards")


def players() -> None:
    import battle as jobs

    print("a real battle's guesses, with the defaults")
    for count, target in ((3, 0.02), (4, 0.05), (5, 0.25), (6, 0.25)):
        (gap, margin, seconds), peak = alone(jobs.crowd, count)
        measured = f"NashConv {gap:.3f} ± {margin:.3f}, {seconds:.0f} s, {peak:.0f} MB"
        report(f"{count} players", measured, f"{target}", gap + margin <= target)


def poker() -> None:
    import poker as jobs

    print("dream poker: exact advice on real deals; the median and the slowest")
    for what, params, situation, deals, limit in (
        ("2 rounds left, both vetoes", {}, {"rounds_left": 2}, 20, 1),
        ("3 rounds left, no vetoes", {}, {"rounds_left": 3, "vetoes": 0}, 20, 2),
        ("3 rounds left, both vetoes", {}, {"rounds_left": 3}, 10, 60),
        ("4 rounds left, no vetoes", {}, {"rounds_left": 4, "vetoes": 0}, 10, 300),
        ("5 rounds left, no vetoes", {}, {"vetoes": 0}, 2, None),
        *(
            (f"{n} players, last round, all vetoes", {"players": n}, _LAST, 50, None)
            for n in (3, 4, 5)
        ),
        ("3 players, 2 rounds left, all vetoes", {"players": 3}, {"rounds_left": 2}, 5, None),
        ("3 players, 3 rounds left, no vetoes", {"players": 3}, _THREE_PLAIN, 5, None),
    ):
        (*seconds, gap), peak = alone(jobs.exact_seconds, params, situation, deals)
        measured = f"{np.median(seconds):.2g}, {max(seconds):.2g} s, {peak:.0f} MB, gap {gap:.0e}"
        met = gap < 1e-3 and peak < 4000 and max(seconds) < (limit or np.inf)
        report(what, measured, f"{limit} s, 4 GB" if limit else "gap 1e-3", met)
    (theirs, ours, difference), _ = alone(jobs.against_scipy, 0)
    measured = f"{theirs / ours:,.0f} times faster, off by {difference:.0e}"
    report(f"against scipy's {theirs:.0f} s", measured, "1,000", theirs / ours >= 1000)

    print("the real opening: the median and the largest error, and the slowest answer")
    for count, limit, target in ((2, 2, 0.05), (2, 10, 0.03), *((n, 10, 0.08) for n in (3, 4, 5))):
        seconds, errors = np.transpose(alone(jobs.opening, count, limit, 5)[0])
        measured = f"{np.median(errors):.3f}, {max(errors):.3f}; {max(seconds):.1f} s"
        report(f"{count} players, {limit} s", measured, f"{target}", bool(max(errors) <= target))
    print("estimates against the truth: mean EV loss; mean miss; mean claim, and its coverage")
    for what, situation, deals in (
        ("3 rounds left, both vetoes", {"rounds_left": 3}, 40),
        ("4 rounds left, no vetoes", {"rounds_left": 4, "vetoes": 0}, 40),
    ):
        loss, miss, claim = np.transpose(alone(jobs.estimator, {}, situation, deals)[0])
        covered = np.mean(miss <= claim)
        measured = f"{loss.mean():.4f}; {miss.mean():.3f}; {claim.mean():.3f}, {covered:.0%}"
        report(
            f"{what} ({deals})", measured, "0.01, 95%", bool(loss.mean() < 0.01 and covered >= 0.95)
        )


def presets() -> None:
    import auctions as jobs

    import bluffsolve as bs

    print("presets: the NashConv of the default solve, and as a share of uniform play's")
    for name in AUCTIONS:
        for preset in bs.load_game(name).presets:
            found, peak = alone(jobs.preset, name, preset)
            share = found["solved"] / found["uniform"]
            measured = (
                f"{found['seconds']:.1f} s, {peak:.0f} MB, {found['solved']:.1e}, {share:.3%}"
            )
            what = f"{name} {preset}, {found['histories']:,} histories"
            report(what, measured, "0.5%", share < 0.005)


def _small_games() -> list[tuple[str, dict[str, Any]]]:
    import bluffsolve as bs

    small = [(name, {"preset": p}) for name in AUCTIONS for p in bs.load_game(name).presets]
    return [*small, *((f"openspiel:{name}", {}) for name in GAMES[:2])]


def selfplay() -> None:
    import auctions as jobs

    print("selfplay: its NashConv after 60 s, as a share of uniform play's")
    for name, params in _small_games():
        found, _ = alone(jobs.selfplay, name, params, 0.029)
        share, last = found["share"], found["last_share"]
        report(f"{name} {params.get('preset', '')}", f"{share:.1%}", "10%", share < 0.1)
        measured = f"{last:.1%} after {found['seconds']:.0f} s"
        report("  and further on", measured, "3% in 600 s", last < 0.03)
        if "found" in found:
            _report_found("  an exploiter finds", found["found"], found["exact"])
        if params:
            _report_found("  against a young one", *alone(jobs.young_strategy, name, params)[0])


def _report_found(what: str, gain: float, exact: float) -> None:
    report(what, f"{gain:.3f} of {exact:.3f}", "90%", gain > 0.9 * exact)


def auctions() -> None:
    import auctions as jobs

    for name in AUCTIONS:
        print(name)
        pace, peak = alone(jobs.decisions_a_second, name)
        report("decisions a second", f"{pace:,.0f}, in {peak:.0f} MB", "50,000", pace > 50_000)
        seconds, _ = alone(jobs.answer_seconds, name)
        report("the slowest answer, as a process", f"{seconds:.2f} s", "2 s", seconds < 2)
        for ours, row in alone(jobs.cross_table, name, 500)[0].items():
            for theirs, (mean, margin) in row.items():
                report(f"{ours} at a table of {theirs}", f"{mean:+.2f} ± {margin:.2f}")
        for ours, theirs, counts in MATCHES:
            games = counts[AUCTIONS.index(name)]
            (mean, margin), _ = alone(jobs.alone_at_a_table, name, ours, theirs, games)
            report(f"{ours} against {theirs}, {games} games", f"{mean:+.2f} ± {margin:.2f}")


def cache() -> None:
    import battle as jobs

    print("the same question about Bidding War twice, as a whole process")
    for params in ([], ["-p", "battles=1"]):
        first, later = jobs.question_seconds(params)
        measured = f"{first:.0f} s, then {later:.2f} s: {first / later:.0f} times"
        report(" ".join(params) or "the match", measured, "2 s", later < 2)


def openspiel() -> None:
    import interop as jobs

    outcomes = defaultdict[str, list[float]](list)
    for name in jobs.registered():
        outcome, seconds = jobs.attempt(name)
        outcomes[outcome].append(seconds)
        if outcome.isupper() or seconds > 5:
            report(name, f"{outcome}, {seconds:.1f} s")
    for outcome, times in outcomes.items():
        target = () if outcome == "solved" else ("10 s", max(times) < 10 and not outcome.isupper())
        report(f"{len(times)} games: {outcome}", f"{max(times):.1f} s at most", *target)


def export() -> None:
    import battle
    import interop as jobs

    with tempfile.TemporaryDirectory() as folder:
        saved, out = f"{folder}/battle.bluff", f"{folder}/battle.json"
        alone(battle.solve, 0.012, 600, saved)
        _, loaded = alone(jobs.export, saved, None)
        (seconds, megabytes), peak = alone(jobs.export, saved, out)
        report("the real battle as JSON", f"{seconds:.0f} s, {megabytes:.0f} MB")
        report(
            "peak memory, over loading's",
            f"{peak:.0f} / {loaded:.0f} MB",
            "1.25",
            peak < 1.25 * loaded,
        )
        report("the JavaScript bot", jobs.javascript(out))


def scaling() -> None:
    import interop as jobs

    for work in (jobs.grid, jobs.deep_position):
        for kind in ("processes", "dask"):
            one, two = (alone(jobs.timed_on, work, kind, workers)[0] for workers in (1, 2))
            measured = f"{one:.1f} s, {two:.1f} s: {one / two:.2f} times"
            report(f"{work.__name__} on 1 and 2 {kind}", measured, "1.5", one > 1.5 * two)


if __name__ == "__main__":
    parts = {
        "engine": engine,
        "battle": battle,
        "match": match,
        "players": players,
        "poker": poker,
        "presets": presets,
        "selfplay": selfplay,
        "auctions": auctions,
        "cache": cache,
        "openspiel": openspiel,
        "export": export,
        "scaling": scaling,
    }
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"Unknown part {unknown.pop()!r}. Choose from: {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        parts[name]()
