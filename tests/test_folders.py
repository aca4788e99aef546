"""Folders as Spark, Hive and Delta leave them, and input that outgrows its size."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from tests.support import read_back, write

EDGES = [("ann/x", "bo", 2.0), ("ann/x", "cy", 1.0), ("bo", "cy", 4.0)]
FOLLOWS = {(src, dst): weight for src, dst, weight in EDGES}
TABLE = pa.table(list(zip(*EDGES, strict=True)), ["src", "dst", "weight"])


@pytest.mark.parametrize("form", ["parquet", "orc", "json", "csv"])
def test_partition_folders_give_their_column(tweetgraph, spark, tmp_path, form):
    frame = spark.createDataFrame(EDGES, "src string, dst string, weight double")
    frame.write.partitionBy("src").save(str(tmp_path / "source=tea/out"), form, header=True)
    for name in ("source=tea/out", "source=tea/out/*/part-*"):
        assert read_back(name, weighted=True)[1] == FOLLOWS


def test_a_null_partition_is_a_missing_id(tweetgraph):
    write("in/src=ann/a.csv", "dst\nbo\n")
    write("in/src=__HIVE_DEFAULT_PARTITION__/a.csv", "dst\nbo\n")
    assert "an id is missing" in tweetgraph.refusal("degrees in")


@pytest.mark.parametrize("partition_by", [None, ["src"]])
def test_a_delta_table_is_read_by_its_log(tweetgraph, partition_by):
    old = pa.table({"src": ["di"], "dst": ["ed"], "weight": [1.0]})
    write_deltalake("a table", old, partition_by=partition_by)
    write_deltalake("a table", TABLE, partition_by=partition_by, mode="overwrite")
    for name in ("a table", "a table/*", "."):
        assert read_back(name, weighted=True)[1] == FOLLOWS
    as_a_shell_would = " ".join(f"'{path}'" for path in Path("a table").iterdir())
    assert "di" not in tweetgraph.values(f"degrees {as_a_shell_would}")
    assert tweetgraph.totals["files_passed_over"] == 1

    Path(DeltaTable("a table").file_uris()[0].replace("%25", "%").replace("%20", " ")).unlink()
    assert "whose log lists" in tweetgraph.refusal("degrees 'a table'")


def test_a_delta_table_whose_columns_were_renamed(tweetgraph):
    """With column mapping, the names in the files are not the table's."""
    write_deltalake("t", TABLE, configuration={"delta.columnMapping.mode": "name"})
    assert "src" not in pq.read_schema(next(Path("t").rglob("*.parquet"))).names
    assert read_back("t", weighted=True)[1] == FOLLOWS


def test_a_streaming_sink_counts_only_committed_files(tweetgraph, spark, tmp_path):
    write("in/a.csv", "1,2\n")
    stream = spark.readStream.schema("src long, dst long").csv(str(tmp_path / "in")).writeStream
    stream = stream.trigger(availableNow=True).option("checkpointLocation", str(tmp_path / "state"))
    stream.start(str(tmp_path / "out"), format="parquet").awaitTermination()
    pq.write_table(pa.table({"src": [8], "dst": [9]}), "out/part-of-a-failed-batch.parquet")
    shutil.move("out", "moved")
    assert read_back("moved")[1] == {("1", "2"): 1}


@pytest.mark.parametrize(
    ("marker", "name"),
    [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_another_table_format_is_refused_by_name(tweetgraph, marker, name):
    write(f"t/{marker}", "{}")
    write("t/data/a.csv", "1,2\n")
    assert name in tweetgraph.refusal("degrees t")


@pytest.mark.parametrize("name", ["b.part", "b.tmp", "b.crdownload", "b._COPYING_", "_temporary/b"])
def test_an_unfinished_file_is_read_only_if_named_alone(tweetgraph, name):
    write("in/a", "1 2\n")
    write(f"in/{name}", "8 9\n")
    for inputs in ("in", "in/*", f"in/a in/{name}"):
        assert set(tweetgraph.values(f"degrees {inputs}")) == {"1", "2"}
        assert tweetgraph.totals["files_passed_over"] == 1
    assert set(tweetgraph.values(f"degrees in/{name}")) == {"8", "9"}


def test_links_count_once_and_a_broken_one_is_named(tweetgraph):
    write("in/a.txt", "tea\n")
    os.link("in/a.txt", "in/hard.txt")
    Path("in/soft.txt").symlink_to("a.txt")
    Path("in/.#lock").symlink_to("nowhere")
    assert tweetgraph.values("wordcount in") == {"tea": 1}
    Path("in/gone.txt").symlink_to("nowhere")
    assert "in/gone.txt is not a file" in tweetgraph.refusal("wordcount in")


class TestAFileThatUnpacksFarMore:
    SMALL = "--conf spark.tweetgraph.memory=8m"

    @pytest.fixture(autouse=True)
    def file(self, tweetgraph):
        write("e.txt.gz", gzip.compress(b"1 2\n2 3\n" * 500_000))

    def test_one_block_is_refused(self, tweetgraph):
        assert "will not fit" in tweetgraph.refusal(f"degrees e.txt.gz --blocks 1 {self.SMALL}")

    def test_a_graph_moves_to_the_executors(self, tweetgraph):
        assert tweetgraph.values(f"degrees e.txt.gz {self.SMALL}") == {"1": 0, "2": 1, "3": 1}
        assert tweetgraph.totals["blocks"] > 1

    def test_tweets_do_too(self, tweetgraph):
        totals = json.loads(tweetgraph.ok(f"wordcount e.txt.gz {self.SMALL} --json").out)
        assert totals["words"] == 2_000_000
        assert totals["spark"]
