"""Edge and names files as people have them give the clean file's answer, or name their fault."""

import bz2
import csv
import gzip
import io
import os
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import split_every, write, write_edges

CLEAN = b"1 2 1.5\n2 3 2\n"
DISTANCES = {"1": 0, "2": 1.5, "3": 3.5}
SAME_AS_CLEAN = {
    "tabs.tsv": "1\t2\t1.5\n2\t3\t2",
    "tabs then spaces.txt": "1\t2\t1.5\n2 3 2\n",
    "aligned.txt": "  1 \t 2\t\t1.5  \n  2   3  2\n",
    "bars.txt": "1|2|1.5\r2|3|2\r",
    "padded.csv": '1, "2" , 1.5\n"2", 3, "2"\n',
    "trailing.csv": "1,2,1.5,\n2,3,2,\n,,,\n",
    "no-break.csv": "1,2\u00a0,1.5\n2,3,2\n",
    "decimal comma.txt": "1 2 1,5\n2 3 2\n",
    "quoted decimal.csv": '1,2,"1,5"\n2,3,2\n',
    "excel.csv": "\ufeffsep=;\r\nWeight;To;From\r\n1,5;2;1\r\n2;3;2\r\n",
    "titled.txt": "Follows from March to May\n\nsrc dst cost\n1 2 1.5\n2 3 2\n",
    "pandas.csv": ",Follower ID,Followee ID,distance\n0,1,2,1.5\n1,2,3,2\n",
    "unknown.csv": "a,b,weight\n1,2,1.5\n2,3,2\n",
    "joined.csv": "\ufeffsrc,dst,count\n1,2,1.5\n\ufeffsrc,dst,count\n2,3,2\n",
    "notes.csv": 'src,dst,weight,note\n1,2,1.5,"two\nlines"\n2,3,2,\n',
    "comment.csv": '"# saved, again"\n1,2,1.5\n2,3,2\n',
    "preamble.txt": "# licence\n" * 20_000 + CLEAN.decode(),
    "e.jsonl": '{"dst":2,"src":1,"weight":1.5}\n{"src":"2","dst":3,"weight":2}\n',
    "e.mtx": "%%MatrixMarket matrix coordinate real general\n%\n3 3 2\n1 2 1.5\n2 3 2\n",
    "e.gr": "c roads\np sp 3 2\na 1 2 1.5\nc more\na 2 3 2\n",
    "e.TXT.GZ": gzip.compress(CLEAN[:8]) + gzip.compress(CLEAN[8:]),
    "e.bz2": bz2.compress(CLEAN),
    "e.zst": pa.compress(CLEAN, "zstd", asbytes=True),
    "we[i]rd, 100% {a}:#?.txt": CLEAN,
    ".hidden": CLEAN,
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_the_same_as_a_clean_file(tweetgraph, name):
    write(name, SAME_AS_CLEAN[name])
    assert tweetgraph.values(f"dijkstra '{name}' --from 1") == DISTANCES


@pytest.mark.parametrize(
    ("content", "words", "parts"),
    [
        ("user_id,follower_id\n1,2\n", "degrees", ["--columns"]),
        ("id,a,b\n1,2,3\n", "degrees", ["--columns"]),
        ("user,friend\nann,bo\n", "degrees", ["--header", "--no-header"]),
        ("My follows\n1 2 3\n2 3 4\n", "degrees", ["line 1:"]),
        ("1 2\n2 3\n3 4 5\n", "degrees", ["line 3:", "adjacency"]),
        ("src,dst\nLee, Ann,bo\n", "degrees", ["line 2:", "quotes"]),
        ('a,b\n"c,d\ne,f\n', "degrees", ["line 2:", "quote"]),
        ("1,2\n2,3.0\n", "degrees", ["line 2:", "decimal number"]),
        ("1,2\n2,3\nsource,target\n", "degrees", ["line 3:", "header"]),
        ("1;2;1,500\n", "dijkstra --from 1", ["thousands"]),
        ("1;2;1,5\n2;3;1.500\n", "dijkstra --from 1", ["line 2:", "thousands"]),
        ("1 2 1\n2 3 NaN\n", "dijkstra --from 1", ["line 2:", "NaN"]),
        ("1,2,1\n2,3,\n", "pagerank --weighted", ["line 2:", "missing"]),
        ("1 2\n", "dijkstra --from 1", ["--columns"]),
        ("1 2\n", "degrees --columns 1,7", ["no column 7"]),
        (b"1 2\nZo\xeb 3\n", "degrees --skip-bad-lines", ["line 2:", "--encoding"]),
        ("1 2\n".encode("utf-16"), "degrees", ["--encoding"]),
        ("1 2\n".encode("utf-16-le"), "degrees", ["--encoding"]),
        (b"PK\x03\x04", "degrees", ["workbook"]),
        (gzip.compress(CLEAN), "degrees", [".gz"]),
        ("% bip unweighted\n1 1\n", "degrees", ["bipartite"]),
        ("p sp 3 5\na 1 2 1\n", "degrees --skip-bad-lines", ["5 edges", "cut short"]),
        ('<?xml version="1.0"?>\n<gexf>\n', "degrees", ["not an edge list"]),
    ],
)
def test_a_fault_is_named(tweetgraph, content, words, parts):
    write("e.csv", content)
    message = tweetgraph.refusal(f"{words} e.csv", status=1)
    assert all(part in message for part in ["e.csv", *parts]), message


@pytest.mark.parametrize(
    ("content", "words", "follower", "followed"),
    [
        ("user_id,follower_id\n1,2\n", "--columns follower_id,user_id", "2", "1"),
        ("x 1 2\n", "--columns 3,2", "2", "1"),
        ("1 2 {'weight': 3}\n1 2 {}\n", "--columns 1,2", "1", "2"),
        ("user,friend\nann,bo\n", "--header", "ann", "bo"),
        ("from to\n", "--no-header", "from", "to"),
        ("Ann Lee\tBo 2\n", "", "Ann Lee", "Bo 2"),
        ("Ann Lee,Bo Li\n", "", "Ann Lee", "Bo Li"),
        ('"Ann Lee" "say ""hi"""\n', "", "Ann Lee", 'say "hi"'),
        ("source_name,source_id,target_id\nAnn,1,2\n", "", "1", "2"),
        ("1.0 ann\n", "", "1.0", "ann"),
        ("Zoë;bo\n".encode("cp1252"), "--encoding cp1252", "Zoë", "bo"),
        ("Zoë\tbo\r\n".encode("utf-16"), "--encoding utf-16", "Zoë", "bo"),
        ('"Lee, Ann",bo,\n', "--format adjacency", "Lee, Ann", "bo"),
    ],
)
def test_who_follows_whom(tweetgraph, content, words, follower, followed):
    write("e.csv", content)
    assert tweetgraph.values(f"degrees e.csv {words}") == {follower: 0, followed: 1}


@pytest.mark.parametrize(
    "content",
    [
        '1\t"Lee, Ann"\r\n2\t\r\n3\r\n',
        '1,"Lee, Ann"\n2\n3,\n',
        "1\tLee, Ann\n2\n3\n",
        "\ufeffUsers;\n;\nLabel;Id\nLee, Ann;1\n;2\n;3\n",
        "# users\nnumber\twho\n1\tLee, Ann\n2\t\n3\t\n",
    ],
)
def test_names(tweetgraph, content):
    write_edges([(1, 2)])
    write("n.csv", content)
    rows = tweetgraph.rows("components e.txt --names n.csv")
    assert rows == [["1", "1", "Lee, Ann"], ["2", "1", ""], ["3", "3", ""]]


@pytest.mark.parametrize("content", ["1 Ann Lee\n2 Bo\n", "1,Bo\n2,Lee, Ann\n"])
def test_doubtful_names_are_refused(tweetgraph, content):
    write_edges([(1, 2)])
    write("n.csv", content)
    assert "n.csv, line " in tweetgraph.refusal("degrees e.txt --names n.csv")


def test_a_folder_whose_files_differ(tweetgraph):
    write("in/a.csv", "weight;target;source\n1,5;2;1\n")
    write("in/deeper/_b.txt.gz", gzip.compress(b"2 3 2\n"))
    pq.write_table(pa.table({"to": [4], "from": ["3"], "cost": [1]}), "in/c.parquet")
    write("in/empty.txt", "")
    write("in/_SUCCESS", "")
    write("in/.DS_Store", b"\0\1")
    assert tweetgraph.values("dijkstra in --from 1") == DISTANCES | {"4": 4.5}
    assert ".DS_Store" in tweetgraph.ok("degrees in").err
    assert tweetgraph.values("dijkstra 'in/*.csv' in/a.csv in/deeper --from 1") == DISTANCES


def test_parquet_with_a_null_or_float_id_is_refused(tweetgraph):
    pq.write_table(pa.table({"src": [1, None], "dst": [2, 3]}), "null.parquet")
    pq.write_table(pa.table({"src": [1.0], "dst": [2.0]}), "float.parquet")
    assert "row 2: an id is missing" in tweetgraph.refusal("degrees null.parquet")
    assert "cannot hold ids exactly" in tweetgraph.refusal("degrees float.parquet")


def test_standard_input_and_pipes(tweetgraph, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN)))
    assert tweetgraph.values("dijkstra - --from 1") == DISTANCES
    reading, writing = os.pipe()
    os.write(writing, CLEAN)
    os.close(writing)
    assert tweetgraph.values(f"dijkstra /dev/fd/{reading} --from 1") == DISTANCES


@pytest.mark.parametrize("way", ["", "--blocks 3"])
class TestDeepInALargeFile:
    @staticmethod
    def large(last):
        lines = (f"{n},{n + 1}\r\n" + "\r\n" * (n % 1000 == 0) for n in range(50_000))
        write("e.csv", "Title\r\nsrc,dst\r\n" + "".join(lines) + last)
        return f"degrees e.csv {split_every('100k')}"

    def test_a_fault_has_its_line_and_text(self, tweetgraph, way):
        message = tweetgraph.refusal(f"{self.large('7,')} {way}")
        assert "e.csv, line 50053: an id is missing.\n    7,\n" in message

    def test_skipped_lines_are_counted_even_when_quiet(self, tweetgraph, way):
        words = self.large("7,\n1E+5,2\n")
        assert "Skipped 2 bad lines" in tweetgraph.ok(f"{words} {way} --skip-bad-lines --quiet").err

    def test_one_text_id_makes_all_ids_text(self, tweetgraph, way):
        outcome = tweetgraph.ok(f"{self.large('7,ann')} {way} -o ids.txt")
        assert "text, because of e.csv, line 50053" in outcome.err
        ids = [line.split("\t")[0] for line in Path("ids.txt").read_text().splitlines()]
        assert ids == sorted([*map(str, range(50_001)), "ann"])


@pytest.mark.parametrize("lead", [b"", b"1 2\n" * 300])
def test_a_line_past_the_limit_is_refused(tweetgraph, lead):
    write("e.txt.gz", gzip.compress(lead + b"7" * (65 << 20), 1))
    assert f"line {len(lead) // 4 + 1}: the line is longer" in tweetgraph.refusal(
        "degrees e.txt.gz"
    )


IDS = st.text('aé😀 ,;"\n', min_size=1, max_size=6).map(lambda text: f"<{text}>")


@settings(max_examples=60)
@given(
    st.lists(st.tuples(IDS, IDS), min_size=1, max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(",;\t"),
    st.integers(1, 40),
    st.sampled_from(["e.csv", "e.csv.gz"]),
)
def test_where_a_split_falls_changes_nothing(tweetgraph, edges, line_end, separator, size, name):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([("src", "dst"), *edges])
    content = text.getvalue().replace("\n", line_end).encode()
    write(name, gzip.compress(content) if name.endswith(".gz") else content)
    users = {user for edge in edges for user in edge}
    expected = {user: sum(b == user for _, b in set(edges)) for user in users}
    assert tweetgraph.values(f"degrees {name} {split_every(size)}") == expected


TOKENS = [b"1", b"20", b"a", b"src", b"dst", b"text", b"1.5", b"-", b"\xff", b"\xc3\xa9", b"\0"]
TOKENS += [bytes([byte]) for byte in b' \t,;|"#%\n\n\r{}[]:'] + [b"\xef\xbb\xbf", b"p sp ", b"PAR1"]


@settings(max_examples=500)
@given(
    st.binary(max_size=40) | st.lists(st.sampled_from(TOKENS), max_size=30).map(b"".join),
    st.sampled_from(["x.txt", "x.csv", "x.gz", "x.json", "x.jsonl", "x.gr", "x.parquet"]),
    st.sampled_from(
        [
            "degrees {}",
            "degrees {} --skip-bad-lines --header",
            "degrees {} --format adjacency",
            "pagerank {} --weighted --skip-bad-lines",
            "degrees good.txt --names {}",
            "wordcount {}",
            "median {} --text-column 2 --skip-bad-lines",
            "network {}",
        ]
    ),
)
def test_any_bytes_give_a_result_or_a_clean_error(tweetgraph, content, name, words):
    write("good.txt", "1 2\n")
    write(name, content)
    outcome = tweetgraph(f"{words.format(name)} {split_every(8)}")  # a crash would raise
    assert outcome.status == 0 or (outcome.status == 1 and "Error: " in outcome.err)
