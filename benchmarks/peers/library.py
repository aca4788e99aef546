"""tweetgraph's library, in a script. Arguments: path|polars INPUT OUTPUT_FOLDER SOURCE JOB."""

import sys
from pathlib import Path

import polars as pl

import tweetgraph
from benchmarks.jobs import output_name, request

_KEYWORDS = {"from": "source", "for": "user"}


def main(given: str, path: str, output: str, source: str, label: str) -> None:
    name, options = request(label, source)
    job, target = getattr(tweetgraph, name), Path(output, output_name(label))
    options = {_KEYWORDS.get(flag, flag): value for flag, value in options.items()}
    if label == "posts-report":
        job(tweets=path, output=target)
    elif label == "report":
        job(path, output=target)
    else:
        rows = job(pl.read_parquet(path) if given == "polars" else path, **options)
        pl.DataFrame(rows).write_csv(target, separator="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
