"""A random conversation, and the way that each platform or exporter would save it."""

import csv
import html
import io
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pandas as pd

from tests.support import write

USERS = ["ann", "bo_2", "cy", "dee", "eli"]
WORDS = ["tea", "Tea,", "a&b", "<3", '"so"', "it's", "né", "茶", "#Tea", "#cake!", "#茶", "NA"]


@dataclass(frozen=True)
class Post:
    author: str
    time: datetime
    words: tuple[str, ...]
    mentions: tuple[str, ...] = ()
    retweet: Post | None = None
    reply: Post | None = None
    quote: Post | None = None

    @property
    def id(self):
        return str((int(self.time.timestamp() * 1000) - 1_288_834_974_657) << 22)

    def text(self, handle=str, sign="@"):
        if self.retweet:
            return f"RT @{handle(self.retweet.author)}: {self.retweet.text(handle, sign)}"
        named = [sign + handle(user) for user in self.mentions]
        return " ".join([*named[: bool(self.reply)], *self.words, *named[bool(self.reply) :]])


def conversation(rng):
    """Everyone starts with a post, and only originals are retweeted, answered or quoted."""
    posts, time = [], datetime(2024, 2, 28, 22, tzinfo=UTC)
    for number in range(rng.randrange(15, 30)):
        time += timedelta(seconds=rng.randrange(1, 9000))
        author = USERS[number] if number < len(USERS) else rng.choice(USERS)
        words = rng.choices(WORDS, k=rng.randrange(2, 7))
        words[0] += rng.choice(["", "\nnext"])
        post = Post(author, time, tuple(words), tuple(rng.sample(USERS, rng.randrange(3))))
        if number >= len(USERS):
            other = rng.choice([p for p in posts if not p.retweet and p.author != author])
            named = tuple(dict.fromkeys([other.author, *post.mentions]))
            is_retweeted = any(p.retweet == other and p.author == author for p in posts)
            post = rng.choice(
                [
                    post if is_retweeted else Post(author, time, (), retweet=other),
                    replace(post, reply=other, mentions=named),
                    replace(post, quote=other),
                ]
            )
        posts.append(post)
    return posts


@dataclass(frozen=True)
class Form:
    path: str
    save: Callable
    handle: Callable = str
    """A user in a text."""
    node: Callable | None = None
    """A user in a network, where that differs."""
    sign: str = "@"
    lacks: tuple[str, ...] = ()
    has_retweet_text: bool = True
    is_one_account: bool = False


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def table(rows, **dialect):
    out = io.StringIO()
    writer = csv.DictWriter(out, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def escaped(post):
    return html.escape(post.text(), quote=False)


def author_of(post, otherwise=None):
    return post.author if post else otherwise


def number_of(user):
    return str(100 + USERS.index(user))


def iso(post):
    return post.time.strftime("%Y-%m-%dT%H:%M:%S.000Z")


def twitter_time(post):
    return post.time.strftime("%a %b %d %H:%M:%S +0000 %Y")


def v1(post):
    return {
        "id_str": post.id,
        "created_at": twitter_time(post),
        "full_text": escaped(post)[:20] + "…" if post.retweet else escaped(post),
        "user": {"screen_name": post.author, "id_str": number_of(post.author)},
        "in_reply_to_screen_name": author_of(post.reply),
        **({"retweeted_status": v1(post.retweet)} if post.retweet else {}),
        **({"quoted_status": v1(post.quote)} if post.quote else {}),
    }


def entities(post):
    own = {"expanded_url": f"https://twitter.com/{post.author}/status/{post.id}/photo/1"}
    quoted = post.quote and f"https://twitter.com/{post.quote.author}/status/{post.quote.id}"
    return {"media": [own], "urls": [{"expanded_url": quoted}] if quoted else []}


def archive(path, posts):
    def saved(post):
        kept = ("id_str", "created_at", "in_reply_to_screen_name")
        own = {"full_text": escaped(post), "entities": entities(post)}
        return {"tweet": {key: v1(post)[key] for key in kept} | own}

    scripts = {
        "tweets": list(map(saved, posts)),
        "account": [{"account": {"username": USERS[0], "accountId": "100"}}],
        "direct-messages": [{"dmConversation": {"messages": [{"text": "secret"}]}}],
        "like": [{"like": {"fullText": "liked"}}],
    }
    write(f"{path}/Ihr Archiv.html", "<p>secret</p>")
    for name, items in scripts.items():
        opening = f"window.YTD.{name.replace('-', '_')}.part0 = "
        write(f"{path}/data/{name}.js", opening + json.dumps(items, indent=2))


def v2_user(user):
    return {"id": number_of(user), "username": user}


def v2(post, expand=lambda other: {}):
    kinds = {"retweeted": post.retweet, "replied_to": post.reply, "quoted": post.quote}
    return {
        "id": post.id,
        "created_at": iso(post),
        "text": v1(post)["full_text"],
        "author_id": number_of(post.author),
        "referenced_tweets": [{"type": k, "id": p.id, **expand(p)} for k, p in kinds.items() if p],
        **({"in_reply_to_user_id": number_of(post.reply.author)} if post.reply else {}),
    }


def v2_flattened(post):
    return v2(post, v2_flattened) | {"author": v2_user(post.author)}


def v2_page(posts):
    others = [v2(other) for p in posts for other in (p.retweet, p.reply, p.quote) if other]
    includes = {"users": list(map(v2_user, USERS)), "tweets": others}
    return {"data": list(map(v2, posts)), "includes": includes}


def twarc_row(post):
    return {
        "id": post.id,
        "referenced_tweets.retweeted.id": post.retweet and post.retweet.id,
        "author_id": number_of(post.author),
        "in_reply_to_username": author_of(post.reply),
        "retweeted_username": author_of(post.retweet),
        "quoted_username": author_of(post.quote),
        "created_at": iso(post),
        "text": escaped(post.retweet or post).replace("\n", "\\n"),
        "author.username": post.author,
    }


def rtweet_row(post):
    return {
        "status_id": f"x{post.id}",
        "created_at": post.time.strftime("%Y-%m-%d %H:%M:%S"),
        "screen_name": post.author,
        "text": escaped(post.retweet or post),
        "reply_to_screen_name": author_of(post.reply, "NA"),
        "is_retweet": "TRUE" if post.retweet else "FALSE",
        "quoted_screen_name": author_of(post.quote, "NA"),
        "retweet_screen_name": author_of(post.retweet, "NA"),
    }


def twint(post):
    local = post.time + timedelta(hours=2)
    return {
        "id": int(post.id),
        "conversation_id": post.id,
        "date": local.strftime("%Y-%m-%d"),
        "time": local.strftime("%H:%M:%S"),
        "username": post.author,
        "tweet": escaped(post),
        "retweet": bool(post.retweet),
        "quote_url": f"https://twitter.com/{post.quote.author}/status/1" if post.quote else "",
        "reply_to": [{"screen_name": post.reply.author}] if post.reply else [],
    }


def snscrape(post):
    return post and {
        "id": int(post.id),
        "date": post.time.isoformat(),
        "rawContent": v1(post)["full_text"],
        "user": {"username": post.author},
        "retweetedTweet": snscrape(post.retweet),
        "quotedTweet": snscrape(post.quote),
        "inReplyToUser": post.reply and {"username": post.reply.author},
    }


def tags_row(post):
    return {
        "id_str": post.id,
        "from_user": post.author,
        "text": escaped(post),
        "created_at": twitter_time(post),
        "time": post.time.strftime("%d/%m/%Y %H:%M:%S"),
        "entities_str": json.dumps(entities(post)),
        "in_reply_to_screen_name": author_of(post.reply),
    }


def graphql(post):
    kept = ("id_str", "created_at", "full_text", "in_reply_to_screen_name")
    retweeted = {"retweeted_status_result": post.retweet and {"result": graphql(post.retweet)}}
    return {
        "rest_id": post.id,
        "core": {"user_results": {"result": {"legacy": {"screen_name": post.author}}}},
        "legacy": {key: v1(post)[key] for key in kept} | retweeted,
        "quoted_status_result": post.quote and {"result": graphql(post.quote)},
    }


def plain_row(post):
    return {
        "tweet_id": post.id,
        "Date": post.time.strftime("%Y-%m-%d %H:%M:%S"),
        "username": post.author,
        "text": post.text(),
        "quote_of": author_of(post.quote),
    }


def as_lines(record):
    return lambda path, posts: write(path, lines(map(record, posts)))


def as_table(row, **dialect):
    return lambda path, posts: write(path, table(list(map(row, posts)), **dialect))


def by_pandas(method, **options):
    def save(path, posts):
        rows = pd.DataFrame(map(plain_row, posts)).astype({"Date": "datetime64[ns]"})
        getattr(rows, method)(path, **options)

    return save


def in_pages(path, posts):
    write(path, lines(v2_page(posts[at : at + 4]) for at in range(0, len(posts), 4)))


TWITTER_FORMS = {
    "API v1.1": Form("t.jsonl", as_lines(v1)),
    "API v2 pages": Form("t.jsonl", in_pages),
    "API v2 flattened": Form("t.jsonl", as_lines(v2_flattened)),
    "archive": Form("archive", archive, is_one_account=True),
    "twarc-csv": Form("t.csv", as_table(twarc_row)),
    "rtweet": Form("t.csv", as_table(rtweet_row)),
    "twint CSV": Form("t.csv", as_table(twint)),
    "twint JSON": Form("t.json", as_lines(twint)),
    "snscrape": Form("t.jsonl", as_lines(snscrape)),
    "TAGS": Form("t.csv", as_table(tags_row)),
    "Zeeschuimer": Form(
        "t.ndjson", as_lines(lambda p: {"source_platform": "x", "data": graphql(p)})
    ),
    "CSV": Form("t.csv", by_pandas("to_csv")),
    "Spark's CSV": Form(
        "t.csv", as_table(plain_row, doublequote=False, escapechar="\\", quoting=1)
    ),
    "xlsx": Form("t.xlsx", by_pandas("to_excel", index=False)),
    "JSON list": Form("t.json", by_pandas("to_json", orient="records")),
    "Parquet": Form("t.parquet", by_pandas("to_parquet")),
}
