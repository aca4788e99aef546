"""Compile kernels with Numba, and pass Arrow's memory to them without a copy."""

import math
import mmap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any, cast

import numba
import numpy as np
import pyarrow as pa
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

from tweetgraph.kernels.cache import cache_for
from tweetgraph.kernels.intrinsics import copy_bytes, find_byte

type Vector = NDArray[Any]

SLACK = 16
"""Spare bytes after a column's last string, so that kernels can read it in whole words."""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use. Kernels release the GIL, so threads run them side by side.

    One that calls the likes of np.cumsum imports SciPy as it loads, which takes 0.1 s.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError, OSError):  # as in some containers, where no folder is writable
        compiled._cache = cache_for(function)
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """For what only kernels call. It compiles sooner, and is cached as a part of them."""
    return cast(Function, register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


def on_first_compiling(action: Callable[[], None]) -> AbstractContextManager[None]:
    """Calls `action` when a kernel first turns out not to be in the cache."""
    listening: AbstractContextManager[None] = event.install_listener("numba:compile", _Once(action))
    return listening


class _Once(event.Listener):  # type: ignore[misc]
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = cache(action)

    def on_start(self, _: event.Event) -> None:
        self._action()

    def on_end(self, _: event.Event) -> None:
        pass


def empty(shape: int | tuple[int, ...], dtype: type[np.generic]) -> Vector:
    """From Arrow's pool, which uses pages again where NumPy would ask the system for new ones."""
    count = math.prod(shape) if isinstance(shape, tuple) else shape
    buffer = pa.allocate_buffer(count * np.dtype(dtype).itemsize)
    return np.frombuffer(buffer, dtype).reshape(shape)


def in_small_pages(count: int, dtype: type[np.generic]) -> Vector:
    """For an array that is filled at many places at once, so that it takes memory only as it fills.

    Arrow and NumPy ask for huge pages, each of which takes 2 MiB at its first touch.
    """
    size = max(1, count * np.dtype(dtype).itemsize)
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with suppress(AttributeError, OSError):  # only Linux has huge pages that come unasked
        memory.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(memory, dtype, count)


def joined(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def read_only(vector: Vector) -> Vector:
    """Arrow's arrays are, and Numba would compile a kernel again for one that is not."""
    view = vector.view()
    view.flags.writeable = False
    return view


def owned(numbers: pa.Array) -> Vector:
    """An array's own memory, to change in place, or a copy where Arrow holds that read-only."""
    kind = numbers.to_numpy().dtype
    if not len(numbers):
        return np.empty(0, kind)
    memory = np.frombuffer(numbers.buffers()[1], kind, len(numbers), numbers.offset * kind.itemsize)
    return np.require(memory, requirements="W")


def byte_vector(data: bytes | pa.Buffer) -> Vector:
    return read_only(np.frombuffer(data, np.uint8))


def unpack_strings(column: pa.Array | pa.ChunkedArray) -> tuple[Vector, Vector]:
    """Return the column's bytes, and the offsets in them at which its values start and end."""
    strings = joined(column.cast(pa.large_string()))
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return byte_vector(data or b""), read_only(bounds)


def pack_strings(data: Vector | bytes, offsets: Vector) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


def take_strings(column: pa.Array, rows: Vector) -> pa.Array:
    """For rows that are not null. Arrow's own take is three times slower."""
    return pack_strings(*_take_strings(*unpack_strings(column), rows.astype(np.int64, copy=False)))


@kernel
def _take_strings(data: Vector, offsets: Vector, rows: Vector) -> tuple[Vector, Vector]:
    ends = np.zeros(len(rows) + 1, np.int64)
    for at, row in enumerate(rows):
        ends[at + 1] = ends[at] + offsets[row + 1] - offsets[row]
    out = np.empty(ends[-1] + SLACK, np.uint8)
    for at, row in enumerate(rows):
        copy_bytes(out, ends[at], data, offsets[row], offsets[row + 1])
    return out, ends


@kernel
def group_by(keys: Vector, count: int) -> tuple[Vector, Vector]:
    """Counting sort: return the stable order of keys in range(count), and each key's start."""
    starts = np.zeros(count + 1, np.int64)
    for key in keys:
        starts[key + 1] += 1
    for key in range(count):
        starts[key + 1] += starts[key]
    free = starts.copy()
    order = np.empty(len(keys), np.int64)
    for position, key in enumerate(keys):
        order[free[key]] = position
        free[key] += 1
    return order, starts


def groups(keys: Vector, count: int) -> Iterator[tuple[int, Vector]]:
    """Each key in range(count) that occurs, with its positions in order."""
    order, starts = group_by(keys, count)
    for key in np.flatnonzero(np.diff(starts)).tolist():
        yield key, order[starts[key] : starts[key + 1]]


def holding_any(strings: pa.Array | pa.ChunkedArray, marks: bytes) -> Vector:
    """Which strings hold one of these bytes. Quick where few do."""
    return _holding_any(*unpack_strings(strings), byte_vector(marks))


@kernel
def _holding_any(data: Vector, offsets: Vector, marks: Vector) -> Vector:
    found, last = np.zeros(len(offsets) - 1, np.bool_), offsets[-1]
    for mark in marks:
        at, row = find_byte(data, offsets[0], last, mark), 0
        while at < last:
            while offsets[row + 1] <= at:
                row += 1
            found[row] = True
            at = find_byte(data, offsets[row + 1], last, mark)
    return found
