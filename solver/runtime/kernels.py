"""The decorator of every numba kernel, with a cache that notices all that the kernel depends on.

numba compiles a kernel's callees and constants into it, yet keys its cache on the kernel's own
file alone. After an upgrade that changed only a callee, the old code would still run.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys

from bluffsolve.solver.runtime.garbage import collection_paused
from bluffsolve.solver.runtime.lean import LeanCompiler


def kernel(function: Callable[..., Any] | None = None, /, **options: object) -> Any:
    """Compile a function on first use, without the GIL, and cache it. Takes `njit`'s options."""
    if function is None:
        return partial(kernel, **options)
    dispatcher = njit(nogil=True, no_cfunc_wrapper=True, **options)(function)
    dispatcher.compile = collection_paused()(dispatcher.compile)
    dispatcher._cache = _DependencyCache(function)
    return dispatcher


# For a kernel that allocates nothing. numba's reference counting would take most of its time.
bare_kernel = kernel(_nrt=False, error_model="numpy")
# For a short one that another calls often. Passing it arrays would take longer than its work.
inner_kernel = kernel(_nrt=False, error_model="numpy", forceinline=True)
# For a bare one on the way to a first result, where compiling counts. See `LeanCompiler`.
lean_kernel = bare_kernel(no_rewrites=True, pipeline_class=LeanCompiler)
# For a lean one that only kernels call. Python cannot.
lean_inner_kernel = lean_kernel(forceinline=True, no_cpython_wrapper=True)


def is_compiled(dispatcher: Any) -> bool:
    """Say whether a kernel has code for some signature, in memory or on disk."""
    return bool(dispatcher.overloads) or dispatcher._cache.has_overloads()


class _DependencyCache(NullCache):
    """numba's disk cache, stamped with `fingerprint`. Where it cannot be used, kernels compile."""

    def __init__(self, function: Any) -> None:
        self._function = function

    @cached_property
    def _disk(self) -> Any:
        """Opened on first use, since a kernel may call one that is defined after it."""
        try:
            disk = FunctionCache(self._function)
        except RuntimeError:  # no folder is writable
            return NullCache()
        name, stamp = disk._impl.filename_base, fingerprint(self._function)
        disk._cache_file = IndexDataCacheFile(disk.cache_path, name, stamp)
        return disk

    def has_overloads(self) -> bool:
        with suppress(OSError, EOFError, UnpicklingError):
            if isinstance(self._disk, FunctionCache):
                return bool(self._disk._cache_file._load_index())
        return False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError, EOFError, UnpicklingError):
            if isinstance(self._disk, FunctionCache):
                # numba's public method first loads its whole compiler: a quarter of a short run.
                rtsys.initialize(target_context)
                return self._disk._load_overload(sig, target_context)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            self._disk.save_overload(sig, cres)


def fingerprint(function: FunctionType) -> str:
    """Hash the files of all our code that a function reaches, and the constants that it reads."""
    package = function.__module__.partition(".")[0]
    facts = {_file_hash(__file__), _file_hash(inspect.getfile(LeanCompiler))}
    waiting, seen = list[tuple[str, Any]]([("", function)]), set[int]()
    while waiting:
        name, value = waiting.pop()
        value = getattr(value, "py_func", None) or getattr(value, "_defn", value)  # or intrinsic
        if isinstance(value, np.ndarray):
            facts.add(f"{name} = {value.dtype} {value.shape} {value.tobytes().hex()}")
        elif isinstance(value, int | float | complex | str | bytes | tuple | np.generic | None):
            facts.add(f"{name} = {value!r}")
        elif not isinstance(value, FunctionType | type) or id(value) in seen:
            continue
        elif value.__module__.partition(".")[0] == package:
            seen.add(id(value))
            facts.add(f"{value.__qualname__} in {_file_hash(inspect.getfile(value))}")
            if isinstance(value, FunctionType):
                waiting += _values_read_by(value, package)
    return hashlib.sha256("\n".join(sorted(facts)).encode()).hexdigest()


def _values_read_by(function: FunctionType, package: str) -> Iterator[tuple[str, Any]]:
    """Yield a function's defaults and globals, and what it may read from our modules by name."""
    names, owner = set(_names_in(function.__code__)), function.__qualname__
    yield f"{owner} defaults", function.__defaults__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        yield f"{owner} {name}", cell.cell_contents
    for name in names & function.__globals__.keys():
        value = function.__globals__[name]
        yield f"{owner} {name}", value
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package:
            yield from ((f"{name}.{key}", vars(value)[key]) for key in names & vars(value).keys())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


@cache
def _file_hash(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
