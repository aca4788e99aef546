"""Edges for the one-machine peers, read and numbered by Polars, which beats their own readers."""

from pathlib import Path

import numpy as np
import polars as pl


def _read(path: Path) -> pl.DataFrame:
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    if path.suffix == ".jsonl":
        return pl.read_ndjson(path)
    if path.suffix == ".csv" or path.is_dir():
        return pl.read_csv(path / "*.csv" if path.is_dir() else path)
    return pl.read_csv(path, has_header=False, separator=" ")


class Edges:
    def __init__(self, path: str | Path, source: str = "0") -> None:
        src, dst, *weights = _read(Path(path)).get_columns()
        ends = pl.concat([src, dst]).alias("id")
        if ends.dtype == pl.String:
            categories = ends.cast(pl.Categorical)
            codes = categories.to_physical().to_numpy()
            self.ids = categories.unique().to_frame().sort(pl.col("id").to_physical())["id"]
        else:
            users = ends.to_frame().lazy().unique().with_row_index().collect()
            joined = ends.to_frame().lazy().join(users.lazy(), "id", "left", maintain_order="left")
            codes = joined.select("index").collect().to_series().to_numpy()
            self.ids = users["id"]
        self.src, self.dst = np.split(codes.view(np.int32), 2)
        self.weights = weights[0].to_numpy().astype(float) if weights else None
        self.source = self.ids.index_of(int(source)) if self.ids.dtype.is_integer() else 0

    def distinct(self, *, undirected: bool) -> tuple[np.ndarray, np.ndarray]:
        src, dst = self.src, self.dst
        if undirected:
            src, dst = np.minimum(src, dst)[src != dst], np.maximum(src, dst)[src != dst]
        keys = np.sort(src.astype(np.int64) << 32 | dst)
        keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
        return keys >> 32, keys & 0xFFFFFFFF

    def lowest_ids(self, groups: object) -> pl.Series:
        members = pl.DataFrame({"id": self.ids, "group": np.asarray(groups)})
        return members.select(pl.col("id").min().over("group")).to_series()
