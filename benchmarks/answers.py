"""Check that a tool's answer is the command's."""

from pathlib import Path

import numpy as np
import pandas as pd

_COLUMNS = {"degrees": "degree", "median": "median"}


def read_answer(output: Path, job: str, *, has_header: bool) -> pd.Series:
    whole = output / f"{job}.tsv"
    files = [whole] if whole.exists() else sorted((output / job).glob("part*"))
    options = {"sep": "\t", "keep_default_na": False, "na_values": [""], "index_col": 0}
    if job == "network":
        options["index_col"] = [0, 1]
    header = 0 if has_header else None
    rows = pd.concat(pd.read_csv(f, header=header, **options) for f in files if f.stat().st_size)
    return (rows[_COLUMNS[job]] if has_header and job in _COLUMNS else rows.iloc[:, 0]).sort_index()


def require_agreement(job: str, ours: pd.Series, theirs: pd.Series) -> None:
    if job == "stats":
        ours = ours[theirs.index]  # the peer works out only some of the figures
    if job == "wordcount":  # the peer leaves HTML's escapes as they are
        ours, theirs = (counts.drop(["&", "&amp;"], errors="ignore") for counts in (ours, theirs))
    assert ours.index.equals(theirs.index), f"{job}: the rows differ"
    if job in ("pagerank", "recommend"):
        # GraphX drops the rank of users who follow nobody, so 20 rounds of it are only near ours.
        distance = np.abs(ours / ours.sum() - theirs / theirs.sum()).sum()
        assert distance < 0.05, f"{job}: the ranks differ by {distance} in sum"
    elif "f" in (ours.dtype.kind, theirs.dtype.kind):
        assert np.allclose(ours, theirs, 1e-9, 0, equal_nan=True), f"{job}: the figures differ"
    elif job != "communities":  # a heuristic: tools differ, and the tests check ours
        assert np.array_equal(ours, theirs), f"{job}: the values differ"
