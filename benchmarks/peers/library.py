"""tweetgraph's library on a Polars frame. Only the call counts, with our own imports in it."""

import sys
from pathlib import Path

import polars as pl

from benchmarks.peers.phases import timed


def main(_tool: str, path: str, output: str, _source: str, job: str) -> None:
    edges = pl.read_parquet(path)
    with timed("compute"):
        import tweetgraph

        options = {"iterations": 20} if job == "pagerank" else {}
        result = getattr(tweetgraph, job)(edges, **options)
    Path(output, job).mkdir()
    result.write_csv(Path(output, job, "part"), separator="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
