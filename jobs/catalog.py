"""Every job by its name, which is its file's too. Each is imported only when it is asked for."""

import ast
from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from typing import Any

from tweetgraph.graph import algorithms as graph_algorithms
from tweetgraph.text import algorithms as text_algorithms
lazy from tweetgraph.job import Job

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


def summary_of(name: str) -> str:
    """As `find(name).summary`, but from its source, which takes a twentieth of the time."""
    module = _MODULES[name]
    source = find_spec(module).loader.get_source(module)  # type: ignore[union-attr]
    functions = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
    return next(ast.get_docstring(node) or "" for node in functions if node.name == name)
