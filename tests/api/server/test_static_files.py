"""The page's own files."""

import mimetypes

import pytest
from fastapi.testclient import TestClient

from bluffsolve.server.app import make_app


@pytest.mark.parametrize(
    ("path", "kind"),
    [("/", "text/html"), ("/table.js", "text/javascript"), ("/table.css", "text/css")],
)
def test_a_files_type_does_not_follow_the_systems_table(path, kind, monkeypatch):
    mimetypes.init()
    for suffix in (".html", ".js", ".css"):  # as a Windows registry may have them
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("table.js")[0] == "text/plain"
    with TestClient(make_app({}, None, ["testserver"])) as client:
        assert client.get(path).headers["content-type"] == f"{kind}; charset=utf-8"
