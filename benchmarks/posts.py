"""Invented posts with ids, authors and times, as CSV, Parquet and the full JSON of API v1.1."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from benchmarks.inputs import by_zipf, invented_words, made

_BATCH = 50_000
# Each is about 1 GB, and the JSON 3 GB.
POSTS = {"csv": 5_000_000, "parquet": 8_000_000, "jsonl": 550_000}
FILES = {"csv": 5_000, "parquet": 5_000, "jsonl": 1_000}
_POSTS_IN_A_FILE = 200


def _glued(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")


def _tables(count: int) -> Iterator[pa.Table]:
    rng = np.random.default_rng(4)
    words = invented_words(rng, 500_000)
    users = _glued("u", pa.array(rng.permutation(500_000)).cast(pa.string()), "_tea")
    tags = _glued("#", words[:50_000])
    for first in range(0, count, _BATCH):
        size = min(_BATCH, count - first)
        offsets = np.r_[0, np.cumsum(rng.integers(5, 31, size))].astype(np.int32)
        drawn, kinds = by_zipf(rng, words, offsets[-1]), rng.random(offsets[-1])
        links = _glued(
            "https://t.co/", pa.array(rng.integers(10**9, 10**10, len(drawn))).cast(pa.string())
        )
        for share, other in (
            (0.09, _glued(drawn, "\n", by_zipf(rng, words, len(drawn)))),
            (0.08, _glued("@", by_zipf(rng, users, len(drawn)))),
            (0.04, by_zipf(rng, tags, len(drawn))),
            (0.012, links),
            (0.002, "&amp;"),
        ):
            drawn = pc.if_else(kinds < share, other, drawn)
        numbers = first + np.arange(size)
        yield pa.table(
            {
                "id": 1_700_000_000_000_000_000 + numbers * 4_194_304_001,
                "created_at": pa.array(1_700_000_000 + numbers, pa.timestamp("s", "UTC")),
                "username": users.take((len(users) * rng.random(size) ** 3).astype(int)),
                "text": pc.binary_join(pa.ListArray.from_arrays(offsets, drawn), " "),
                "likes": rng.integers(0, 100, size),
            }
        )


def _api_object(post: dict) -> dict:
    """With as many fields as the API's, most of them about the user."""
    user = {"screen_name": post["username"], "id_str": "7", "description": "tea " * 35}
    user |= {f"profile_field_{n}": f"https://pbs.example/{n}/a_picture.png" for n in range(32)}
    user |= {f"setting_number_{n}": n % 2 == 0 for n in range(40)}
    place = {f"coordinate_{n}": [n * 1.25, -n * 0.5] for n in range(24)}
    entities = {"hashtags": [], "urls": [], "user_mentions": [{"indices": [0, 9], "id": 8}] * 8}
    return {
        "created_at": post["created_at"].strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "id": post["id"],
        "id_str": str(post["id"]),
        "full_text": post["text"],
        "entities": entities,
        "user": user,
        "place": place,
        **{f"in_reply_to_{name}": None for name in ("status_id", "user_id", "screen_name")},
        **{f"counter_number_{n}": post["likes"] for n in range(20)},
        "lang": "en",
    }


def _write(tables: Iterator[pa.Table], path: Path) -> None:
    with path.open("wb") as file:
        if path.suffix == ".jsonl":
            for table in tables:
                lines = (json.dumps(_api_object(post)) + "\n" for post in table.to_pylist())
                file.write("".join(lines).encode())
            return
        first = next(tables)
        writer = pq.ParquetWriter if path.suffix == ".parquet" else csv.CSVWriter
        with writer(file, first.schema) as out:
            for table in chain([first], tables):
                out.write_table(table)


def _write_folder(form: str, folder: Path) -> None:
    folder.mkdir()
    posts = pa.concat_tables(_tables(FILES[form] * _POSTS_IN_A_FILE))
    for start in range(0, len(posts), _POSTS_IN_A_FILE):
        _write(iter([posts[start : start + _POSTS_IN_A_FILE]]), folder / f"{start:07}.{form}")


def posts_file(name: str) -> Path:
    """Such as posts.csv, 2m-posts.csv, or the folder folder-posts.csv."""
    form = name.rpartition(".")[2]
    if name.startswith("folder"):
        return made(name, partial(_write_folder, form))
    return made(name, partial(_write, _tables(2_000_000 if name.startswith("2m") else POSTS[form])))
