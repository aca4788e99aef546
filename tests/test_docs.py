"""The manual's examples run. `console` blocks need a cluster or the network, and are left out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text("utf-8")):
        assert (page.parent / target).exists()
