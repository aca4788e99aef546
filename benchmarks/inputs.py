"""The benchmark's inputs. Each is made from a fixed seed on first use, then kept."""

import gzip
import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numba
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

WORK = Path(os.environ.get("TWEETGRAPH_BENCH_DIR", Path(__file__).parent / "work"))
BATCH = 4_000_000
FILES_IN_A_FOLDER = 10_000

Pairs = Iterator[tuple[np.ndarray, np.ndarray]]


def sparse_ids(count: int, rng: np.random.Generator) -> np.ndarray:
    """Nine-digit ids in no order, so that no reader can use an id as an index."""
    return rng.choice(900_000_000, count, replace=False) + 100_000_000


@numba.njit(cache=True)
def _rmat_pairs(rng: np.random.Generator, scale: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    src, dst = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    for row in range(rows):
        for _ in range(scale):
            draw = rng.random()  # Graph500's quadrants: 0.57, 0.19, 0.19, 0.05
            src[row] = 2 * src[row] + (draw >= 0.76)
            dst[row] = 2 * dst[row] + ((draw >= 0.57) ^ (draw >= 0.76) ^ (draw >= 0.95))
    return src, dst


def rmat(scale: int, rows: int) -> Pairs:
    rng = np.random.default_rng(1)
    ids = sparse_ids(2**scale, rng)
    for _ in range(rows // BATCH):
        src, dst = _rmat_pairs(rng, scale, BATCH)
        yield ids[src], ids[dst]


def circles(users: int = 1_500_000, follows: int = 6) -> Pairs:
    """Unlike R-MAT: few follows each, mostly inside circles of 200, and snowflake-sized ids."""
    rng = np.random.default_rng(2)
    ids = rng.choice(2**62, users, replace=False)
    src = np.repeat(np.arange(users), follows)
    nearby = src // 200 * 200 + rng.integers(0, 200, len(src))
    famous = (users * rng.random(len(src)) ** 4).astype(np.int64)
    yield ids[src], ids[np.where(rng.random(len(src)) < 0.8, nearby, famous)]


def sparse(users: int = 8_000_000) -> Pairs:
    """Two follows each, so that whatever is paid for every user shows."""
    rng = np.random.default_rng(5)
    ids = sparse_ids(users, rng)
    for _ in range(2):
        yield ids, ids[(users * rng.random(users) ** 2).astype(np.int64)]


def crawl(users: int = 2_500_000) -> Pairs:
    """Rows by follower, as a crawler writes them, with short old ids beside long new ones.

    This is the untuned shape: time it, but do not profile it.
    """
    rng = np.random.default_rng(6)
    old, new = rng.choice(2**32, users // 3, replace=False), rng.choice(2**60, users, replace=False)
    ids = np.r_[np.sort(old), np.sort(new[len(old) :]) + 2**59]
    crawled = rng.permutation(users)[: users // 6]
    src = np.repeat(crawled, np.minimum(rng.lognormal(3, 1.3, len(crawled)), 5000).astype(int) + 1)
    peers = (src + rng.geometric(1 / 3000, len(src))) % users
    older = (users * rng.random(len(src)) ** 3).astype(np.int64)
    yield ids[src], ids[np.where(rng.random(len(src)) < 0.4, peers, older)]


def three_lines() -> Pairs:
    yield np.array([1, 2, 3]), np.array([2, 3, 1])


def twitter() -> Pairs:
    with gzip.open(Path(os.environ["TWEETGRAPH_DATA"]) / "snap/twitter_combined.txt.gz") as file:
        yield tuple(np.loadtxt(file, np.int64).T)


GRAPHS: dict[str, Callable[[], Pairs]] = {
    "three-lines": three_lines,
    "twitter": twitter,
    "circles": circles,
    "sparse": sparse,
    "crawl": crawl,
    "rmat-24m": partial(rmat, 20, 24_000_000),
    "rmat-240m": partial(rmat, 23, 240_000_000),
}


def made(name: str, write: Callable[[Path], None]) -> Path:
    if not (path := WORK / name).exists():
        WORK.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(unfinished := WORK / f"unfinished-{name}", ignore_errors=True)
        write(unfinished)
        unfinished.rename(path)
    return path


def _write_lines(tables: Iterator[pa.Table], path: Path, separator: str = " ") -> None:
    """Only CSV gets a header."""
    options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    with gzip.open(path, "wb", 6) if path.suffix == ".gz" else path.open("wb") as file:
        for number, table in enumerate(tables):
            if path.suffix == ".csv" and number == 0:
                file.write(f"{','.join(table.column_names)}\n".encode())
            csv.write_csv(table, file, options)


def _write_json(tables: Iterator[pa.Table], path: Path) -> None:
    with path.open("wb") as file:
        for table in tables:
            pl.DataFrame(table).write_ndjson(file)


def _write_folder(tables: Iterator[pa.Table], folder: Path) -> None:
    folder.mkdir()
    whole = pa.concat_tables(tables)
    rows = -(-len(whole) // FILES_IN_A_FOLDER)
    for start in range(0, len(whole), rows):
        _write_lines(iter([whole[start : start + rows]]), folder / f"{start:09}.csv", ",")


_WRITERS = {
    "txt": _write_lines,
    "txt.gz": _write_lines,
    "csv": partial(_write_lines, separator=","),
    "parquet": lambda tables, path: pq.write_table(pa.concat_tables(tables), path),
    "jsonl": _write_json,
    "folder": _write_folder,
}


def graph_file(name: str, *, weighted: bool = False) -> Path:
    """Such as crawl.txt, crawl.parquet, or crawl-text.csv for text ids."""
    stem, _, form = name.partition(".")

    def tables() -> Iterator[pa.Table]:
        for src, dst in GRAPHS[stem.removesuffix("-text")]():
            columns = {"src": pa.array(src), "dst": pa.array(dst)}
            if stem.endswith("-text"):
                columns = {
                    key: pc.binary_join_element_wise("user", ids.cast(pa.string()), "_")
                    for key, ids in columns.items()
                }
            if weighted:
                columns["weight"] = pa.array((src + dst) % 255 + 1)
            yield pa.table(columns)

    return made(
        f"{stem}{'-weighted' if weighted else ''}.{form}", partial(_WRITERS[form], tables())
    )


def invented_words(rng: np.random.Generator, size: int) -> pa.Array:
    lengths = np.minimum(2 + np.log2(np.arange(size) + 2) / 3, 9).astype(int)
    lengths += rng.integers(0, 3, size)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyzé"))[rng.integers(0, 27, (size, 11))]
    spelled = letters.view("U11").ravel().tolist()
    return pa.array([word[:length] for word, length in zip(spelled, lengths, strict=True)])


def by_zipf(rng: np.random.Generator, values: pa.Array, count: int) -> pa.Array:
    return values.take((len(values) ** rng.random(count)).astype(np.int64) - 1)


def tweets_file(count: int) -> Path:
    """Tweets of 5 to 30 words, drawn by Zipf's law from two million: 125 bytes a tweet."""

    def tables() -> Iterator[pa.Table]:
        rng = np.random.default_rng(3)
        words = invented_words(rng, 2_000_000)
        for _ in range(count // 100_000):
            offsets = np.r_[0, np.cumsum(rng.integers(5, 31, 100_000))].astype(np.int32)
            drawn = by_zipf(rng, words, offsets[-1])
            yield pa.table([pc.binary_join(pa.ListArray.from_arrays(offsets, drawn), " ")], ["t"])

    # They are one column that holds spaces, so their separator must be something else.
    return made(f"tweets-{count}.txt", partial(_write_lines, tables(), separator="\t"))
