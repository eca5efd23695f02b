"""Runs the manual. Its clock is fast, so that a solve of a minute takes about a second."""

import inspect
import re
import shlex
import shutil
import subprocess

import pytest
import uvicorn
from support.paths import ROOT

import bluffsolve as bs
from bluffsolve.solver.runtime.budget import Budget

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HURRY = 50


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def hurried(monkeypatch):
    seconds = Budget.seconds.fget
    monkeypatch.setattr(Budget, "seconds", property(lambda self: HURRY * seconds(self)))


@pytest.mark.usefixtures("hurried")
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{page.name}-{place}")
        for page in PAGES
        for place, code in enumerate(blocks(page, "python"))
    ],
)
def test_an_example_runs_and_prints(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {"__name__": "__main__"})
    assert capsys.readouterr().out


@pytest.mark.usefixtures("hurried")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page, run, monkeypatch):
    async def stop_once_started(server):
        assert server.started

    monkeypatch.setattr(uvicorn.Server, "main_loop", stop_once_started)
    shutil.copytree(ROOT / "examples", "examples")
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "bluffsolve":
            code, out, err = run(shlex.join(words + ["--port", "0"] * (words[0] == "serve")))
            assert (code, bool(out or err)) == (0, True), f"{line}: {err}"
        elif shutil.which(program):
            assert subprocess.check_output([program, *words])
        else:
            pytest.skip(f"needs {program}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (path or page.name)).read_text("utf-8")
        headings = [h.lower().replace(" ", "-") for h in re.findall(r"^#+ (.*)", text, re.M)]
        assert not anchor or anchor in headings


@pytest.mark.parametrize("name", bs.__all__)
def test_the_reference_has_every_public_name_as_it_is(name):
    if inspect.isfunction(inspect.unwrap(found := getattr(bs, name))):
        empty = inspect.Parameter.empty
        plain = [p.replace(annotation=empty) for p in inspect.signature(found).parameters.values()]
        name += str(inspect.Signature(plain))
    assert f"`{name}`" in (ROOT / "docs/api.md").read_text("utf-8")
