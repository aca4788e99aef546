"""Real servers on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pyspark

from tests.support import free_port, wait_until

SPARK_HOME = Path(pyspark.__file__).parent


def maven_jars(spark, *artifacts):
    """Their paths, with all that they depend on."""
    resolve = spark._jvm.org.apache.spark.util.DependencyUtils.resolveMavenDependencies
    found = (resolve(spark._jvm.java.net.URI(f"ivy://{artifact}")) for artifact in artifacts)
    return [jar for jars in found for jar in jars.mkString(",").split(",")]


@contextmanager
def running(command, folder, is_ready, **options):
    """The process, once it is ready. It ends with all that it started."""
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options)
    try:
        wait_until(lambda: process.poll() is not None or is_ready())
        assert process.poll() is None, (folder / "log").read_text()[-3000:]
        yield process
    finally:
        kill_family(process)


def kill_family(process):
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@contextmanager
def connect_server(folder, settings=None):
    """Its URL."""
    port = free_port()
    values = {
        "spark.master": "local[2]",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": 2,
        "spark.log.level": "ERROR",
    } | (settings or {})
    command = [SPARK_HOME / "bin/spark-submit", *(f"--conf={k}={v}" for k, v in values.items())]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    own = {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_IP": "127.0.0.1"}
    environment = os.environ | own | {"PYSPARK_PYTHON": sys.executable}
    with running([*command, "spark-internal"], folder, lambda: is_listening(port), env=environment):
        yield f"sc://127.0.0.1:{port}"
