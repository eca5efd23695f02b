"""The container of a saved solution: a zip of one JSON header and plain numpy arrays."""

import json
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.errors import FileError
from bluffsolve.solver.extensive.size import free_memory

FORMAT, VERSION = "bluffsolve-solution", 1
Arrays = dict[str, NDArray[Any]]
_HEADER = "header.json"
_ZIP_MAGIC = b"PK\x03\x04"


def check_writable(path: Path) -> None:
    """Refuse a place that a file cannot be saved to, before any long work is done."""
    target = path.resolve()
    if target.is_dir():
        raise FileError(f"Cannot save to {path}: it is a folder. Give a file name.")
    if target.exists() and not target.is_file():
        raise FileError(f"Cannot save to {path}: it is not a plain file. Give another name.")
    if not target.parent.is_dir():
        raise FileError(f"Cannot save to {path}: its folder does not exist. Make it first.")
    if not os.access(target.parent, os.W_OK):
        raise FileError(f"Cannot save to {path}: its folder is read-only. Choose another.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file beside the target, and let it take the target's place only when it is whole."""
    check_writable(path)
    target = path.resolve()
    partial = target.with_name(f".bluffsolve-{secrets.token_hex(8)}.part")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    except OSError as error:
        raise FileError(f"Cannot save to {path}: {error.strerror}. Nothing was changed.") from None
    finally:
        partial.unlink(missing_ok=True)


def write_archive(path: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        stamp = {"format": FORMAT, "version": VERSION}
        archive.writestr(_HEADER, json.dumps({**stamp, **header}, allow_nan=False))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: Path) -> tuple[dict[str, Any], Arrays]:
    foreign = FileError(
        f"{path} is not a bluffsolve solution. Make one with `bluffsolve solve GAME --out FILE`."
    )
    try:
        with path.open("rb") as file:
            if file.read(len(_ZIP_MAGIC)) != _ZIP_MAGIC:
                raise foreign
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        with zipfile.ZipFile(path) as archive:
            if _HEADER not in archive.namelist():
                raise foreign
            size = sum(member.file_size for member in archive.infolist())
            if size > free_memory() / 2:
                raise FileError(f"{path} unpacks to {size / 1e9:.1f} GB. Free more memory.")
            header = json.loads(archive.read(_HEADER))
            if not isinstance(header, dict) or header.get("format") != FORMAT:
                raise foreign
            if header.get("version") != VERSION:
                raise FileError(
                    f"{path} has format version {header.get('version')}, and this release reads "
                    f"version {VERSION}. Upgrade bluffsolve."
                )
            arrays = {}
            for name in set(archive.namelist()) - {_HEADER}:
                with archive.open(name) as member:
                    array = np.lib.format.read_array(member, allow_pickle=False)
                    member.read()  # the checksum is tested at the end
                arrays[name.removesuffix(".npy")] = array
            return header, arrays
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        MemoryError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:
        raise damaged(path) from error


def damaged(path: Path) -> FileError:
    return FileError(f"{path} is cut short or damaged. Copy it again, or solve the game again.")
