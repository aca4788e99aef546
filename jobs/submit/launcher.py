"""What spark-submit.sh runs: check the job, then hand it and our code to the real spark-submit."""

import json
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import chdir, suppress
from importlib.util import find_spec
from pathlib import Path

import javaproperties

from tweetgraph.errors import TweetgraphError, UsageError
from tweetgraph.jobs.cli import parse
from tweetgraph.jobs.commands import Parsed
from tweetgraph.jobs.compute import check_tasks
from tweetgraph.jobs.failures import INTERRUPTED, json_on_failure
from tweetgraph.jobs.loader import Loader
from tweetgraph.jobs.main import exit_after, run
from tweetgraph.jobs.submit.driver import LAUNCHER
from tweetgraph.jobs.submit.words import SparkWords, split_words
from tweetgraph.jobs.task import Task, settings_for
from tweetgraph.session import Session
from tweetgraph.settings import Settings
from tweetgraph.sources.catalog import is_in_catalog
from tweetgraph.sources.inputs import is_uri, local_path
from tweetgraph.spark.launch import jvm_environment, jvm_settings, root_cause, write_code_archive


def submit(words: Sequence[str]) -> int:
    ours, spark = split_words(words)
    if spark.is_query:
        return subprocess.call([_spark_submit(), *words])
    with json_on_failure(ours) as outcome:
        parsed = parse(spark.with_shared(ours))
        if not parsed:
            return 0 if ours else UsageError.status
        outcome.wants_json = parsed.tasks[0].run.json
        settings = settings_for(parsed.tasks, spark.settings(parsed.tasks[0].run))
        if not settings.remote:
            return _submit(ours, spark, parsed, settings)
        if spark.passed:
            raise UsageError(f"{spark.passed[0]} is for the server to set, not for --remote.")
    return run(spark.with_shared(ours), settings.values)  # its client needs no JVM


def _submit(ours: list[str], spark: SparkWords, parsed: Parsed, settings: Settings) -> int:
    tasks, run_file, variables = parsed
    is_client = settings.values.get("spark.submit.deployMode") != "cluster"
    with Session(settings) as session:
        if is_client and all(map(_is_checkable, tasks)):
            check_tasks(Loader(session, tasks))
        scratch = session.scratch
        values = jvm_settings(settings, scratch)
        if is_client:  # this driver ships the code itself, once executors need it
            values["spark.pyspark.driver.python"] = sys.executable
        else:
            _add(values, "spark.submit.pyFiles", write_code_archive(scratch))
            if run_file:  # it goes along, into the driver's working folder
                _add(values, "spark.files", run_file.absolute())
                ours = [run_file.name if Path(word) == run_file else word for word in ours]
                for prefix in ("spark.yarn.appMasterEnv", "spark.kubernetes.driverEnv"):
                    values |= {f"{prefix}.{name}": value for name, value in variables.items()}
                with chdir(run_file.parent):
                    tasks = (parse(ours) or parsed).tasks
            _require_lasting_paths(tasks)
        script = scratch / "tweetgraph_driver.py"
        script.write_text("from tweetgraph.jobs.submit.driver import main\n\nmain()\n")
        # In a file, because other users can read a command line, and settings may hold keys.
        properties = scratch / "spark.properties"
        properties.write_text(javaproperties.dumps(values, timestamp=False))
        command = [_spark_submit(), *spark.passed, "--properties-file", str(properties)]
        command += [str(script), *ours]
        if not is_client:
            return subprocess.call(command)
        environment = os.environ | jvm_environment(settings)
        return _run_attached(command, environment, values, scratch, spark.is_verbose)


def _add(values: dict[str, str], key: str, path: Path) -> None:
    values[key] = ",".join(filter(None, [path.as_uri(), values.get(key)]))


def _require_lasting_paths(tasks: list[Task]) -> None:
    """An output in the driver's own working folder would be deleted with its container."""
    for task in tasks:
        written = [task.output.output, vars(task.output).get("checkpoint")]
        for name in filter(None, written):
            if not _needs_spark(name) and not local_path(name).is_absolute():
                raise UsageError(
                    f"In cluster mode the driver runs elsewhere, and {name} would be lost with it. "
                    "Give a URI, or a whole path on a disk that every machine has."
                )


def _needs_spark(name: str) -> bool:
    return is_uri(name) or is_in_catalog(name)


def _is_checkable(task: Task) -> bool:
    """Looking at a pipe would use it up."""
    names = [name for group in task.path_groups for name in group]
    if any(map(_needs_spark, [*names, task.output.output or ""])):
        return False
    return not any(
        name == "-" or name.startswith("/dev/") or Path(name).is_fifo() for name in names
    )


def _spark_submit() -> str:
    # Named outright, or pip's script would look for it with the executors' Python.
    installed = find_spec("pyspark")
    home = os.environ.get("SPARK_HOME") or Path(str(installed and installed.origin)).parent
    if not (found := shutil.which("spark-submit", path=Path(home, "bin"))):
        raise TweetgraphError(f"There is no spark-submit in {home}/bin. Check SPARK_HOME.")
    os.environ["SPARK_HOME"] = str(home)
    return found


def _run_attached(
    command: list[str],
    environment: dict[str, str],
    values: dict[str, str],
    scratch: Path,
    verbose: bool,
) -> int:
    """Give the driver our own three streams, which spark-submit would close, merge and clutter."""
    log, address = scratch / "spark.log", str(scratch / "launcher")
    with socket.socket(socket.AF_UNIX) as listener, log.open("wb") as noise:
        listener.bind(address)
        listener.listen()
        listener.settimeout(0.05)
        jvm = subprocess.Popen(
            command,
            env=environment | {LAUNCHER: address, "TMPDIR": str(scratch)},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr if verbose else noise,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C goes to the driver first, so that it can clean up
        )
        driver = None
        try:
            while driver is None and jvm.poll() is None:
                with suppress(TimeoutError):
                    driver, _ = listener.accept()
            if driver is None:
                reason = root_cause(log.read_text(errors="replace"))
                raise TweetgraphError(f"spark-submit failed: {reason}")
            socket.send_fds(driver, [b"\n"], [0, 1, 2])
            driver.sendall(json.dumps(values).encode() + b"\n")
            return jvm.wait()
        except KeyboardInterrupt:
            if driver:  # it says so itself
                return INTERRUPTED
            raise
        finally:
            if driver:
                driver.close()  # the driver takes this for Ctrl-C
            else:
                jvm.terminate()
            jvm.wait()


if __name__ == "__main__":
    exit_after(lambda: submit(sys.argv[1:]))
