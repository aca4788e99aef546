"""Compile the kernels ahead of their first use: `python -m tweetgraph.jobs.precompile`.

Numba compiles a kernel for the types that it meets, so this runs every job on invented input.
"""

import csv
import json
import random
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

from tweetgraph.graph.options import GraphOptions
from tweetgraph.jobs import catalog
from tweetgraph.jobs.main import exit_after, run

_USERS = 60
_OPTIONS = {
    "separation": ["--from 1", "--from 1 --to 2"],
    "dijkstra": ["--from 1"],
    "recommend": ["--for 1"],
    "similar": ["--for 1"],
    "subgraph": ["--around 1"],
    "components": ["", "--strong"],
    "wordcount": ["", "--kind hashtags", "--kind mentions", "--kind urls", "--kind terms"],
    "report": ["--tweets posts.csv"],
}
_MANY_FOLLOWS = 300_000  # enough for communities to use threads, and their own kernels
_OTHER_INPUTS = (
    "communities many.txt",
    "degrees follows.csv",
    "degrees follows.jsonl",
    "network posts.jsonl",
)


def _write_inputs() -> None:
    draw = random.Random(0).randrange
    follows = [(user, draw(_USERS), 1 + draw(9)) for user in range(_USERS) for _ in range(5)]
    posts = [
        {
            "id": number,
            "created_at": f"2024-03-{1 + number % 28:02}T12:00:00Z",
            "username": f"user{src}",
            "text": f"@user{dst} thé &amp; word{draw(500)}, #tag{weight} https://t.co/a{number}",
        }
        for number, (src, dst, weight) in enumerate(follows)
    ]
    named = [{"src": f"user{src}", "dst": f"user{dst}"} for src, dst, _ in follows]
    Path("follows.txt").write_text("".join(f"{s} {d} {w}\n" for s, d, w in follows))
    many = (f"{draw(20_000)} {draw(20_000)}\n" for _ in range(_MANY_FOLLOWS))
    Path("many.txt").write_text("".join(many))
    for name, records in (("follows", named), ("posts", posts)):
        Path(f"{name}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
        with Path(f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([records[0], *(each.values() for each in records)])


def _commands() -> Iterator[str]:
    for name in catalog.NAMES:
        given = (
            "follows.txt" if issubclass(catalog.find(name).options, GraphOptions) else "posts.csv"
        )
        output = "out.html" if name == "report" else "out.tsv"
        yield from (f"{name} {given} {more} -o {output}" for more in _OPTIONS.get(name, [""]))
    yield from (f"{command} -o out.tsv" for command in _OTHER_INPUTS)


def precompile() -> int:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _write_inputs()
        for command in _commands():
            # Local, whatever cluster the site's own settings name.
            run([*command.split(), "--overwrite", "--quiet"], {"spark.master": "local[*]"})
    return 0


if __name__ == "__main__":
    exit_after(precompile)
