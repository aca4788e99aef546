"""Standard streams that are full or closed, and a kernel cache that cannot be used."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import COMMAND, write
from tweetgraph.kernels import compiled
from tweetgraph.spark.launch import write_code_archive


def shell(words):
    write("e.txt", "1 2\n")
    done = subprocess.run(["bash", "-c", f"{COMMAND} {words}"], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("degrees e.txt --json > /dev/full", "standard output: No space"),
        ("degrees e.txt > /dev/full", "standard output: No space"),
        ("median - < e.txt > /dev/full", "standard output: No space"),
        ("--version > /dev/full", "No space"),
        ("degrees e.txt --json >&-", "standard output"),
        ("degrees - <&-", "input is closed"),
        ("median - <&-", "input is closed"),
    ],
)
def test_lost_output_or_input_is_an_error(tweetgraph, words, cause):
    done = shell(words)
    assert done.returncode == 1
    assert cause in done.stderr


def test_a_pipe_counts_and_names_its_bad_lines(tweetgraph):
    lines = """(echo '{"text":"a"}'; sleep 1; echo '{"te'; echo '{"text":"a b"}')"""
    done = shell(f"median - < <({lines})")
    assert (done.returncode, "line 2:" in done.stderr, "1.50" in done.stdout) == (1, True, False)
    done = shell(f"median - --skip-bad-lines < <({lines})")
    assert (done.stdout, "Skipped 1 bad line" in done.stderr) == ("1.00\n1.50\n", True)


def test_a_job_that_needs_no_stream_runs_with_all_closed(tweetgraph):
    assert shell("degrees e.txt -o out.txt --quiet <&- >&- 2>&-").returncode == 0
    assert Path("out.txt").read_text() == "1\t0\t1\t1\n2\t1\t0\t1\n"


def test_shipped_code_compiles_once_in_a_private_folder(tmp_path):
    script = "import numpy, tweetgraph.kernels.compiled as c\n"
    script += "c.group_by(numpy.array([1, 0]), 2); print(len(c.group_by.stats.cache_hits))"

    def is_cached(application):
        (tmp_path / application).mkdir()
        archive = write_code_archive(tmp_path / application)
        environment = os.environ | {"PYTHONPATH": str(archive), "TMPDIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-Pc", script], env=environment) == b"1\n"

    assert [is_cached("first"), is_cached("second")] == [False, True]
    (folder,) = tmp_path.glob("tweetgraph.kernels.*")
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o777)
    assert not is_cached("third")


def test_shipped_code_packs_itself_to_the_same_bytes(tmp_path):
    """In cluster mode the driver runs from an archive, which YARN has given the executors too."""
    shipped, again = write_code_archive(tmp_path), tmp_path / "again"
    again.mkdir()
    script = "import pathlib, tweetgraph.spark.launch as s; s.write_code_archive(pathlib.Path())"
    environment = os.environ | {"PYTHONPATH": str(shipped)}
    subprocess.run([sys.executable, "-Pc", script], cwd=again, env=environment, check=True)
    assert (again / shipped.name).read_bytes() == shipped.read_bytes()


def test_a_kernel_is_compiled_again_when_shared_code_changes(tmp_path):
    shared = tmp_path / "tweetgraph" / "kernels"
    shutil.copytree(Path(compiled.__file__).parent, shared, ignore=lambda *_: ["__pycache__"])
    (shared.parent / "__init__.py").touch()
    (tmp_path / "caller.py").write_text(
        "from tweetgraph.kernels.compiled import kernel\n"
        "from tweetgraph.kernels.called import answer\n"
        "@kernel\ndef ask():\n    return answer()\nprint(ask())\n"
    )
    for answer in (1, 2):
        (shared / "called.py").write_text(
            "from tweetgraph.kernels.compiled import helper\n"
            f"@helper\ndef answer():\n    return {answer}\n"
        )
        said = subprocess.check_output([sys.executable, "-B", "caller.py"], cwd=tmp_path)
        assert int(said) == answer


@pytest.mark.slow
def test_a_kernel_cache_that_is_damaged_or_full_is_done_without(tmp_path):
    script = "import numpy, tweetgraph.kernels.compiled as c\n"
    script += "print(c.group_by(numpy.array([1, 0]), 2)[0])"

    def run(**settings):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        words = [sys.executable, "-B", "-c", script]
        assert subprocess.check_output(words, env=environment, **settings) == b"[1 0]\n"

    run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    run()
    for pattern in ("*.nbc", "*.nbi"):
        (damaged,) = tmp_path.rglob(pattern)
        damaged.write_bytes(damaged.read_bytes()[:50])
        run()
        assert damaged.stat().st_size > 50
