"""Every job by its name, which is its file's too. Each is imported only when it is asked for."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from tweetgraph.graph import algorithms as graph_algorithms
from tweetgraph.job import Job
from tweetgraph.text import algorithms as text_algorithms

_MODULES = {
    **{
        module.name: f"{package.__name__}.{module.name}"
        for package in (graph_algorithms, text_algorithms)
        for module in iter_modules(package.__path__)
    },
    "topics": "tweetgraph.jobs.topics",
    "report": "tweetgraph.jobs.report.job",
}
NAMES = tuple(_MODULES)


def find(name: str) -> Job[Any]:
    found: Job[Any] = getattr(import_module(_MODULES[name]), name)
    return found
