"""Where output goes: checked before the work, built aside, and put in place in one step."""

import ctypes
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tweetgraph.errors import TweetgraphError, UsageError
from tweetgraph.scratch import locked, scratch_folder, sync
from tweetgraph.session import Session
from tweetgraph.sources.inputs import InputFile, is_uri, local_path
from tweetgraph.sources.listing import OUR_FOLDER, STANDARD_INPUT
lazy from tweetgraph.spark.hadoop import HadoopPath


def mark_as_ours(folder: Path) -> None:
    """With an empty file, since Polars takes any other in a folder for data."""
    (folder / f".tweetgraph-{len(list(folder.iterdir()))}-parts").touch()


def open_target(
    session: Session, name: str, inputs: list[InputFile], *, overwrite: bool
) -> LocalTarget | RemoteTarget:
    target = (RemoteTarget if is_uri(name) else LocalTarget)(session, name, inputs, overwrite)
    target.check()
    return target


class _Target:
    def __init__(
        self, session: Session, name: str, inputs: list[InputFile], overwrite: bool
    ) -> None:
        self.session, self.name, self.inputs, self.overwrite = session, name, inputs, overwrite

    def _check_existing(self, path: Path | HadoopPath, *, holds_input: bool) -> None:
        if holds_input:
            raise UsageError(f"{self.name} is or holds an input of this run. Write somewhere else.")
        if path.is_dir() and (foreign := self._foreign_names(path)):
            raise UsageError(
                f"{self.name} is a folder that holds {foreign[0]}, which tweetgraph did not "
                "write. Not even --overwrite replaces it."
            )
        if not self.overwrite:
            raise UsageError(f"{self.name} exists. Pass --overwrite to replace it.")

    @staticmethod
    def _foreign_names(folder: Path | HadoopPath) -> list[str]:
        names = os.listdir(folder) if isinstance(folder, Path) else folder.names()  # noqa: PTH208
        marker = next(filter(None, map(OUR_FOLDER.fullmatch, names)), None)

        def is_ours(name: str) -> bool:
            part = re.fullmatch(r"part-(\d{5,})\.(tsv|parquet)", name)
            is_counted = marker and part and int(part[1]) < float(marker[1] or "inf")
            return bool(is_counted or OUR_FOLDER.fullmatch(name)) and not (folder / name).is_dir()

        return sorted(name for name in names if not is_ours(name))


class LocalTarget(_Target):
    @property
    def path(self) -> Path:
        """Through any link, so that the link survives."""
        return Path(os.path.realpath(local_path(self.name)))

    def check(self) -> None:
        path = self.path
        if path.exists():
            if not (path.is_file() or path.is_dir()):
                raise UsageError(f"{self.name} is not a file or a folder.")
            self._check_existing(path, holds_input=any(_covers(path, f) for f in self.inputs))
        parent = next(folder for folder in path.parents if folder.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
            raise UsageError(f"Cannot write {self.name}: {parent} is not a writable folder.")

    @contextmanager
    def replacement(self) -> Iterator[Path]:
        """Yield a path to build the output at. It replaces the target only if all goes well."""
        path = self.path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with scratch_folder(path.parent, ".tweetgraph-") as staging:
                new = staging / "new"
                yield new
                for written in [*new.iterdir(), new] if new.is_dir() else [new]:
                    sync(written)
                with locked(path.parent):  # another run may have written it meanwhile
                    self.check()
                    _put_in_place(new, path)
                sync(path.parent)
        except OSError as error:
            raise TweetgraphError(f"Cannot write {self.name}: {error.strerror or error}.") from None


def _covers(path: Path, file: InputFile) -> bool:
    if file.name == STANDARD_INPUT:
        with suppress(OSError):
            return os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat())
    if file.path is None or file.is_copy:
        return False
    if path.is_dir():
        return Path(file.path).resolve().is_relative_to(path)
    return path.samefile(file.path)


def _put_in_place(new: Path, path: Path) -> None:
    if path.exists() and path.is_dir() == new.is_dir():
        shutil.copymode(path, new)  # a private result stays private
    if not path.exists() or (path.is_file() and new.is_file()):
        new.replace(path)
    elif not _exchange(new, path):
        # Outside the staging folder, so that a kill between the renames loses nothing.
        old = path.rename(path.with_name(f"{path.name}.replaced-{uuid.uuid4().hex[:8]}"))
        try:
            new.rename(path)
        except BaseException:
            old.rename(path)
            raise
        old.rename(new)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two paths in one step, where the system can: a rename will not replace a folder."""
    libc, here, swap = ctypes.CDLL(None), -100, 2
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(here, bytes(one), here, bytes(other), swap)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(bytes(one), bytes(other), swap)


class RemoteTarget(_Target):
    def _at(self, suffix: str = "") -> HadoopPath:
        return HadoopPath(self.session.spark, self.name.rstrip("/") + suffix)

    def check(self) -> None:
        path = self._at()
        if path.exists():
            holds_input = any(f"{file.name}/".startswith(f"{path.uri}/") for file in self.inputs)
            self._check_existing(path, holds_input=holds_input)

    @contextmanager
    def replacement(self) -> Iterator[Path]:
        token = uuid.uuid4().hex[:8]
        built = self.session.scratch / f"output-{token}"
        yield built
        path, new, old = self._at(), self._at(f".new-{token}"), self._at(f".replaced-{token}")
        try:
            new.upload(built)
            self.check()
            if path.exists():
                path.rename(old)
            new.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)
            new.delete()
        old.delete()
