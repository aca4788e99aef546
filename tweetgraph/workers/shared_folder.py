"""Values kept in files that the driver and every executor can reach."""

import pickle
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pyarrow.fs import FileSystem
from pyspark import cloudpickle


@lru_cache(16)
def _open(uri: str) -> tuple[FileSystem, str]:
    system, path = FileSystem.from_uri(uri)
    return system, path


class Saved(NamedTuple):
    folder: str
    file: str
    start: int
    size: int

    def load(self) -> Any:
        system, path = _open(self.folder)
        with system.open_input_file(f"{path}/{self.file}") as file:
            return pickle.loads(file.read_at(self.size, self.start))


@dataclass(frozen=True)
class SharedFolder:
    uri: str
    """A whole path, or a URI that Arrow opens."""

    def save(self, values: Iterable[Any]) -> list[Saved]:
        """In a file with a new name, so that a task that is tried again spoils nothing."""
        (system, path), name, saved = _open(self.uri), uuid.uuid4().hex, []
        with system.open_output_stream(f"{path}/{name}") as file:
            for value in values:
                start = file.tell()
                cloudpickle.dump(value, file)
                saved.append(Saved(self.uri, name, start, file.tell() - start))
        return saved

    def discard(self, saved: Iterable[Saved]) -> None:
        system, path = _open(self.uri)
        for name in {each.file for each in saved}:
            with suppress(OSError):  # the whole folder may have gone first
                system.delete_file(f"{path}/{name}")

    def create(self) -> None:
        system, path = _open(self.uri)
        system.create_dir(path)
        if system.type_name == "local":  # loading a value runs it, so no stranger may write here
            Path(path).chmod(0o2770)

    def remove(self) -> None:
        with suppress(OSError, ValueError):
            system, path = _open(self.uri)
            system.delete_dir(path)
