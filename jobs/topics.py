"""Topics: what each community says that the others do not.

Gives   (community, term, count, score), best first within each. A post counts for its author's.
Method  The communities are those of `communities --weighted` on `network --kind all`, and
        text/telling.py has the scores. It is here since it needs both graph/ and text/.
"""

from dataclasses import dataclass
from typing import Annotated

from tweetgraph.errors import InputError, UsageError
from tweetgraph.graph.algorithms.communities import CommunityOptions
from tweetgraph.graph.options import Seeded
from tweetgraph.job import job
from tweetgraph.jobs.conversation import Camps, conversation_graph
from tweetgraph.options import Option
from tweetgraph.result import Result, Totals
from tweetgraph.text.counting import CountOptions, Kind
from tweetgraph.text.telling import telling_terms
from tweetgraph.text.tweets import Tweets


@dataclass(frozen=True, kw_only=True)
class TopicOptions(Seeded, CountOptions):
    kind: Annotated[Kind, Option("What to count.")] = "terms"
    terms: Annotated[int, Option("How many to give for each community.")] = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.terms < 1:
            raise UsageError(f"--terms starts at 1, not {self.terms}.")


@job(TopicOptions, "community term count score")
def topics(tweets: Tweets, options: TopicOptions) -> Result:
    """The terms that mark each community of authors out from the others."""
    if not (graph := conversation_graph(tweets)):
        raise InputError(
            "No post mentions, retweets, answers or quotes anyone: there are no camps."
        )
    camps = Camps.of(graph, CommunityOptions(weighted=True, seed=options.seed))
    found = telling_terms(tweets, camps.as_groups(graph.ids), options, options.terms)
    labels = graph.ids.take(camps.labels[found["group"].to_numpy()])
    totals: Totals = {
        "users": graph.size,
        "communities": len(camps.labels),
        "modularity": camps.modularity,
    }
    return Result(
        tweets.session.threads.spread([found.append_column("community", labels)]),
        totals,
        [("score", "descending"), ("community", "ascending"), ("term", "ascending")],
        None if len(found) else "No community says anything more than the others do.",
    )
