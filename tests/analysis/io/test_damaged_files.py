"""Files with a flipped bit or an absurd shape, and paths that cannot be used."""

import io
import random
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.paths import SAVED

import bluffsolve as bs

FILES = sorted(path.name for path in SAVED.glob("*.bluff"))


def flipped(content, bit):
    return content[: bit // 8] + bytes([content[bit // 8] ^ 1 << bit % 8]) + content[bit // 8 + 1 :]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", FILES)
def test_a_flipped_bit_is_refused_or_changes_nothing(name, tmp_path):
    content, whole, rng = (SAVED / name).read_bytes(), members(SAVED / name), random.Random(name)
    with zipfile.ZipFile(SAVED / name) as archive:
        starts = [member.header_offset for member in archive.infolist()]
    bits = [rng.randrange(8 * len(content)) for _ in range(30)]
    bits += [8 * rng.choice(starts) + rng.randrange(8 * 200) for _ in range(30)]
    bits += [rng.randrange(8 * content.index(b"PK\x01\x02"), 8 * len(content)) for _ in range(12)]
    refused = 0
    for bit in bits:
        (path := tmp_path / name).write_bytes(flipped(content, bit))
        try:
            bs.load_solution(path, progress=False)
        except bs.BluffsolveError:
            refused += 1
        else:
            assert members(path) == whole, bit
    assert refused > len(bits) / 2


def test_a_damaged_index_hides_no_member(tmp_path):
    content = (SAVED / "v1-tree-cfr.bluff").read_bytes()
    comment_length = content.index(b"PK\x01\x02", content.index(b"PK\x01\x02") + 1) + 32
    (tmp_path / "bad").write_bytes(flipped(content, 8 * comment_length + 15))
    with pytest.raises(bs.BluffsolveError, match="damaged"):
        bs.load_solution(tmp_path / "bad")


@pytest.mark.parametrize(
    ("shape", "dtype", "size"),
    [
        ((10**8,), "<f8", 64),
        ((10**30,), "<f8", 64),
        ((2**32, 2**32), "<f8", 0),
        ((10**12, 0), "<f8", 0),
        ((10**12,), "|V0", 0),
        ((-2, -4), "<f8", 64),
        ((1,) * 100, "<f8", 8),
        ((1,), "<U100000000", 8),
        ((1,), "((", 8),
    ],
)
def test_an_absurd_shape_is_refused_before_it_is_allocated(shape, dtype, size, tmp_path):
    claim = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), claim)
    contents = members(SAVED / "v1-felix.bluff") | {"rows.npy": file.getvalue() + bytes(size)}
    path, load = zipped(tmp_path / "bad", contents), bs.load_solution
    tracemalloc.start()
    try:
        with pytest.raises(bs.BluffsolveError, match="damaged"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_a_flipped_bit_in_an_arrays_header_with_a_right_checksum(tmp_path):
    contents = members(SAVED / "v1-battle-lp.bluff")
    name = max(contents, key=lambda name: name.endswith(".npy"))
    for bit in random.Random(0).sample(range(8 * 18), 60):
        changed = contents | {name: flipped(contents[name], bit)}
        with pytest.raises(bs.BluffsolveError, match="damaged"):
            bs.load_solution(zipped(tmp_path / "bad", changed))


@pytest.mark.parametrize(
    "name", ["x" * 300, "x/" * 3000, "a\0b", "loop", "loop/a", "file/a"], ids=lambda name: name[:6]
)
def test_a_path_that_cannot_be_used(name, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "file").touch()
    with pytest.raises(bs.BluffsolveError, match="Cannot read"):
        bs.load_solution(tmp_path / name)
    with pytest.raises(bs.BluffsolveError, match="Cannot save"):
        bs.load_solution(SAVED / "v1-matrix.bluff").save(tmp_path / name)


def test_a_sweep_works_out_again_what_its_checkpoint_garbles(tmp_path):
    def sweep():
        with ThreadPoolExecutor(1) as pool:
            return bs.sweep("openspiel:kuhn_poker", executor=pool, checkpoint=tmp_path / "points")

    [row], text = sweep(), (tmp_path / "points").read_text()
    start = text[: text.index(', {"')]
    (tmp_path / "points").write_text(f'{start}, 5]\n"ab"\n[[], {{}}]\n{"[" * 10**5}')
    assert sweep()[0]["value_0"] == row["value_0"]
