"""A real browser, and a server on a free local port."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium():
    with sync_playwright() as driver:
        path = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield driver.chromium.launch(executable_path=path)


@contextmanager
def visiting(browser, **options):
    """Open a page in a context of its own. A script's error fails the test."""
    page, errors = browser.new_context(**options).new_page(), []
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    yield page
    page.context.close()
    assert not errors


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@contextmanager
def serving(*words):
    line = [sys.executable, "-m", "bluffsolve", "serve", *map(str, words), "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()
