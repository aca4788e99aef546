"""Reach any URI that Spark reads, through its Hadoop file systems and with its credentials."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pyspark.sql import SparkSession

from tweetgraph.spark.connect import require_classic


class HadoopPath:
    def __init__(self, spark: SparkSession, uri: str) -> None:
        advice = "Read it as sql:SELECT * FROM parquet.`URI`, and write a path or table:NAME."
        require_classic(spark, uri, advice)
        self.spark = spark
        self._package: Any = spark._jvm.org.apache.hadoop.fs  # type: ignore[union-attr]
        self._path = self._package.Path(uri)
        self._system = self._path.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf())
        self.uri: str = self._system.makeQualified(self._path).toString()

    def __truediv__(self, name: str) -> HadoopPath:
        return HadoopPath(self.spark, f"{self.uri}/{name}")

    def exists(self) -> bool:
        return bool(self._system.exists(self._path))

    def is_dir(self) -> bool:
        return bool(self._system.isDirectory(self._path))

    def names(self) -> list[str]:
        return [entry.getPath().getName() for entry in self._system.listStatus(self._path)]

    def files(self) -> Iterator[tuple[str, str, int]]:
        """Each file that this path or glob covers: its URI, its path below the match, its size."""
        is_plain = self.exists()
        found = [self._system.getFileStatus(self._path)] if is_plain else self._glob()
        for match in found:
            listing = self._system.listFiles(match.getPath(), True)
            while listing.hasNext():
                entry = listing.next()
                uri = entry.getPath().toString()
                below = uri.removeprefix(match.getPath().toString()).lstrip("/")
                yield uri, below or ("" if is_plain else uri.rpartition("/")[2]), entry.getLen()

    def _glob(self) -> list[Any]:
        return list(self._system.globStatus(self._path) or [])

    def open(self, mode: Literal["rb"] = "rb") -> io.BufferedReader:
        """Slow, since every byte crosses Py4J: for a file's head or footer only."""
        size = self._system.getFileStatus(self._path).getLen()
        return io.BufferedReader(_Reader(self._system.open(self._path), size))

    def download(self, path: Path) -> None:
        self._system.copyToLocalFile(False, self._path, self._package.Path(str(path)), True)

    def upload(self, path: Path) -> None:
        self._system.copyFromLocalFile(self._package.Path(str(path)), self._path)

    def rename(self, target: HadoopPath) -> None:
        if not self._system.rename(self._path, target._path):
            raise OSError(f"{self.uri} could not be renamed to {target.uri}")

    def make_private_folder(self) -> None:
        self._system.mkdirs(self._path, self._package.permission.FsPermission("770"))

    def delete(self) -> None:
        self._system.delete(self._path, True)


class _Reader(io.RawIOBase):
    def __init__(self, stream: Any, size: int) -> None:
        self._stream, self._size, self._position = stream, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        self._stream.seek(self._position)
        data = self._stream.readNBytes(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()
