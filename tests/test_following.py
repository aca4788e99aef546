"""The running median as tweets arrive."""

import gzip
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import COMMAND, write
from tweetgraph.text.stream import inbox

ONCE = "median in --once --checkpoint state -o out.txt"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0.05)


def medians():
    return Path("out.txt").read_text().split() if Path("out.txt").exists() else []


def append(name, text):
    with Path(name).open("a") as file:
        file.write(text)


def test_files_count_once_by_arrival_whatever_their_dates(tweetgraph):
    write("in/m.txt", "a\n")
    tweetgraph.ok(ONCE)
    os.utime(write("in/a.txt.gz", gzip.compress(b"a b c d\n")), (0, 0))
    write("in/_b.txt", "a b")
    tweetgraph.ok(ONCE)
    tweetgraph.ok(ONCE)
    assert medians() == ["1.00", "1.50", "2.00"]


def test_a_file_that_grows_is_caught_up(tweetgraph):
    write("in/t.csv", "id,text\n1,a")
    tweetgraph.ok(ONCE)
    append("in/t.csv", "\n2,a b\n")
    tweetgraph.ok(ONCE)
    assert medians() == ["1.00", "1.50"]
    append("in/t.csv", "3,a,b\n")
    assert "line 4:" in tweetgraph.refusal(ONCE)


@pytest.mark.parametrize(
    ("changed", "cause"), [("a b\n", "middle of a line"), ("b\nc\n", "changed"), ("", "changed")]
)
def test_a_change_to_what_was_counted_is_reported(tweetgraph, changed, cause):
    write("in/t.txt", "a")
    tweetgraph.ok(ONCE)
    write("in/t.txt", changed)
    assert cause in tweetgraph.refusal(ONCE)
    assert medians() == ["1.00"]


def test_an_output_that_is_not_the_streams_own_is_left_alone(tweetgraph):
    write("in/a.txt", "a\n")
    write("out.txt", "mine\n")
    assert "--overwrite" in tweetgraph.refusal(ONCE)
    tweetgraph.ok(f"{ONCE} --overwrite")
    write("out.txt", "mine again\n")
    assert "not the output" in tweetgraph.refusal(ONCE)
    assert medians() == ["mine", "again"]


def test_a_stream_with_no_tweets_yet_does_not_take_over_another_file(tweetgraph):
    Path("in").mkdir()
    tweetgraph.ok(ONCE)
    write("thesis.txt", "mine")
    assert "not the output" in tweetgraph.refusal(ONCE.replace("out.txt", "thesis.txt"))
    assert Path("thesis.txt").read_text() == "mine"


def test_a_checkpoint_of_format_1_goes_on(tweetgraph):
    """tests/checkpoints holds what each format really wrote. Never regenerate it."""
    shutil.copytree(Path(__file__).parent / "checkpoints/format-1", ".", dirs_exist_ok=True)
    write("in/b.txt", "a b c d e f\n")
    tweetgraph.ok(ONCE)
    assert medians() == ["1.00", "2.50", "2.00", "3.00"]


@pytest.mark.parametrize(("state", "cause"), [('{"format": 4}', "Upgrade"), ("{", "damaged")])
def test_an_unknown_checkpoint_is_refused(tweetgraph, state, cause):
    write("in/a.txt", "a\n")
    write("state/state.json", state)
    assert cause in tweetgraph.refusal(ONCE)


class TestAFileCountsOnce:
    @pytest.fixture(autouse=True)
    def counted(self, tweetgraph):
        write("in/t.log", "a\n")
        tweetgraph.ok(ONCE)

    def test_when_renamed(self, tweetgraph):
        for old, new in [("t.log", "done/t.log"), ("done/t.log", "z")]:
            Path("in/done").mkdir(exist_ok=True)
            Path("in", old).rename(Path("in", new))
            tweetgraph.ok(ONCE)
        append("in/z", "a b\n")
        tweetgraph.ok(ONCE)
        assert medians() == ["1.00", "1.50"]

    @pytest.mark.parametrize("rotate", [shutil.move, shutil.copy, "gzip"])
    def test_when_it_grows_and_is_rotated_twice(self, tweetgraph, rotate):
        ending = ".gz" if rotate == "gzip" else ""
        for gained, successor in [("a b\n", "a b c\n"), ("a b c d\n", "a b c d e\n")]:
            append("in/t.log", gained)
            with suppress(FileNotFoundError):
                Path(f"in/t.log.1{ending}").rename(f"in/t.log.2{ending}")
            if rotate == "gzip":
                write("in/t.log.1.gz", gzip.compress(Path("in/t.log").read_bytes()))
            else:
                rotate("in/t.log", "in/t.log.1")
            write("in/t.log", successor)
            tweetgraph.ok(ONCE)
        tweetgraph.ok(ONCE)
        assert medians() == ["1.00", "1.50", "2.00", "2.50", "3.00"]

    def test_when_links_lead_to_it(self, tweetgraph):
        Path("in/latest").symlink_to("t.log")
        os.link("in/t.log", "in/hard")
        append("in/t.log", "a b\n")
        tweetgraph.ok(ONCE)
        Path("in/t.log").unlink()
        tweetgraph.ok(ONCE)
        assert medians() == ["1.00", "1.50"]

    def test_but_a_copy_counts_too(self, tweetgraph):
        shutil.copy("in/t.log", "in/copy.log")
        tweetgraph.ok(ONCE)
        assert medians() == ["1.00", "1.00"]


def test_a_rotated_table_is_still_a_table(tweetgraph):
    write("in/t.csv", "user,text\nann,a\n")
    tweetgraph.ok(ONCE)
    append("in/t.csv", "bo, a b\n")
    Path("in/t.csv").rename("in/t.csv.1")
    tweetgraph.ok(ONCE)
    assert medians() == ["1.00", "1.50"]


def test_a_broken_link_is_named_and_holds_nothing_up(tweetgraph):
    write("in/b.txt", "a\n")
    Path("in/a.txt").symlink_to("../later.txt")
    assert "in/a.txt" in tweetgraph.ok(f"{ONCE} --quiet").err
    write("later.txt", "a b\n")
    tweetgraph.ok(ONCE)
    assert medians() == ["1.00", "1.50"]


def test_half_a_line_waits_for_its_writer(tweetgraph):
    with write("in/t.txt", "").open("a") as writer:
        print("a\na b", end="", file=writer, flush=True)
        assert "still being written" in tweetgraph.ok(ONCE).err
        assert medians() == ["1.00"]
        print(" c", end="", file=writer)
    tweetgraph.ok(ONCE)
    assert medians() == ["1.00", "2.00"]


def test_standard_input_is_answered_line_by_line():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([COMMAND, "median", "-"], **pipes) as run:
        for tweet, median in [("a a", "1.00"), ("\na b c d", "2.50"), ("é b", "2.00")]:
            run.stdin.write(f"{tweet}\n")
            assert run.stdout.readline() == f"{median}\n"
        run.stdin.close()
        assert (run.stdout.read(), run.wait()) == ("", 0)
