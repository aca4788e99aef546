"""The manual's examples run. `console` blocks need a cluster or the network, and are left out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from types import ModuleType

import pytest

from tests.support import ROOT, write
from tweetgraph.jobs import catalog

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M))


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def checkout(tweetgraph):
    for folder in ("examples", "conf"):
        shutil.copytree(ROOT / folder, folder)
    Path("spark-submit.sh").symlink_to(ROOT / "spark-submit.sh")


@pages_with("sh")
@pytest.mark.slow
def test_shell_examples(checkout, graphframes_jar, page):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TWEETGRAPH_PYTHON": sys.executable}
    script = ["bash", "-euo", "pipefail", "-c", blocks(page, "sh")]
    done = subprocess.run(script, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for shown in blocks(page, "text").splitlines():
        assert shown.rstrip() in done.stdout


@pages_with("python")
def test_python_examples(checkout, graphframes_jar, page):
    names = {}
    exec(blocks(page, "python"), names)  # the examples hold their own assertions
    assert "tg" in names


def test_the_example_of_a_new_job_works_as_it_stands(tweetgraph, monkeypatch):
    preamble = """
        from dataclasses import dataclass
        from typing import Annotated
        import pyarrow.compute as pc
        from tweetgraph.graph.algorithms.degrees import *
        from tweetgraph.options import Option
    """
    module = ModuleType("loners")
    monkeypatch.setitem(sys.modules, "loners", module)
    monkeypatch.setitem(catalog._MODULES, "loners", "loners")
    monkeypatch.setattr(catalog, "NAMES", (*catalog.NAMES, "loners"))
    exec(dedent(preamble) + blocks(ROOT / "docs/architecture.md", "py"), vars(module))
    write("e.txt", "1 2\n3 2\n2 3\n")
    assert tweetgraph.rows("loners e.txt --most 1") == [["1", "0"], ["3", "1"]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text("utf-8")):
        assert (page.parent / target).exists()
