import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import write
from tweetgraph import allowance
from tweetgraph.jobs.cli import parse
from tweetgraph.jobs.submit.words import split_words
from tweetgraph.settings import Settings, read_properties

PROPERTIES = (
    "! a comment\r\n"
    "spark.master: yarn\r\n"
    "  spark.driver.memory = 2g \t\r\n"
    "spark.jars a.jar,\\\r\n    b.jar\r\n"
    "spark.app.name=caf\\u00e9 \\= tea\\: #1\r\n"
    "spark.odd\\ key C:\\\\tea\\n\r\n"
    "other.key 1\r\n"
)


def test_properties_are_read_as_spark_reads_them(spark, tmp_path):
    path = write(tmp_path / "spark-defaults.conf", PROPERTIES)
    theirs = spark._jvm.org.apache.spark.util.Utils.getPropertiesFromFile(str(path))
    ours = read_properties(path)
    assert len(ours) == theirs.size() - 1
    assert ours == {key: theirs.apply(key) for key in ours}


def submitted(words):
    ours, spark = split_words(["degrees", "e.txt", *map(str, words)])
    return spark.settings(parse(spark.with_shared(ours)).tasks[0].run)


def test_a_master_after_a_colon_is_not_dropped(tmp_path, monkeypatch):
    path = write(tmp_path / "spark-defaults.conf", PROPERTIES)
    assert submitted(["--properties-file", path]).master == "yarn"
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path))
    assert Settings.for_new_session({}).master == "yarn"


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--properties-file own",
        "--properties-file own --load-spark-defaults",
        "--extra-properties-file extra --extra-properties-file last --properties-file own",
        "-c spark.c=conf --extra-properties-file extra --conf spark.app.name=conf",
        "--name option -c spark.app.name=conf --driver-memory=3g",
    ],
)
def test_settings_are_weighed_as_spark_weighs_them(spark, tweetgraph, monkeypatch, words):
    keys = {"spark-defaults.conf": "abcd", "own": "bcd", "extra": "cd", "last": "d"}
    for name, letters in keys.items():
        write(name, "".join(f"spark.{key} {name}\n" for key in [*letters, "app.name"]))
    monkeypatch.setenv("SPARK_CONF_DIR", str(Path.cwd()))
    words = [str(Path(word).absolute()) if word in keys else word for word in words.split()]
    jvm = spark._jvm
    environment = jvm.PythonUtils.toScalaMap({"SPARK_CONF_DIR": str(Path.cwd())})
    theirs = jvm.org.apache.spark.deploy.SparkSubmitArguments(
        jvm.PythonUtils.toSeq([*words, "job.py"]), environment
    )
    ours, properties = submitted(words).values, theirs.sparkProperties()
    assert ours["spark.app.name"] == theirs.name()
    for key in ("spark.a", "spark.b", "spark.c", "spark.d"):
        assert ours.get(key) == (properties.apply(key) if properties.contains(key) else None)


def test_every_option_of_spark_submit_is_known(spark):
    parser = spark._jvm.Class.forName("org.apache.spark.launcher.SparkSubmitOptionParser")
    constructor = parser.getDeclaredConstructors()[0]
    constructor.setAccessible(True)
    own = constructor.newInstance(spark.sparkContext._gateway.new_array(spark._jvm.Object, 0))
    unknown = set()
    for name, value in [("opts", ["a=b"]), ("switches", [])]:
        (table := parser.getDeclaredField(name)).setAccessible(True)
        for option in (option for spellings in table.get(own) for option in spellings):
            unknown |= {option} & set(split_words(["job", option, *value])[0])
    # The first two are the job's own too. Spark's scripts use the third, and Connect is refused.
    assert unknown == {"--help", "--version", "--usage-error"}


@pytest.mark.parametrize(
    ("values", "megabytes"),
    [
        ({}, 2048),
        ({"spark.submit.deployMode": "cluster", "spark.driver.memoryOverhead": "1500"}, 988),
        ({"spark.submit.deployMode": "cluster", "spark.driver.memoryOverheadFactor": "1"}, 1536),
        ({"spark.submit.deployMode": "cluster"}, 96),
        ({"spark.kubernetes.submitInDriver": "true", "spark.driver.memoryOverhead": "1g"}, 512),
    ],
)
def test_in_a_container_the_driver_has_the_overhead(values, megabytes):
    settings = Settings({"spark.master": "yarn", "spark.driver.memory": "2g"} | values)
    assert settings.memory == megabytes << 20


@pytest.mark.parametrize(
    "files",
    [
        {
            "own": "0::/jobs/ours",
            "jobs/ours/memory.max": "max",
            "jobs/memory.max": "1000",
            "jobs/memory.stat": "anon 300\nfile 600",
            "jobs/ours/cpu.max": "50000 100000",
        },
        {
            "own": "4:memory:/ours\n1:cpu,cpuacct:/ours",
            "memory/ours/memory.limit_in_bytes": "1000",
            "memory/ours/memory.stat": "total_cache 600\ntotal_rss 300",
            "cpu,cpuacct/cpu.cfs_quota_us": "-1",
            "cpu,cpuacct/cpu.cfs_period_us": "100000",
            "cpu,cpuacct/ours/cpu.cfs_quota_us": "100000",
            "cpu,cpuacct/ours/cpu.cfs_period_us": "100000",
        },
    ],
    ids=["version 2", "version 1"],
)
def test_the_limits_of_the_processs_own_cgroup(tmp_path, monkeypatch, files):
    for name, content in files.items():
        write(tmp_path / name, content + "\n")
    monkeypatch.setattr(allowance, "CGROUPS", tmp_path)
    monkeypatch.setattr(allowance, "MEMBERSHIP", tmp_path / "own")
    assert (allowance.free_memory(), Settings({}).cores) == (700, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce this limit")
def test_a_limit_on_the_address_space():
    script = "import tweetgraph.allowance as a; print(a.free_memory())"
    printed = subprocess.check_output(
        ["bash", "-c", f'ulimit -v 500000; "$0" -c "{script}"', sys.executable]
    )
    assert 300e6 < int(printed) < 500000 * 1024
