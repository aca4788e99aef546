import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tweetgraph as tg
from tests.support import EXAMPLES, ON_SPARK, unavailable, write, write_edges
from tweetgraph.text.tweets import Tweets

HOSTILE = "</script><b>"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not path:
        unavailable("install chromium, or set CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def hostile(tweetgraph):
    """Markup in a name, an author, a post, a link and the title."""
    write("n.tsv", f"1\t{HOSTILE}\n2\t$x^$ 東京\n3\t{'W' * 500}\n")
    posts = pd.read_csv(EXAMPLES / "tweets.csv").drop(columns="id")
    posts.loc[posts.user == posts.user.mode()[0], "user"] = HOSTILE
    posts.loc[:30, "text"] = f"RT @ada_fir: {HOSTILE}"
    posts["urls"] = [["javascript:alert(1)", f'https://a.test/"{HOSTILE}']] * len(posts)
    posts.to_parquet("t.parquet")
    words = f"report {EXAMPLES}/follows.txt --names n.tsv --tweets t.parquet --title '{HOSTILE}'"
    tweetgraph.ok(words)
    return Path("report.html").absolute().as_uri()


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_works_offline_and_shows_text_as_text(hostile, browser, width):
    page = browser.new_page(offline=True, viewport={"width": width, "height": 800})
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(hostile)

    follows = page.locator("figure.map").last
    follows.get_by_label("Search for a name").fill("</scr")
    follows.locator(".people button").click()
    assert follows.locator("h4").inner_text() == HOSTILE
    own = tg.degrees(EXAMPLES / "follows.txt", only=1).followers.item()
    assert follows.locator("tr", has_text="Followers").locator("td").inner_text() == str(own)
    assert follows.locator(".annotation-text").text_content() == HOSTILE
    near = set(tg.subgraph(EXAMPLES / "follows.txt", around=1).src) - {1}
    assert follows.locator(".people p").inner_text() == f"Neighbours: {len(near)}"

    def span():
        return follows.locator(".plot").evaluate(
            "p => p.layout.xaxis.range.reduce((a, b) => b - a)"
        )

    before = span()
    follows.get_by_text("Zoom in").click()
    assert span() == pytest.approx(before / 1.6)
    follows.get_by_text("Reset").click()
    follows.locator(".point").last.click(force=True)  # the highest rank is drawn last
    assert follows.locator("h4").inner_text() == HOSTILE

    assert (complaints, requests) == ([], [page.url])
    assert page.locator("b").count() == 0
    assert page.locator("h1").inner_text() == HOSTILE
    for title in ("Most shared posts", "Most shared links", "Most followed"):
        assert HOSTILE in page.locator("figure", has_text=title).text_content()
    links = page.locator("a").evaluate_all("all => all.map(a => a.protocol)")
    assert links == ["https:"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("way", ["no scripts", "print"])
def test_every_figure_reads_without_its_script(hostile, browser, way):
    page = browser.new_page(offline=True, java_script_enabled=way == "print")
    page.goto(hostile)
    page.emulate_media(media="print" if way == "print" else "screen")
    figures = page.locator("figure").all()
    assert len(figures) == 19
    for figure in figures:
        assert figure.locator("> svg, > table").bounding_box()["width"] > 280
        assert figure.locator("figcaption p").inner_text().endswith(".")
    assert page.locator(".still:visible circle").count() > 500
    assert page.locator("input:visible").count() == 0


def titles():
    return re.findall("<h3>(.*?)</h3>", Path("report.html").read_text("utf-8"))


def test_posts_are_enough_and_are_read_once(tweetgraph, monkeypatch):
    reads, scan = [], Tweets._scan
    monkeypatch.setattr(Tweets, "_scan", lambda *given: reads.append(1) or scan(*given))
    tweetgraph.ok(f"report --tweets {EXAMPLES}/tweets.csv")
    page = Path("report.html").read_text("utf-8").partition("<script>")[0]
    assert (len(reads), "follow" in page) == (1, False)
    assert "<h1>800 posts from 4 March 2024 to 14 April 2024</h1>" in page
    assert {"Map", "Share over time", "Brokers", "Activity", "Most shared links"} < set(titles())
    labels = tg.communities(
        tg.network(EXAMPLES / "tweets.csv", kind="all"), weighted=True
    ).community
    assert re.findall("</span><bdi>(.*?)</bdi>", page) == list(labels.value_counts().index[:10])


def test_a_chart_with_nothing_to_say_is_left_out(tweetgraph):
    write("t.txt", "tea\njam\n")
    tweetgraph.ok("report --tweets t.txt --format lines")
    assert titles() == ["Top terms"]
    assert "<script" not in Path("report.html").read_text("utf-8")
    tg.report(tweets=pd.DataFrame({"user": ["ann"], "text": ["the"]}), overwrite=True)
    assert titles() == []


def test_a_retweet_with_no_time_counts_in_the_share_of_retweets(tweetgraph):
    write("t.csv", "user,date,text\nann,2024-03-01,RT @bo: a\ncy,,RT @bo: a\nbo,,a\nbo,,b\n")
    tweetgraph.ok("report --tweets t.csv")
    assert "<dt>are retweets</dt><dd>50%</dd>" in Path("report.html").read_text("utf-8")


def test_posts_with_no_usable_network_still_give_a_page(tweetgraph):
    write("t.csv", "author,text\n101,tea @bo\n102,tea @cy\n")
    assert "leaves out who talks to whom" in tweetgraph.ok("report --tweets t.csv").err
    assert titles() == ["Top terms"]


def test_followers_who_post_get_their_terms(tweetgraph):
    tweetgraph.ok(f"network {EXAMPLES}/tweets.csv -o e.tsv")
    tweetgraph.ok(f"report e.tsv --tweets {EXAMPLES}/tweets.csv {ON_SPARK}")
    assert titles().count("Share over time") == 2


@pytest.mark.parametrize(
    "edges",
    [
        [(1, 1)],
        [(n, n + 1) for n in range(3000)],
        [(f"{'<' * 99}{n}", f"{'&' * 99}{n % 2000}") for n in range(6000)],
        [(a, b) for a in range(300) for b in range(a)],
    ],
    ids=["a loner", "a chain", "long names", "a clique"],
)
def test_any_input_gives_a_page_under_8_mb(tweetgraph, edges):
    write_edges(edges)
    users = [[str(user) for user in edge] for edge in edges]
    posts = pd.DataFrame(users, columns=["author", "reply_to"]).assign(text="tea")
    posts.loc[0, "text"] = "y" * 25_000
    posts.to_parquet("t.parquet")
    tweetgraph.ok("report e.txt --tweets t.parquet --top 100000")
    page = Path("report.html").read_text("utf-8")
    assert len(page.encode()) < 8e6
    assert ("These are the leading 2,000 of" in page) == (len({*np.ravel(users)}) > 2000)
