"""The package as a user gets it: outside the checkout, beside modules of their own."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import COMMAND, EXAMPLES, ROOT, write

PIP = [sys.executable, "-m", "pip", "--quiet"]


@pytest.mark.parametrize(
    "source",
    [
        pytest.param("wheel", marks=pytest.mark.slow),
        pytest.param("git", marks=pytest.mark.exhaustive),
    ],
)
def test_both_engines_run_when_installed(tweetgraph, graphframes_jar, source):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", "dist", ROOT], check=True)
        package = next(Path("dist").glob("*.whl"))
    venv.create("env")
    subprocess.run(
        [*PIP, "--python", "env/bin/python", "install", "--no-deps", package], check=True
    )
    # Borrow this environment's libraries. Its own .pth files, and so the checkout, stay out.
    site = next(Path("env").glob("lib/*/site-packages"))
    write(site / "libraries.pth", sysconfig.get_path("purelib"))
    assert not {"graph", "text", "jobs", "conf"} & {path.name for path in site.iterdir()}

    for name in ("graph", "text", "jobs"):
        write(f"{name}.py", "raise SystemExit('a module of the user')")
    write("e.txt", "1 2\n")
    write(
        "run.toml",
        """graph = { input = "e.txt" }
        job = [
          { name = "degrees", output = "blocks.txt" },
          { name = "degrees", engine = "graphframes", output = "graphframes.txt" },
        ]""",
    )
    subprocess.run(["env/bin/tweetgraph", "run", "run.toml"], check=True)
    expected = "1\t0\t1\t1\n2\t1\t0\t1\n"
    assert Path("blocks.txt").read_text() == Path("graphframes.txt").read_text() == expected
    assert (site / "tweetgraph/jobs/report/template.html").exists()


@pytest.mark.slow
def test_the_first_run_says_that_it_compiles_and_precompiling_leaves_nothing(
    tweetgraph, monkeypatch, tmp_path
):
    def compiles(words):
        done = subprocess.run([COMMAND, *words.split()], check=True, capture_output=True, text=True)
        return done.stderr.count("Compiling")

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    follows, posts = EXAMPLES / "follows.txt", EXAMPLES / "tweets.csv"
    assert compiles(f"degrees {follows}") == 1
    subprocess.run([sys.executable, "-m", "tweetgraph.jobs.precompile"], check=True)
    assert not compiles(f"scores {follows} --names {EXAMPLES}/users.tsv")
    assert not compiles(f"report {follows} --tweets {posts} -o page.html")
