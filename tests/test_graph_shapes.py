"""Shapes that trouble graph engines, and the choice among the engines."""

import random
import re
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from tests.support import engines, write, write_edges
from tweetgraph.graph.blocks.blocks import Blocks
from tweetgraph.graph.engine import choose_engine, one_block_size
from tweetgraph.graph.options import LoadOptions
from tweetgraph.settings import Settings


@pytest.fixture
def chain(tweetgraph):
    users = random.Random(1).sample(range(2000), 2000)
    write_edges(pairwise(users))
    return users


@engines()
def test_a_long_chain_is_one_component(tweetgraph, chain, engine):
    assert set(tweetgraph.values(f"components e.txt {engine}").values()) == {0}


def test_a_long_chain_is_walked_from_end_to_end(tweetgraph, chain):
    rows = tweetgraph.rows(f"separation e.txt --from {chain[0]} --to {chain[-1]}")
    assert rows == [[str(user), str(hops)] for hops, user in enumerate(chain)]


HUB = [*((50_000, leaf) for leaf in range(100_001)), (1, 2)]


@engines(graphframes=None)
def test_a_hub_costs_no_more_than_its_edges(tweetgraph, engine, monkeypatch):
    """Counting looks at each pair in a row of the oriented graph. The hub's own has 5 billion."""
    from tweetgraph.graph.graphframes.store import Store

    pairs, reduce_pairs, save = [], Blocks.reduce_pairs, Store.save

    def counting_blocks(blocks, *arguments):
        pairs.append(int(np.square(blocks.lengths).sum()))
        return reduce_pairs(blocks, *arguments)

    def counting_frames(store, frame, **measures):
        saved = save(store, frame, **measures)
        if "low" in frame.columns:
            pairs.append(
                saved[0].groupBy("low").count().selectExpr("sum(count * count)").first()[0]
            )
        return saved

    monkeypatch.setattr(Blocks, "reduce_pairs", counting_blocks)
    monkeypatch.setattr(Store, "save", counting_frames)
    write_edges(HUB)
    found = tweetgraph.values(f"triangles e.txt {engine}")
    assert {user for user, count in found.items() if count} == {"1", "2", "50000"}
    assert len(pairs) == 1
    assert len(HUB) - 1 <= pairs[0] <= 2 * len(HUB)


@pytest.mark.parametrize("blocks", [1, 3])
def test_triangles_in_rows_longer_than_a_word_of_bits(tweetgraph, blocks):
    dense = nx.gnp_random_graph(220, 0.9, seed=0)
    write_edges(dense.edges)
    found = tweetgraph.values(f"triangles e.txt --blocks {blocks}")
    assert found == {str(user): count for user, count in nx.triangles(dense).items()}


@pytest.mark.exhaustive
def test_graphframes_plans_do_not_grow_over_200_rounds(tweetgraph, graphframes_jar, monkeypatch):
    from tweetgraph.graph.graphframes.store import Store

    plans, save = [], Store.save

    def recording(store, frame, **measures):
        plan = frame._jdf.queryExecution().optimizedPlan()
        plans.append((plan.treeString().count("\n"), len(str(plan.stats().sizeInBytes()))))
        return save(store, frame, **measures)

    monkeypatch.setattr(Store, "save", recording)
    write_edges([(1, 2), (2, 3), (3, 1), (3, 4)])
    tweetgraph.ok("pagerank e.txt --engine graphframes --iterations 200")
    assert plans[-2][0] == plans[5][0]
    assert plans[-2][1] <= plans[5][1] + 1


@engines()
def test_no_path_is_no_rows_and_no_error(tweetgraph, engine):
    write_edges([(1, 2), (3, 2)])
    outcome = tweetgraph.ok(f"separation e.txt --from 1 --to 3 -o path.tsv {engine}")
    assert "no path from 1 to 3" in outcome.out
    assert open("path.tsv").read() == "id\thops\n"  # noqa: SIM115, PTH123


@pytest.mark.parametrize(
    ("job", "row"),
    [
        ("degrees", "5 1 1 2"),
        ("pagerank", "5 1"),
        ("triangles", "5 0 0"),
        ("cores", "5 0"),
        ("components --strong", "5 5"),
        ("communities", "5 5"),
        ("separation --from 5", "5 0"),
    ],
)
def test_a_graph_of_one_self_follow(tweetgraph, job, row):
    write_edges([(5, 5)])
    assert tweetgraph.rows(f"{job} e.txt") == [row.split()]


def test_the_stats_of_one_self_follow(tweetgraph):
    write_edges([(5, 5)])
    ones = "nodes edges self_loops components strong_components"
    ones += " wcc_nodes wcc_edges scc_nodes scc_edges"
    found = tweetgraph.values("stats e.txt")
    assert {name: value for name, value in found.items() if value} == dict.fromkeys(ones.split(), 1)


def test_the_extreme_integer_ids_survive(tweetgraph):
    write_edges([(-(2**63), 2**63 - 1), (0, -1)])
    ids = [row[0] for row in tweetgraph.rows("degrees e.txt")]
    assert ids == [str(-(2**63)), "-1", "0", str(2**63 - 1)]


@pytest.mark.parametrize("odd", [str(2**63), "-0", "+7", "0x1F", "1.5"])
def test_what_is_not_written_as_an_integer_is_text(tweetgraph, odd):
    write_edges([(10, 9), (9, odd)])
    assert [row[0] for row in tweetgraph.rows("degrees e.txt")] == sorted(["10", "9", odd])


def test_only_keeps_the_chosen_users(tweetgraph):
    write_edges([(1, 2), (2, 3), (3, 1)])
    assert tweetgraph.values("pagerank e.txt --only 3 --only 1") == pytest.approx(
        {"1": 1 / 3, "3": 1 / 3}
    )
    assert "no user 01" in tweetgraph.refusal("pagerank e.txt --only 01")


class TestEngineChoice:
    @pytest.fixture(autouse=True)
    def crowd(self, tweetgraph):
        write_edges((a, b) for a in range(100) for b in range(100))

    @staticmethod
    def memory(size):
        return f"--conf spark.tweetgraph.memory={size}"

    def test_a_graph_that_fits_needs_no_spark(self, tweetgraph):
        assert "Engine" not in tweetgraph.ok("degrees e.txt").err
        tweetgraph.rows("degrees e.txt")
        assert (tweetgraph.totals["blocks"], tweetgraph.totals["spark"]) == (1, None)

    def test_edges_that_do_not_fit_go_to_executors(self, tweetgraph):
        outcome = tweetgraph.ok(f"degrees e.txt {self.memory('200k')}")
        assert re.search(r"2 blocks on executors: .* need .* only 204.8 kB", outcome.err)

    def test_users_that_do_not_fit_go_to_graphframes(self, tweetgraph, graphframes_jar):
        assert set(tweetgraph.values(f"degrees e.txt {self.memory('20k')}").values()) == {100}
        assert tweetgraph.totals["engine"] == "graphframes"

    def test_more_users_than_guessed_go_to_graphframes(self, tweetgraph, graphframes_jar):
        write_edges((a, -a) for a in range(1, 5000))
        assert len(tweetgraph.rows(f"degrees e.txt {self.memory('500k')}")) == 9998
        assert tweetgraph.totals["engine"] == "graphframes"

    @pytest.mark.parametrize(
        "words", ["degrees --blocks 1", "degrees --engine blocks", "communities", "stats"]
    )
    def test_what_cannot_fit_is_refused_with_its_need(self, tweetgraph, words):
        write("e.txt", open("e.txt").read() + "never read\n" * 2 + "x\n")  # noqa: SIM115, PTH123
        message = tweetgraph.refusal(f"{words} e.txt {self.memory('20k')}", status=1)
        assert re.search(r"needs? .*\d [kM]B.*20.5 kB is at hand", message), message

    def test_twitters_own_graph_is_not_refused_on_a_guess(self):
        settings, options = Settings({"spark.tweetgraph.memory": "5g"}), LoadOptions()
        assert choose_engine(settings, options, one_block_size(1.5e9, options), []).blocks == 94


@pytest.mark.parametrize("memory", ["1", "1g"], ids=["executors", "driver"])
def test_graphframes_gets_every_table_of_a_task(tweetgraph, graphframes_jar, memory):
    # Small files share a task, and those with only a comment give tables without rows.
    for n in range(12):
        write(f"parts/{n:02}.txt", "# none\n" if n % 3 == 1 else f"{n} 100\n")
    words = f"degrees parts --engine graphframes --conf spark.tweetgraph.memory={memory}"
    assert tweetgraph.values(words) == {str(n): 0 for n in range(12) if n % 3 != 1} | {"100": 8}


@engines(graphframes=None)
def test_only_the_ratio_of_a_users_weights_matters_to_pagerank(tweetgraph, engine):
    shares = [(1, 2, 1), (1, 2, 1), (1, 3, 1), (2, 3, 1), (3, 1, 1), (3, 2, 0)]
    scales = {1: 1e308, 2: 1e-320, 3: 1}
    write_edges([(src, dst, weight * scales[src]) for src, dst, weight in shares])
    # From 1/3 each, user 1 gives 2/9 to user 2 and 1/9 to user 3.
    expected = {"1": 1 / 3, "2": 2 / 9, "3": 4 / 9}
    found = tweetgraph.values(f"pagerank e.txt --weighted --iterations 1 --damping 1 {engine}")
    assert found == pytest.approx(expected)


@engines()
def test_a_distance_that_overflows_is_an_error_and_spoils_no_other(tweetgraph, engine):
    write_edges([(1, 2, 1e308), (2, 3, 1e308), (3, 4, 1), (5, 3, 1), (1, 6, 2)])
    for target in ("", "--to 4"):
        assert "add up to more" in tweetgraph.refusal(f"dijkstra e.txt --from 1 {target} {engine}")
    assert tweetgraph.values(f"dijkstra e.txt --from 1 --to 6 {engine}") == {"1": 0, "6": 2}


def test_strong_components_at_any_depth(tweetgraph):
    """Rings of 1,000 users, each of which leads to the next and is entered in its middle."""
    rings = [(user, user // 1000 * 1000 + (user + 1) % 1000) for user in range(100_000)]
    write_edges(rings + [(first + 499, first + 1500) for first in range(0, 99_000, 1000)])
    rows = tweetgraph.rows("components e.txt --strong")
    assert [int(row[1]) for row in rows] == [user // 1000 * 1000 for user in range(100_000)]
