"""The kernel cache, through upgrades of an installed copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest
from support.paths import ROOT

# Prints a kernel's result, and whether anything had to be compiled for it.
PROBE = """
from numba.core import event
from bluffsolve.solver.auction import probe
with event.install_recorder("numba:compile") as compiled:
    print(probe.outer(1), bool(compiled.buffer))
"""
FILES = {
    "probe.py": """
from bluffsolve.solver.auction import probe_constants
from bluffsolve.solver.auction.probe_rules import inner
from bluffsolve.solver.runtime.kernels import kernel
@kernel
def outer(x):
    return inner(x) + probe_constants.BY_ATTRIBUTE
""",
    "probe_rules.py": """
from bluffsolve.solver.auction.probe_constants import BY_NAME, TABLE
from bluffsolve.solver.runtime.kernels import kernel
@kernel
def inner(x):
    return x * 1 + BY_NAME + TABLE[x]
""",
    "probe_constants.py": """
import numpy as np
BY_NAME, BY_ATTRIBUTE, TABLE = 10, 100, np.array([0, 1000])
""",
}


@pytest.fixture
def site(tmp_path):
    """A folder with the package laid out as pip installs it, and nothing compiled."""
    fresh = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "api", tmp_path / "bluffsolve", ignore=fresh)
    for layer in ("games", "solver", "analysis"):
        shutil.copytree(ROOT / layer, tmp_path / "bluffsolve" / layer, ignore=fresh)
    return tmp_path


def python(site, *words, **settings):
    env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | settings
    return subprocess.check_output([sys.executable, *words], cwd=site, env=env, text=True).strip()


def test_an_upgrade_of_a_callee_or_a_constant_reaches_the_kernel(site):
    folder = site / "bluffsolve/solver/auction"
    for name, code in FILES.items():
        (folder / name).write_text(code)

    def upgraded(name, old, new):
        (folder / name).write_text((folder / name).read_text().replace(old, new))
        return python(site, "-B", "-c", PROBE)

    assert python(site, "-B", "-c", PROBE) == "1111 True"
    assert (
        upgraded("probe_constants.py", "import numpy", "# a remark\nimport numpy") == "1111 False"
    )
    assert upgraded("probe_rules.py", "x * 1", "x * 2") == "1112 True"
    assert upgraded("probe_constants.py", "= 10,", "= 20,") == "1122 True"
    assert upgraded("probe_constants.py", " 100,", " 200,") == "1222 True"
    assert upgraded("probe_constants.py", "1000", "2000") == "2222 True"


def test_an_upgrade_of_the_auctions_rules_reaches_the_training(site):
    code = (
        "from bluffsolve.solver.auction.simulator import _play\n"
        "from bluffsolve.solver.runtime.kernels import fingerprint\n"
        "print(fingerprint(_play.py_func))"
    )
    before, rules = python(site, "-c", code), site / "bluffsolve/solver/auction/rules.py"
    assert python(site, "-c", code, PYTHONHASHSEED="1") == before
    rules.write_text(rules.read_text() + "\nUPGRADED = True\n")
    assert python(site, "-c", code) != before


def test_an_install_that_can_write_nowhere_solves(site):
    """A file stands where each cache folder would be, which stops the superuser too."""
    for folder in [path.parent for path in site.rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    (home := site / "home").touch()
    code = (
        "import bluffsolve as bs\n"
        "print(bs.__file__, round(bs.solve(bs.load_game([[3, 0], [0, 1]]), 'lp').value[0], 9))"
    )
    printed = python(site, "-c", code, HOME=str(home), XDG_CACHE_HOME=str(home / "cache"))
    assert printed == f"{site / 'bluffsolve/__init__.py'} 0.75"
    assert not [*site.rglob("*.nbi")]


def test_a_kernel_knows_whether_an_earlier_run_compiled_it(site):
    (site / "bluffsolve/solver/probe.py").write_text(
        "from bluffsolve.solver.runtime.kernels import lean_kernel\n"
        "@lean_kernel\n"
        "def double(x):\n"
        "    return 2 * x\n"
    )
    code = (
        "import gc\n"
        "from bluffsolve.solver.probe import double\n"
        "from bluffsolve.solver.runtime.kernels import is_compiled\n"
        "print(is_compiled(double), double(4), is_compiled(double), gc.isenabled())"
    )
    assert python(site, "-c", code) == "False 8 True True"
    assert python(site, "-c", code) == "True 8 True True"
