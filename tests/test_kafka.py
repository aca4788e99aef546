"""The running median of a topic, on a real broker on loopback."""

import json
import os
import random
import shutil
import subprocess
import time
import uuid
from itertools import count
from pathlib import Path

import pytest

from tests.servers import SPARK_HOME, is_listening, kill_family, maven_jars, running
from tests.support import COMMAND, free_port, wait_until, write

pytestmark = pytest.mark.exhaustive
VERSION = "4.4.0"
STREAM = "--checkpoint state -o out.tsv"


class Broker:
    def __init__(self, address, java):
        self.address, self.java = address, java
        self.clock = count(int(time.time() * 1000) - 600_000)

    def tool(self, name, *words):
        command = [*self.java, f"org.apache.kafka.tools.{name}", "--bootstrap-server", self.address]
        subprocess.run([*command, *words], check=True, capture_output=True)

    def topic(self, partitions):
        self.name = f"posts-{uuid.uuid4().hex}"
        self.tool("TopicCommand", "--create", "--topic", self.name, f"--partitions={partitions}")
        return f"kafka://{self.address}/{self.name}"

    def send(self, messages):
        """Each is (partition, value), and gets a later time than the one before."""
        lines = "".join(
            f"{partition} {next(self.clock)} {'-' if value is None else value.encode().hex()}\n"
            for partition, value in messages
        )
        command = [*self.java, Path(__file__).with_name("Produce.java"), self.address, self.name]
        subprocess.run(command, input=lines.encode(), check=True, capture_output=True)


@pytest.fixture(scope="module")
def broker(spark, tmp_path_factory):
    folder, port, controller = tmp_path_factory.mktemp("kafka"), free_port(), free_port()
    wanted = (f"org.apache.kafka:{name}:{VERSION}" for name in ("kafka_2.13", "kafka-tools"))
    jars = [*maven_jars(spark, *wanted), *map(str, SPARK_HOME.glob("jars/scala-library*"))]
    java = ["java", "-Xmx512m", "-cp", os.pathsep.join(jars)]
    write(
        folder / "server.properties",
        f"""process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:{controller}
        controller.listener.names=CONTROLLER
        listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller}
        log.dirs=logs
        auto.create.topics.enable=false
        offsets.topic.replication.factor=1
        """,
    )
    storage = ["kafka.tools.StorageTool", "format", "-t", "A" * 21 + "Q", "-c", "server.properties"]
    subprocess.run([*java, *storage], cwd=folder, check=True, capture_output=True)
    with running([*java, "kafka.Kafka", "server.properties"], folder, lambda: is_listening(port)):
        yield Broker(f"127.0.0.1:{port}", java)


def saved():
    return json.loads(Path("state/state.json").read_text())


def counts():
    return [int(line.split()[1]) for line in Path("out.tsv").read_text().splitlines()[1:]]


def test_kills_change_no_byte(tweetgraph, broker):
    url, rng, posts = broker.topic(3), random.Random(1), []

    def send(many):
        new = [" ".join(map(str, range(rng.randint(1, 30)))) + "x" * 9000 for _ in range(many)]
        broker.send((rng.randrange(3), post) for post in new)
        posts.extend(new)

    def size():
        return Path("out.tsv").stat().st_size if Path("out.tsv").exists() else 0

    moments = [
        lambda _: Path("state/state.json").exists() and saved()["step_ends"],
        lambda before: size() > before,  # written, and perhaps not saved
        lambda before: saved()["output"]["size"] > before,  # saved, but only part of a step
        lambda _: sum(saved()["offsets"].values()) == len(posts),
    ]
    for moment in moments:
        send(1500)
        before = max(size(), 100)
        run = subprocess.Popen([COMMAND, "median", url, "--follow", *STREAM.split()])
        try:
            wait_until(lambda: run.poll() is not None or moment(before))  # noqa: B023
            assert run.poll() is None
        finally:
            kill_family(run)
    send(10)
    tweetgraph.ok(f"median {url} --once {STREAM}")
    write("all.txt", "\n".join(posts))
    tweetgraph.ok("median all.txt -o batch.tsv")
    assert Path("out.tsv").read_bytes() == Path("batch.tsv").read_bytes()


def test_text_json_repeats_and_a_new_partition(tweetgraph, broker):
    once = f"median {broker.topic(1)} --once {STREAM}"
    post = json.dumps({"id": 7, "text": "a b c"}, indent=2)
    broker.send([(0, "one\nline more words"), (0, post), (0, None), (0, post)])
    tweetgraph.ok(once)
    broker.tool("TopicCommand", "--alter", "--topic", broker.name, "--partitions=2")
    broker.send([(1, "b"), (0, '{"id": 8, "text": "cut sh'), (0, "a b")])
    assert "partition 0, offset 4" in tweetgraph.refusal(once)
    assert "Skipped 1 bad line" in tweetgraph.ok(f"{once} --skip-bad-lines").err
    assert (counts(), saved()["offsets"]) == ([4, 3, 1, 2], {"0": 6, "1": 1})


def test_a_stored_checkpoint_finishes_its_step_first(tweetgraph, broker):
    """It had counted "a", in a step that ends after two messages of partition 0."""
    shutil.copytree(Path(__file__).parent / "checkpoints/format-3", ".", dirs_exist_ok=True)
    broker.name = "stored"
    broker.tool("TopicCommand", "--create", "--topic", "stored", "--partitions=2")
    broker.send([(0, "a"), (1, "a b c"), (0, "a b")])
    tweetgraph.ok(f"median kafka://{broker.address}/stored --once {STREAM}")
    assert counts() == [1, 2, 3]


def test_deleted_offsets_are_an_error(tweetgraph, broker):
    once = f"median {broker.topic(1)} --once {STREAM}"
    broker.send([(0, "a")])
    tweetgraph.ok(once)
    broker.send([(0, "a b"), (0, "a b c")])
    gone = {"version": 1, "partitions": [{"topic": broker.name, "partition": 0, "offset": 2}]}
    broker.tool("DeleteRecordsCommand", "--offset-json-file", write("gone.json", json.dumps(gone)))
    assert "deleted before they were counted" in tweetgraph.refusal(once, 1)
    assert counts() == [1]


def test_a_topic_that_is_not_there(tweetgraph, broker):
    message = tweetgraph.refusal(f"median kafka://{broker.address}/absent --once {STREAM}", 1)
    assert (message.count("\n"), "UnknownTopic" in message) == (1, True), message
