"""The quick ways through the loader give what the careful ones do, errors included."""

import gzip
import random
import weakref
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tweetgraph as tg
from tests.support import read_back, split_every, write, write_edges
from tweetgraph.graph import load
from tweetgraph.graph.blocks import graph, numbering
from tweetgraph.graph.options import LoadOptions
from tweetgraph.jobs.failures import explained
from tweetgraph.kernels.compiled import in_small_pages, unpack_strings
from tweetgraph.kernels.integer_table import IntegerTable
from tweetgraph.kernels.integers import parse_integers
from tweetgraph.session import Session
from tweetgraph.settings import Settings
from tweetgraph.sources.listing import find_files


@given(st.lists(st.text("0123456789-/:", max_size=21) | st.integers(-(2**64), 2**64).map(str)))
@example([str(sign * 2**63 + step) for sign in (1, -1) for step in (-1, 0, 1)] + ["-0", "0", "-"])
def test_an_integer_is_what_python_would_print_for_64_bits(texts):
    def expected(text):
        is_number = text.removeprefix("-").isdecimal() and str(int(text)) == text
        return int(text) if is_number and -(2**63) <= int(text) < 2**63 else None

    data, offsets = unpack_strings(pa.array(texts, pa.string()))
    values, is_odd = parse_integers(data, offsets[:-1], offsets[1:])
    assert pa.array(values, mask=is_odd).to_pylist() == list(map(expected, texts))


@given(st.lists(st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1)))
def test_a_table_of_integers_numbers_them_as_a_dict_does(keys):
    table, codes = IntegerTable(room=0), {}
    added = table.add(np.array(keys, np.int64)).tolist()
    assert added == [codes.setdefault(key, len(codes)) for key in keys]
    assert table.values.tolist() == list(codes)
    assert table.find(np.arange(-4, 5)).tolist() == [codes.get(key, -1) for key in range(-4, 5)]


@pytest.mark.parametrize("prefix", ["", "a rather long name for user "], ids=["integers", "text"])
def test_users_who_first_come_in_any_chunk_keep_their_follows(tweetgraph, monkeypatch, prefix):
    monkeypatch.setattr(numbering, "_USERS_PER_TASK", 100)
    monkeypatch.setattr(graph, "_EDGES_PER_SHARE", 300)
    draw = random.Random(0).randrange
    edges = [(f"{prefix}{draw(row + 1)}", f"{prefix}{draw(3000)}") for row in range(5000)]
    write("e.csv", "src,dst\n" + "".join(f"{src},{dst}\n" for src, dst in edges))
    following, followers = (Counter(pair[end] for pair in set(edges)) for end in (0, 1))
    users = sorted(following | followers, key=str if prefix else int)
    expected = [[user, str(followers[user]), str(following[user])] for user in users]
    assert [row[:3] for row in tweetgraph.rows(f"degrees e.csv {split_every('2k')}")] == expected


@pytest.mark.parametrize(
    ("line", "follow"),
    [
        ('{"dst": 8, "src": 7, "more": {"src": 9}}', ("7", "8")),
        ('{"src": "7", "dst": 8}', ("7", "8")),
        ('{"src": 7, "dst": 18446744073709551616}', ("7", "18446744073709551616")),
        ('\n{"src": 7, "dst": "ann"}', ("7", "ann")),
    ],
)
def test_a_json_line_unlike_the_first_ones_is_read_all_the_same(tweetgraph, line, follow):
    write("e.jsonl", '{"src": 1, "dst": 2}\n' * 30 + line)
    assert set(read_back("e.jsonl")[1]) == {("1", "2"), follow}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"src": 7}', "an id is missing"),
        ('{"src": 7, "dst": true}', "an id is missing"),
        ('{"src": 7, "dst": 8.0}', "decimal number"),
        ('{"src": 7, "dst": 8', "not JSON"),
        ('{"src": 7, "dst": 8} {"src": 7, "dst": 9}', "not JSON"),
        (f'{{"src": 7, "dst": 8, "more": {"[" * 101}{"]" * 101}}}', "nested deeper"),
    ],
    ids=["short", "boolean", "float", "cut", "two", "deep"],
)
def test_a_bad_json_line_below_good_ones_is_named(tweetgraph, line, reason):
    write("e.jsonl", '{"src": 1, "dst": 2}\n' * 30 + line)
    error = tweetgraph.refusal("degrees e.jsonl")
    assert "line 31" in error and reason in error


def test_a_long_gzip_is_read_to_its_last_member_or_refused(tweetgraph):
    pairs = np.random.default_rng(0).integers(10**17, 10**18, (80_000, 2))
    packed = gzip.compress("".join(f"{src} {dst}\n" for src, dst in pairs).encode(), 1)
    write("e.txt.gz", packed + gzip.compress(b"1 2\n"))
    tweetgraph.rows("degrees e.txt.gz --only 1")
    assert tweetgraph.totals["follows"] == 80_001
    write("e.txt.gz", packed[:-100])
    assert "cut short" in tweetgraph.refusal("degrees e.txt.gz")
    write("e.txt.gz", packed[:-8] + bytes(8))
    assert "damaged" in tweetgraph.refusal("degrees e.txt.gz")


def test_a_bad_row_with_a_time_in_nanoseconds_is_shown(tweetgraph):
    times = pa.array([1_700_000_000_000_000_001, None], pa.timestamp("ns"))
    pq.write_table(pa.table({"text": ["tea", "cake"], "created_at": times}), "posts.parquet")
    assert "cake" in tweetgraph.refusal("timeline posts.parquet")


@pytest.mark.parametrize("last", ["", "ann 1\n"], ids=["integers", "text"])
def test_an_id_that_is_only_in_a_skipped_line_is_no_user(tweetgraph, last):
    write("e.txt", "1 2\n" * 100 + "7 NA\n" + "2 3\n" * 100 + last)
    rows = tweetgraph.rows(f"degrees e.txt --skip-bad-lines {split_every(64)}")
    assert [row[0] for row in rows] == ["1", "2", "3", *last.split()[:1]]


def test_a_loaded_graph_does_not_change_with_its_frame():
    weights = np.array([1.0, 2.0])
    with tg.load_graph(
        pa.table({"src": [1, 2], "dst": [2, 3], "weight": weights}), weighted=True
    ) as loaded:
        weights[:] = 9
        assert tg.dijkstra(loaded, 1)["distance"].to_pylist() == [0, 1, 3]


@pytest.mark.parametrize(("later", "kept"), [((), 0), (("pagerank",), 5000)])
def test_rows_are_freed_as_they_are_packed_unless_another_job_follows(
    tweetgraph, monkeypatch, later, kept
):
    pack_as_one, left = graph.pack_as_one, []

    def watching(threads, pieces, *more):
        held = [weakref.ref(piece.src) for piece in pieces]
        block = pack_as_one(threads, pieces, *more)
        left.append(sum(len(src()) for src in held if src() is not None))
        return block

    monkeypatch.setattr(graph, "pack_as_one", watching)
    write_edges([(row % 100, row % 101) for row in range(5000)])
    jobs = (f'[[job]]\nname = "{job}"\ninput = "e.txt"\n' for job in ("degrees", *later))
    write("run.toml", "".join(jobs))
    assert tweetgraph("run run.toml").status == 0
    assert left[0] == kept


def test_a_mapping_that_the_system_refuses_is_out_of_memory():
    with pytest.raises(OSError) as refusal:
        in_small_pages(2**58, np.int64)
    assert explained(refusal.value) == explained(MemoryError())


def test_graphframes_does_not_carry_the_rows_in_its_plans(tweetgraph, spark, graphframes_jar):
    with Session(Settings({}), spark) as session:
        files = find_files(session, [str(write_edges([(1, 2), (2, 3)]))]).files
        loaded = load.load_graph(session, files, [], LoadOptions(engine="graphframes"))
        assert "LocalRelation" not in loaded.rows._jdf.queryExecution().analyzed().toString()


@pytest.mark.parametrize(("rows", "status"), [(24_000, 0), (27_000, 1)])
def test_the_limit_on_users_holds_between_two_checks_of_it(tweetgraph, rows, status):
    write_edges([(user, user + rows) for user in range(rows)])  # 100 bytes for each user
    outcome = tweetgraph("degrees e.txt --blocks 1 --conf spark.tweetgraph.memory=5m")
    assert outcome.status == status
    assert ("54,000 users or more" in outcome.err) == bool(status)
