"""Where compiled kernels are kept between runs."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from numba.core.runtime import rtsys


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """The cache only saves time, so one that is damaged or full must cost no more than that."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import all that it needs to compile, which takes 0.2 s.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _InstalledCache(_ForgivingCache):
    """Numba watches only a kernel's own file, though what it calls is compiled into it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = self._cache_file._source_stamp, _shared_code_stamp()


@cache
def _shared_code_stamp() -> list[float]:
    return [path.stat().st_mtime for path in sorted(Path(__file__).parent.glob("*.py"))]


class _ByContent(_CacheLocator):  # type: ignore[misc]
    """Executors get our code as a zip, with a new path in every application."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._py_file = function, function.__code__.co_filename

    @classmethod
    def from_function(cls, function: Callable[..., Any], _: str) -> _ByContent:
        return cls(function)

    def get_cache_path(self) -> str:
        return str(_private_folder() / self.get_source_stamp() / self._function.__module__)

    def get_source_stamp(self) -> str:
        return _digest(__spec__.loader.archive)  # type: ignore[union-attr]

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


class _ShippedImpl(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_ByContent,)


class _ShippedCache(_ForgivingCache):
    _impl_class = _ShippedImpl


@cache
def _digest(archive: str) -> str:
    with ZipFile(archive) as code:
        listing = sorted((entry.filename, entry.CRC, entry.file_size) for entry in code.infolist())
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:24]


@cache
def _private_folder() -> Path:
    """Loading a kernel runs it, so nobody else may be able to write here."""
    folder = Path(tempfile.gettempdir(), f"tweetgraph.kernels.{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder


def cache_for(function: Callable[..., Any]) -> Any:
    """Raises RuntimeError or OSError where there is no folder for one."""
    return (_InstalledCache if Path(__file__).exists() else _ShippedCache)(function)
