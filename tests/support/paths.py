"""Where the project and its saved files are."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "tests/saved"
