"""The manual's recipe for YARN, on Hadoop's own mini cluster on loopback."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.servers import SPARK_HOME, maven_jars, running
from tests.support import EXAMPLES, ROOT, wait_until, write

pytestmark = pytest.mark.exhaustive  # without Hadoop's native code, unpacking takes minutes
JARS = SPARK_HOME / "jars"
RECIPE = re.search(
    r"## YARN.*?```console\n(.*?)```", (ROOT / "docs/clusters.md").read_text(), re.S
)[1]
PACKING, SUBMITTING = RECIPE.split("\n\n")


class Hadoop:
    def __init__(self, folder):
        self.folder, self.process = folder, None
        (folder / "conf").mkdir()
        path = f"{folder}/conf{os.pathsep}{JARS}/*"
        self.shell = ["java", "-cp", path, "org.apache.hadoop.fs.FsShell"]
        self.environment = os.environ | {
            "JAVA_HOME": str(Path(shutil.which("java")).resolve().parent.parent),
            "HADOOP_CONF_DIR": str(folder / "conf"),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "TWEETGRAPH_PYTHON": sys.executable,
        }

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def fs(self, *words):
        return subprocess.check_output([*self.shell, *words], text=True)

    def logs(self):
        found = self.folder.glob("target/test/data/*/*/*logDir*/*/*/stdout")
        return "".join(path.read_text() for path in found)

    def executors(self):
        return [
            p for p in self.family() if p.name() == "java" and "ExecutorBackend" in str(p.cmdline())
        ]


@pytest.fixture(scope="module")
def hadoop(spark, tmp_path_factory):
    version = next(JARS.glob("hadoop-client-api-*.jar")).stem.rpartition("-")[2]
    wanted = [f"org.apache.hadoop:hadoop-client-minicluster:{version}", "junit:junit:4.13.2"]
    wanted += ["org.mockito:mockito-core:4.11.0", "org.junit.jupiter:junit-jupiter-api:5.10.2"]
    wanted += [f"org.bouncycastle:{name}-jdk18on:1.78.1" for name in ("bcprov", "bcpkix")]
    classpath = os.pathsep.join([f"{JARS}/*", *maven_jars(spark, *wanted)])
    java = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xmx1g", "-cp", classpath]
    cluster = Hadoop(folder := tmp_path_factory.mktemp("hadoop"))
    for name in ("requirements", "spark-submit.sh"):
        (folder / name).symlink_to(ROOT / name)
    options = {"stdin": subprocess.PIPE, "env": cluster.environment}
    command, is_ready = [*java, ROOT / "tests/MiniHadoop.java"], (folder / "ready").exists
    with running(command, folder, is_ready, **options) as cluster.process:
        hdfs = f'hdfs() {{ shift; {shlex.join(cluster.shell)} "$@"; }}'
        subprocess.run(["bash", "-ec", f"{hdfs}\n{PACKING}"], cwd=folder, check=True)
        shutil.rmtree(folder / "env")
        yield cluster
    shutil.rmtree(folder)


@pytest.mark.parametrize("mode", ["client", "cluster"])
def test_a_job_survives_a_lost_container(tweetgraph, hadoop, mode):
    # Without damping the ranks on a cycle never settle, so a lost or repeated round would show.
    write("e.txt", "".join(f"{n} {(n + 1) % 97}\n" for n in range(97)) + "100 1\n101 1\n102 5\n")
    hadoop.fs("-mkdir", f"/{mode}")
    hadoop.fs("-put", "e.txt", str(EXAMPLES / "tweets.csv"), f"/{mode}")
    run = write(
        "run.toml",
        """
        [[job]]
        name = "pagerank"
        input = "HERE/e.txt"
        output = "HERE/rank.txt"
        iterations = 40
        damping = 1
        blocks = 5
        [[job]]
        name = "wordcount"
        input = "HERE/tweets.csv"
        output = "HERE/words.txt"
        """.replace("HERE", f"hdfs:///{mode}"),
    )
    options = SUBMITTING[SUBMITTING.index("--master") :].strip().replace("cluster", mode)
    small = "--num-executors 2 --executor-memory 1g --driver-memory 2g -c spark.ui.enabled=false"
    command = f"./spark-submit.sh run {run.absolute()} {options} {small}"
    with Path("said").open("w") as said:
        settings = {"cwd": hadoop.folder, "env": hadoop.environment, "stderr": said, "stdout": said}
        job = subprocess.Popen(["bash", "-c", f"exec {command}"], **settings)

    def is_running():
        assert job.poll() is None, Path("said").read_text()[-2000:] + hadoop.logs()
        return "PageRank, round" in Path("said").read_text() + hadoop.logs()

    try:
        wait_until(is_running, 600)
        ours = {hadoop.process.pid, *(process.pid for process in hadoop.family())}
        listening = [s for s in psutil.net_connections() if s.pid in ours and s.status == "LISTEN"]
        assert {s.laddr.ip.removeprefix("::ffff:") for s in listening} == {"127.0.0.1"}
        hadoop.executors()[0].kill()
        assert job.wait(600) == 0, Path("said").read_text()[-2000:] + hadoop.logs()
    finally:
        job.terminate()
    for name, words in [
        ("rank", "pagerank e.txt --iterations 40 --damping 1"),
        ("words", f"wordcount {EXAMPLES}/tweets.csv"),
    ]:
        rows = map(str.split, hadoop.fs("-cat", f"/{mode}/{name}.txt").splitlines())
        assert {key: float(n) for key, n in rows} == pytest.approx(tweetgraph.values(words))
