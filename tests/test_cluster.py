"""spark-submit.sh, against a real standalone master and two workers on loopback."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
import pyspark
import pytest

from tests.support import COMMAND, EXAMPLES, ROOT, free_port, wait_until, write

SUBMIT = str(ROOT / "spark-submit.sh")
EXHAUSTIVE = pytest.mark.exhaustive
FOLLOWS, TWEETS = EXAMPLES / "follows.txt", EXAMPLES / "tweets.csv"
ENVIRONMENT = os.environ | {"TWEETGRAPH_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


class Cluster:
    def __init__(self, folder):
        self.folder, self.daemons = folder, []
        port, self.page = free_port(), free_port()
        self.url = f"spark://127.0.0.1:{port}"
        self._start("master.Master", "--port", port, "--webui-port", self.page)
        for name in "ab":
            sizes = ["--cores", 1, "--memory", "1g", "--webui-port", free_port()]
            self._start("worker.Worker", *sizes, "--work-dir", folder / name, self.url)
        # A Python that has the libraries, but not tweetgraph: without `site`, no .pth is read.
        self.python = write(
            folder / "python",
            f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH:{sysconfig.get_path("purelib")}" '
            f'exec "{sys.executable}" -S "$@"\n',
        )
        self.python.chmod(0o755)

    def _start(self, name, *words):
        home = Path(pyspark.__file__).parent
        command = [
            home / "bin/spark-class",
            f"org.apache.spark.deploy.{name}",
            "--host",
            "127.0.0.1",
        ]
        extra = {
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_DIRS": str(self.folder),
            "SPARK_SCALA_VERSION": "2.13",
        }
        extra["SPARK_MASTER_OPTS"] = "-Dspark.master.rest.enabled=false"
        with (self.folder / "daemons.log").open("a") as log:
            self.daemons.append(
                subprocess.Popen(
                    list(map(str, [*command, *words])),
                    env=ENVIRONMENT | extra,
                    stdout=log,
                    stderr=log,
                )
            )

    def workers(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with (
            suppress(OSError, ValueError),
            direct.open(f"http://127.0.0.1:{self.page}/json/") as page,
        ):
            return json.load(page)["aliveworkers"]
        return 0

    def executors(self):
        return [
            p
            for d in self.daemons[1:]
            for p in psutil.Process(d.pid).children()
            if p.name() == "java"
        ]

    def words(self):
        return [
            *("--master", self.url, "--executor-memory", "1g", "--driver-memory", "1g"),
            *("--conf", f"spark.pyspark.python={self.python}"),
            *("--conf", "spark.sql.shuffle.partitions=2"),
            *("--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.ui.enabled=false"),
        ]

    def stop(self):
        for daemon in self.daemons:
            for process in [*family(daemon), daemon]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            daemon.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        wait_until(lambda: cluster.workers() == 2)
        lacks = subprocess.run(
            [cluster.python, "-c", "import tweetgraph"], cwd="/", capture_output=True
        )
        assert b"No module named 'tweetgraph'" in lacks.stderr
        yield cluster
    finally:
        cluster.stop()


def outputs(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


@pytest.mark.slow
def test_a_cluster_gives_the_laptops_answers(tweetgraph, cluster):
    run = f"""
        graph = {{ input = "{FOLLOWS}", names = "{EXAMPLES}/users.tsv", blocks = 3 }}
        tweets = {{ input = "{TWEETS}" }}
        job = [
          {{ name = "triangles", output = "OUT/triangles.tsv" }},
          {{ name = "components", output = "OUT/components.csv" }},
          {{ name = "wordcount", shards = 3, output = "OUT/words" }},
          {{ name = "median", input = "-", format = "csv", output = "OUT/median.txt" }},
        ]"""
    write("cluster.toml", run.replace("OUT", "cluster"))
    write("laptop.toml", run.replace("OUT", "laptop").replace('"-"', f'"{TWEETS}"'))
    tweetgraph.ok("run laptop.toml --blocks 1")
    with TWEETS.open() as tweets:
        words = [SUBMIT, *cluster.words(), "run", "cluster.toml", "--json"]
        done = subprocess.run(words, env=ENVIRONMENT, stdin=tweets, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["jobs"][0]["master"] == cluster.url
    assert "WARN" not in done.stderr
    assert outputs("cluster") == outputs("laptop")


@pytest.mark.parametrize(
    ("engine", "rounds"),
    # With no memory in the driver, the executors read even a small file.
    [
        pytest.param("--blocks 4", 80, marks=pytest.mark.slow),
        pytest.param("--engine graphframes --conf spark.tweetgraph.memory=1", 12, marks=EXHAUSTIVE),
    ],
    indirect=["engine"],
)
def test_losing_an_executor_changes_no_rank(tweetgraph, cluster, engine, rounds):
    # Without damping the ranks on a cycle never settle, so a lost or repeated round would show.
    write("e.txt", "".join(f"{n} {(n + 1) % 97}\n" for n in range(97)) + "100 1\n101 1\n102 5\n")
    job = f"pagerank e.txt --iterations {rounds} --damping 1"
    words = [SUBMIT, *f"{job} {engine} -o rank.txt".split(), *cluster.words()]
    with subprocess.Popen(words, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as run:
        assert any("PageRank, round" in line for line in run.stderr)
        cluster.executors()[0].kill()
        rest = run.stderr.read()
    assert run.returncode == 0, rest
    ranks = {
        user: float(rank)
        for user, rank in map(str.split, Path("rank.txt").read_text().splitlines())
    }
    assert ranks == pytest.approx(tweetgraph.values(job), abs=1e-12)
    assert not list(Path().glob("tweetgraph-*"))


@pytest.mark.slow
def test_spark_submit_runs_locally_and_passes_on_the_status(tweetgraph):
    write("graph.py", "raise SystemExit('the user's own module')")
    words = [SUBMIT, "separation", FOLLOWS, "--json", "--from"]
    done = subprocess.run([*words, "1"], env=ENVIRONMENT, capture_output=True, text=True)
    assert json.loads(done.stdout)["reached"] == 290
    done = subprocess.run([*words, "nobody"], env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith("Error: There is no user nobody in the graph.\n")


@pytest.mark.parametrize("program", [pytest.param(COMMAND, marks=EXHAUSTIVE), SUBMIT])
@pytest.mark.slow
def test_a_local_run_stays_on_loopback_and_ctrl_c_leaves_nothing(
    tweetgraph, tmp_path_factory, program
):
    scratch = tmp_path_factory.mktemp("tmp")
    environment = os.environ | {"TWEETGRAPH_PYTHON": sys.executable, "TMPDIR": str(scratch)}
    words = [program, "pagerank", FOLLOWS, "--blocks", "2", "--iterations", "2000", "-o", "x.tsv"]
    with subprocess.Popen(words, env=environment, stderr=subprocess.PIPE, text=True) as run:
        assert any("PageRank, round" in line for line in run.stderr)
        members = [psutil.Process(run.pid), *family(run)]
        pids = {process.pid for process in members}
        sockets = [s for s in psutil.net_connections() if s.pid in pids and s.status == "LISTEN"]
        run.send_signal(signal.SIGINT)
        rest = run.stderr.read()
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} == {"127.0.0.1"}
    assert (run.returncode, "Traceback" in rest) == (130, False), rest
    wait_until(lambda: not any(map(is_alive, members)), 20)
    assert list(scratch.iterdir()) == list(Path().iterdir()) == []


@pytest.mark.parametrize("program", [[SUBMIT], [COMMAND]])
def test_a_missing_java_gets_one_line(tweetgraph, program):
    words = [*program, "degrees", FOLLOWS, "--blocks", "2", "--quiet"]
    done = subprocess.run(
        words, env=os.environ | {"JAVA_HOME": "/nowhere"}, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "Install Java 25" in done.stderr


def test_an_output_that_would_vanish_with_the_driver_is_refused(tweetgraph):
    write("jobs/run.toml", 'job = [{ name = "degrees", input = "/e.txt", output = "out.tsv" }]')
    for job in (["degrees", "/e.txt", "-o", "out.tsv"], ["run", Path("jobs/run.toml").absolute()]):
        words = [SUBMIT, *job, "--master", "yarn", "--deploy-mode", "cluster"]
        done = subprocess.run(words, env=ENVIRONMENT, capture_output=True, text=True)
        assert (done.returncode, "out.tsv would be lost" in done.stderr) == (2, True), done.stderr


@pytest.mark.slow
def test_a_failure_in_spark_gets_no_trace(tweetgraph):
    done = subprocess.run([COMMAND, "degrees", "nowhere://e.txt"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-2].endswith('No FileSystem for scheme "nowhere"')
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_missing_jar_gets_one_line_with_its_coordinates(tweetgraph):
    words = [COMMAND, "degrees", FOLLOWS, "--engine", "graphframes", "--quiet"]
    words += ["--conf", "spark.tweetgraph.graphframesJars=absent.jar"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "io.graphframes:graphframes-spark" in done.stderr
