"""Tell spark-submit's own options from the job's, and weigh them as spark-submit does."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tweetgraph.errors import UsageError
from tweetgraph.jobs.task import RunOptions
from tweetgraph.settings import Settings, read_properties, site_defaults

# We need to know these, so they reach spark-submit as settings.
_SETTINGS = {
    "--name": "spark.app.name",
    "--driver-memory": "spark.driver.memory",
    "--deploy-mode": "spark.submit.deployMode",
    "--driver-java-options": "spark.driver.extraJavaOptions",
    "--py-files": "spark.submit.pyFiles",
    "--files": "spark.files",
}
_VARIABLES = {
    "MASTER": "spark.master",
    "DEPLOY_MODE": "spark.submit.deployMode",
    "SPARK_DRIVER_MEMORY": "spark.driver.memory",
}
_FILES = ("--properties-file", "--extra-properties-file")
_SHARED = {"--master": "--master", "--remote": "--remote", "--conf": "--conf", "-c": "--conf"}
_QUERIES = ("--kill", "--status")
_PASSED = (
    *("--jars", "--packages", "--exclude-packages", "--repositories", "--archives"),
    *("--driver-library-path", "--driver-class-path", "--driver-default-class-path"),
    *("--driver-cores", "--executor-memory", "--executor-cores", "--total-executor-cores"),
    *("--num-executors", "--queue", "--proxy-user", "--principal", "--keytab", "--class"),
)
_SWITCHES = ("--verbose", "-v", "--supervise", "--load-spark-defaults")


@dataclass
class SparkWords:
    values: dict[str, list[str]] = field(default_factory=dict)
    switches: list[str] = field(default_factory=list)
    shared: list[str] = field(default_factory=list)
    """--master, --remote and --conf, which the job's own command line knows too."""

    @property
    def is_query(self) -> bool:
        """It asks about an application, and starts none."""
        return any(option in self.values for option in _QUERIES)

    @property
    def is_verbose(self) -> bool:
        return "--verbose" in self.switches or "-v" in self.switches

    def with_shared(self, ours: list[str]) -> list[str]:
        return ours[:1] + self.shared + ours[1:]

    @property
    def passed(self) -> list[str]:
        pairs = [(option, self.values[option][-1]) for option in _PASSED if option in self.values]
        switches = [word for word in self.switches if word != "--load-spark-defaults"]
        return [word for pair in pairs for word in pair] + switches

    def settings(self, run: RunOptions) -> Settings:
        """From the weakest to the strongest."""
        own_file, extra_files = (self.values.get(option, []) for option in _FILES)
        values = {key: os.environ[name] for name, key in _VARIABLES.items() if os.environ.get(name)}
        if not own_file or "--load-spark-defaults" in self.switches:
            values |= site_defaults()
        for path in own_file[-1:] + extra_files:
            values |= read_properties(Path(path))
        if run.remote:
            values.pop("spark.master", None)
        values |= run.spark_settings
        values |= {key: self.values[o][-1] for o, key in _SETTINGS.items() if o in self.values}
        return Settings.for_new_session(values, with_site=False)


def split_words(words: Sequence[str]) -> tuple[list[str], SparkWords]:
    """The job's words, and Spark's."""
    ours: list[str] = []
    spark, rest = SparkWords(), iter(words)
    for word in rest:
        option, equals, value = word.partition("=")
        if option in (*_SETTINGS, *_FILES, *_SHARED, *_QUERIES, *_PASSED):
            if not (value := value if equals else next(rest, "")):
                raise UsageError(f"{option} needs a value.")
            if option in _SHARED:
                spark.shared += [_SHARED[option], value]
            else:
                spark.values.setdefault(option, []).append(value)
        elif word in _SWITCHES:
            spark.switches.append(word)
        elif word == "--":
            ours += [word, *rest]
        else:
            ours.append("--help" if word == "-h" else word)
    return ours, spark
