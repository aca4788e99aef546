"""However a stream is killed, the same command goes on to the batch's output."""

import gzip
import os
import random
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest

from tests.support import COMMAND, ROOT, wait_until, write
from tweetgraph.scratch import locked
from tweetgraph.text.stream import inbox

ONCE = "median in --once --checkpoint state -o"
FILE_CALLS = {"open", "mkdir", "write", "writelines", "truncate", "fsync", "replace", "__exit__"}


@contextmanager
def states_on_disk():
    """Collects the files below this folder after each call that may change one."""
    states = []

    def look(_, event, called):
        if event == "c_return" and called.__name__ in FILE_CALLS:
            files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
            if files not in states:
                states.append(files)

    sys.setprofile(look)
    try:
        yield states
    finally:
        sys.setprofile(None)


def new_stream(_):
    write("in/a.csv", "id,text\n1,a\n2,a b c\n1,a\n")


def older_checkpoint(_):
    shutil.copytree(ROOT / "tests/checkpoints/format-1-with-ids", ".", dirs_exist_ok=True)
    shutil.copy("in/a.csv", "in/again.csv")
    write("in/b.csv", "id,text\n77,a b c d e f\n")


def rotated_log(tweetgraph):
    write("in/t.log", "a\n")
    tweetgraph.ok(f"{ONCE} out.txt")
    write("in/t.log.1.gz", gzip.compress(b"a\na b\n"))
    write("in/t.log", "a b c\n")


@pytest.mark.parametrize(
    ("arrange", "output"),
    [
        (new_stream, "out.txt"),
        (new_stream, "out.csv"),
        (older_checkpoint, "out.txt"),
        (rotated_log, "out.txt"),
    ],
)
def test_it_goes_on_from_whatever_a_kill_could_leave(tweetgraph, monkeypatch, arrange, output):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    arrange(tweetgraph)
    with states_on_disk() as states:
        tweetgraph.ok(f"{ONCE} {output}")
    whole = Path(output).read_bytes()
    assert len(states) > 5
    for number, files in enumerate(states):
        for path, content in files.items():
            write(f"killed-{number}" / path, content)
        with chdir(f"killed-{number}"):
            tweetgraph.ok(f"{ONCE} {output}")
            assert Path(output).read_bytes() == whole


def test_a_run_that_is_refused_an_output_has_no_claim_on_it_later(tweetgraph):
    write("in/a.txt", "a\n")
    with locked(write("out.txt", "theirs\n")):
        assert "Another run" in tweetgraph.refusal(f"{ONCE} out.txt --overwrite")
    assert "--overwrite" in tweetgraph.refusal(f"{ONCE} out.txt")
    assert Path("out.txt").read_text() == "theirs\n"


@contextmanager
def follower(folder):
    """Gives a way to wait while it runs, and then kills it."""
    words = [COMMAND, "median", "in", "--follow", "--checkpoint", "state", "-o", "out.txt"]
    with Path("log").open("w") as log:
        run = subprocess.Popen(words, stderr=log, env=os.environ | {"TMPDIR": str(folder)})

    def runs_until(condition):
        wait_until(lambda: run.poll() is not None or condition())
        assert run.returncode is None, Path("log").read_text()

    try:
        yield runs_until
    finally:
        run.kill()
        run.wait()


def test_a_process_that_is_killed_again_and_again(tweetgraph, tmp_path):
    rng, names = random.Random(3), (f"in/{n:03}.txt" for n in range(1000))
    Path("in").mkdir()

    def size():
        return Path("out.txt").stat().st_size if Path("out.txt").exists() else -1

    def arrive():
        """Gives a test of whether the output has changed since."""
        tweets = ["a b c d e f g h i"[: rng.randrange(1, 18)] for _ in range(1000)]
        before = size()
        write("draft", "\n".join(tweets * 300) + "\n").rename(next(names))
        return lambda: size() != before

    for _ in range(3):
        has_written = arrive()
        with follower(tmp_path) as runs_until:
            runs_until(has_written)
    with follower(tmp_path) as runs_until:
        runs_until(lambda: "Following" in Path("log").read_text())
        assert "Another run" in tweetgraph.refusal(f"{ONCE} out.txt")
        runs_until(arrive())
    tweetgraph.ok(f"{ONCE} out.txt")
    tweetgraph.ok("median in -o batch.txt")
    assert Path("out.txt").read_bytes() == Path("batch.txt").read_bytes()
