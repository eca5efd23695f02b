"""Files that are written whole or not at all, and the zip of JSON and arrays that is a solution."""

import io
import json
import math
import os
import secrets
import stat
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from bluffsolve.games.errors import FileError, short_repr
from bluffsolve.solver.extensive.size import free_memory

FORMAT, VERSION = "bluffsolve-solution", 1
Arrays = dict[str, NDArray[Any]]
_HEADER = "header.json"
_ZIP_MAGIC = b"PK\x03\x04"
_MAX_RATIO = 1032  # the most that deflate can compress
_MAX_EMPTY_CELLS = 1 << 20  # an empty array has no bytes to bound its other axes


def check_writable(path: Path) -> None:
    """Refuse a place that a file cannot be saved to, before any long work is done."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        mode = stat.S_IFREG
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot save to {path}: {reason(error)}. Choose another path.") from None
    if stat.S_ISDIR(mode):
        raise FileError(f"Cannot save to {path}: it is a folder. Give a file name.")
    if not stat.S_ISREG(mode):
        raise FileError(f"Cannot save to {path}: it is not a plain file. Give another name.")
    if not os.path.isdir(folder := Path(os.path.realpath(path)).parent):  # noqa: PTH112
        raise FileError(f"Cannot save to {path}: its folder does not exist. Make it first.")
    if not os.access(folder, os.W_OK):
        raise FileError(f"Cannot save to {path}: its folder is read-only. Choose another.")


def reason(error: Exception) -> str:
    """Return the system's words for why a file cannot be used."""
    return getattr(error, "strerror", None) or str(error)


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
        raise FileError(f"Cannot save to {path}: {reason(error)}. Nothing was changed.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(piece.encode(errors="replace") for piece in pieces)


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


def read_archive(path: Path, with_arrays: bool = True) -> tuple[dict[str, Any], Arrays]:
    try:
        with path.open("rb") as file:
            is_zip = file.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot read {path}: {reason(error)}. Check the path.") from None
    if not is_zip:
        raise _foreign(path)
    try:
        with zipfile.ZipFile(path) as archive:
            return _unpack(path, archive, with_arrays)
    except FileError:
        raise
    except Exception as error:  # zipfile, zlib, json and numpy each fail in many ways on bad bytes
        raise damaged(path) from error


def _unpack(
    path: Path, archive: zipfile.ZipFile, with_arrays: bool
) -> tuple[dict[str, Any], Arrays]:
    sizes = {member.filename: member.file_size for member in archive.infolist()}

    def content(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(sizes[name] + 1)  # reaching the end tests the checksum

    if _HEADER not in sizes:
        raise _foreign(path)
    size = sum(sizes.values())
    # We write no comments. One appears when a damaged length swallows the members after it.
    if size > _MAX_RATIO * path.stat().st_size or any(m.comment for m in archive.infolist()):
        raise damaged(path)
    if size > free_memory() / 2:
        raise FileError(f"{path} unpacks to {size / 1e9:.1f} GB. Free more memory.")
    header = json.loads(content(_HEADER))
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise _foreign(path)
    if header.get("version") != VERSION:
        raise FileError(
            f"{path} has format version {short_repr(header.get('version'))}, and this release "
            f"reads version {VERSION}. Upgrade bluffsolve."
        )
    names = [name for name in sizes if name != _HEADER] if with_arrays else []
    return header, {name.removesuffix(".npy"): _array(content(name)) for name in names}


def _array(data: bytes) -> NDArray[Any]:
    """Read an .npy file. numpy allocates whatever shape it claims, so that is checked first."""
    file, npy = io.BytesIO(data), np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    size, cells = len(data) - file.tell(), math.prod(length or 1 for length in shape)
    if math.prod(shape) * dtype.itemsize != size or cells > max(size, _MAX_EMPTY_CELLS):
        raise ValueError(f"{size} bytes are no array of shape {shape}")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _foreign(path: Path) -> FileError:
    return FileError(
        f"{path} is not a bluffsolve solution. Make one with `bluffsolve solve GAME --out FILE`."
    )


def damaged(path: Path) -> FileError:
    return FileError(f"{path} is cut short or damaged. Copy it again, or solve the game again.")
