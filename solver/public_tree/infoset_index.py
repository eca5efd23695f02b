"""Finds an infoset's position from its string, at 12 bytes an infoset."""

import hashlib
from array import array
from collections.abc import Iterable

import numpy as np


class InfosetIndex:
    """Is filled while a game is read, and then closed. Only a hash of each string is kept."""

    def __init__(self) -> None:
        self._parents, self._branches = array("i"), array("i")  # by position
        self._hashes, self._owners = bytearray(), array("i")  # by infoset
        self._sorted = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self._is_open = True

    def add(self, parent: int, branch: int, seat: int, strings: Iterable[str]) -> int:
        """Enter a position with the mover's infosets there, and return its number."""
        if self._is_open:
            for string in strings:
                self._hashes += _hash(seat, string)
                self._owners.append(len(self._parents))
            self._parents.append(parent)
            self._branches.append(branch)
        return len(self._parents) - 1

    def close(self) -> bool:
        """Say whether each infoset was entered just once."""
        order = np.argsort(hashes := np.frombuffer(self._hashes, np.int64))
        self._sorted = hashes[order], np.array(self._owners, np.int32)[order]
        self._hashes, self._owners, self._is_open = bytearray(), array("i"), False
        return bool(np.diff(self._sorted[0]).all())

    def path(self, seat: int, string: str) -> tuple[int, ...] | None:
        """Return the branches from the root to an infoset's position."""
        (hashes, owners), [sought] = self._sorted, np.frombuffer(_hash(seat, string), np.int64)
        if (place := hashes.searchsorted(sought)) == len(hashes) or hashes[place] != sought:
            return None
        position, branches = int(owners[place]), []
        while self._parents[position] >= 0:
            branches.append(self._branches[position])
            position = self._parents[position]
        return tuple(reversed(branches))


def _hash(seat: int, string: str) -> bytes:
    return hashlib.blake2b(f"{seat} {string}".encode(errors="replace"), digest_size=8).digest()
