"""Imports run one way, lazy ones included, and a job imports only what it uses."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tests.support import EXAMPLES, ROOT
from tweetgraph.jobs import catalog

# Each may import those below it. Two in one row may not import each other.
LAYERS = [
    ["__init__", "__main__"],
    ["api"],
    ["jobs"],
    ["graph", "text", "sinks"],
    ["sources", "job"],
    ["session", "result", "output"],
    ["workers"],
    ["spark"],
    ["settings", "options"],
    ["kernels", "allowance", "scratch", "errors"],
    ["redaction"],
]
HEIGHTS = {name: -height for height, names in enumerate(LAYERS) for name in names}
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("tweetgraph."): path
    for folder in ("tweetgraph", "jobs", "graph", "text")
    for path in (ROOT / folder).rglob("*.py")
    if path.resolve() == path
}


def imported_by(module):
    names = set()
    for node in ast.walk(ast.parse(PATHS[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for whole in (f"{node.module}.{alias.name}" for alias in node.names):
                is_module = whole.removeprefix("tweetgraph.") in PATHS
                names.add(whole if is_module else node.module)
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
    ours = (name.removeprefix("tweetgraph.") for name in names if name.startswith("tweetgraph."))
    return {own for name in ours for own in (name, f"{name}.__init__") if own in PATHS}


IMPORTS = {module: imported_by(module) for module in PATHS}


def test_each_layer_imports_only_those_below_it():
    upward = [
        (module, other)
        for module, others in IMPORTS.items()
        for other in others
        if (own := module.split(".")[0]) != (theirs := other.split(".")[0])
        and HEIGHTS[theirs] >= HEIGHTS[own]
    ]
    assert upward == []


def test_no_files_need_each_other():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(PATHS)


def test_no_algorithm_knows_the_other_engine_or_its_workers():
    for module in filter(re.compile(r"\.algorithms\.|shortest_paths").search, IMPORTS):
        assert not any(re.search("graphframes|threads|executors", m) for m in IMPORTS[module]), (
            module
        )


def test_no_closure_uses_a_lazy_import():
    """Spark pickles a closure with its globals, and cannot pickle an import that is still due."""
    found = set()
    for module, path in PATHS.items():
        nodes = list(ast.walk(ast.parse(source := path.read_text("utf-8"))))
        imports = (node for node in nodes if getattr(node, "is_lazy", False))
        lazy = {alias.asname or alias.name for node in imports for alias in node.names}
        codes = [compile(source, path, "exec")]
        for code in codes:
            codes += filter(inspect.iscode, code.co_consts)
            if "<locals>" in code.co_qualname and code.co_name != "__annotate__":
                found |= {(module, name) for name in lazy.intersection(code.co_names)}
    assert found == set()


@pytest.mark.parametrize(
    ("words", "own"),
    [
        *((f"{job} {EXAMPLES}/follows.txt", set()) for job in ("stats", "cores", "communities")),
        (f"wordcount {EXAMPLES}/tweets.csv", {"regex"}),
    ],
    ids=["stats", "cores", "communities", "wordcount"],
)
def test_a_job_imports_only_the_libraries_that_it_uses(words, own):
    script = f"import sys, tweetgraph.jobs.main as m; m.run({words.split()}); print(*sys.modules)"
    for _ in range(2):  # the first may have to compile
        loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    others = {"pyspark", "duckdb", "matplotlib", "networkx", "narwhals", "regex", "pyarrow.parquet"}
    others |= {"pandas", "scipy.linalg"}  # which Arrow and Numba would import unasked
    assert loaded & others == own


def test_the_list_of_jobs_has_their_summaries_and_imports_none_of_them():
    script = "import sys, tweetgraph.jobs.main as m; m.run(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pyarrow", "numba"} & set(words)
    for name in catalog.NAMES:
        assert f"{name} {' '.join(catalog.find(name).summary.split())}" in " ".join(words)
