"""Inputs and outputs through Hadoop's own file systems: a mount table, and S3 on loopback."""

import gzip
import io
import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest

from tests.support import COMMAND, free_port, write


@pytest.mark.parametrize("odd", [pa.int32(), pa.uint32()], ids=str)
def test_parquet_is_the_same_by_uri_as_by_path(tweetgraph, spark, tmp_path, odd):
    spark.conf.set(f"fs.viewfs.mounttable.{odd}.link./data", tmp_path.as_uri())
    Path("e").mkdir()
    seen = pa.array([1], pa.timestamp("ns"))
    pq.write_table(pa.table({"seen": seen, "src": [1], "dst": [2**40]}), "e/a.parquet")
    narrow = pa.array([3], odd)
    pq.write_table(pa.table({"dst": narrow, "src": narrow, "seen": seen}), "e/b.parquet")
    expected = {"1": 0, "3": 1, str(2**40): 1}
    assert tweetgraph.values("degrees e --blocks 2") == expected
    assert tweetgraph.values(f"degrees viewfs://{odd}/data/e --blocks 2") == expected
    spark.conf.unset(f"fs.viewfs.mounttable.{odd}.link./data")


@pytest.fixture
def bucket(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    # The server would say "100 Continue" twice, which Amazon's client takes for an error.
    monkeypatch.setattr("werkzeug.serving.WSGIRequestHandler.handle_expect_100", lambda _: True)
    port = free_port()
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    keys = {
        "aws_access_key_id": "test",
        "aws_secret_access_key": "test",
        "region_name": "us-east-1",
    }
    yield (
        boto3.resource("s3", endpoint_url=f"http://127.0.0.1:{port}", **keys).create_bucket(
            Bucket="data"
        ),
        port,
    )
    server.stop()


def s3_options(port):
    hadoop = next((Path(pyspark.__file__).parent / "jars").glob("hadoop-client-api-*.jar"))
    s3a = {
        "endpoint": f"http://127.0.0.1:{port}",
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
        "attempts.maximum": "1",
        "retry.limit": "1",
        "access.key": "test",
        "secret.key": "test",
        # Only these keys: the default chain would go on to ask a cloud's metadata address.
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
    }
    settings = [f"spark.hadoop.fs.s3a.{key}={value}" for key, value in s3a.items()]
    settings.append(
        f"spark.jars.packages=org.apache.hadoop:hadoop-aws:{hadoop.stem.rpartition('-')[2]}"
    )
    settings += ["spark.tweetgraph.inProcess=false", "spark.sql.files.maxPartitionBytes=100k"]
    return [word for setting in settings for word in ("--conf", setting)]


@pytest.mark.exhaustive  # the connector is a download of 650 MB
def test_s3(tweetgraph, bucket):
    bucket, port = bucket
    parquet = io.BytesIO()
    pq.write_table(pa.table({"dst": [30_002], "src": [30_001]}), parquet)
    chain = "".join(f"{n},{n + 1}\r\n" for n in range(30_000))
    for name, content in {
        "edges/a b.csv": f"Title\r\nsrc,dst\r\n{chain}".encode(),
        "edges/b.txt.gz": gzip.compress(b"30000 30001\n"),
        "edges/c.parquet": parquet.getvalue(),
        "edges/_SUCCESS": b"",
        "tweets/1.txt": "é\n".encode(),
        "tweets/2.txt": b"a b c\n" * 40_000,
        "odd/_t.csv": b'text\n"a\nb"\n',
        "bad.csv": f"{chain}7,\n".encode(),
        "out/size.tsv": b"old",
    }.items():
        bucket.put_object(Key=name, Body=content)
    write(
        "run.toml",
        """job = [
          { name = "components", input = "s3a://data/edges", blocks = 2, output = "spread.txt" },
          { name = "components", input = "s3a://data/edges/*", output = "whole.txt" },
          { name = "median", input = "s3a://data/tweets", output = "median.txt" },
          { name = "median", input = "s3a://data/odd", output = "s3a://data/out/size.tsv" },
          { name = "degrees", input = "s3a://data/bad.csv", blocks = 2 },
        ]""",
    )
    words = [COMMAND, "run", "run.toml", "--overwrite", *s3_options(port)]
    environment = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True)

    assert "s3a://data/bad.csv, line 30001: an id is missing" in done.stderr, done.stderr
    expected = "".join(f"{n}\t0\n" for n in range(30_003))
    assert Path("spread.txt").read_text() == Path("whole.txt").read_text() == expected
    assert Path("median.txt").read_text().split() == ["1.00", "2.00", *["3.00"] * 39_999]
    stored = {o.key: o.get()["Body"].read() for o in bucket.objects.filter(Prefix="out/size")}
    assert stored == {"out/size.tsv": b"tweet\tunique_words\tmedian\n1\t2\t2\n"}
