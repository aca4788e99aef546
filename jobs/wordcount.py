from dataclasses import replace
from typing import Annotated

from typer import Option

from tweetgraph.errors import UsageError, require_choice
from tweetgraph.jobs.job import Job, TweetRequest, tweet_job
from tweetgraph.jobs.options import Common, TweetInput
from tweetgraph.output.forms import FILE_FORMS, FOLDER_FORMS
from tweetgraph.output.target import form_of
from tweetgraph.settings import Settings
from tweetgraph.text.wordcount import KINDS, wordcount

MAX_SHARDS = 100_000


def command(
    tweets: TweetInput,
    common: Common,
    shards: Annotated[
        int | None, Option(help="Write this many files, A to Z, in a folder.")
    ] = None,
    lowercase: Annotated[bool, Option("--lowercase", help="Count Tea and tea as one.")] = False,
    kind: Annotated[str, Option(help="words, hashtags, mentions or urls.")] = "words",
) -> Job:
    """How often each word, hashtag, mention or link occurs."""
    require_choice("--kind", kind, KINDS)
    is_folder = common.output and form_of(common.output, FILE_FORMS + FOLDER_FORMS) in FOLDER_FORMS
    if shards is not None and not is_folder:
        raise UsageError("--shards writes several files, so it needs -o FOLDER.")
    if shards is None and is_folder:
        shards = Settings.for_new_session(common.spark_settings).amount("spark.tweetgraph.shards")
    if shards is not None and not 1 <= shards <= MAX_SHARDS:
        raise UsageError(f"--shards is from 1 to {MAX_SHARDS:,}, not {shards}.")
    request = TweetRequest.of(tweets, common)
    job = tweet_job("wordcount", request, common, lambda t: wordcount(t, kind, lowercase=lowercase))
    return replace(job, shards=shards)
