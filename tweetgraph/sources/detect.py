"""A format recognises a file by its head, and gives the layout by which tasks parse it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tweetgraph.errors import Doubt
from tweetgraph.sources.head import Head
from tweetgraph.sources.layout import Layout
from tweetgraph.sources.options import ReadOptions


@dataclass(frozen=True)
class Format[Options: ReadOptions, SomeLayout: Layout]:
    name: str
    recognises: Callable[[Head, Options], bool | Doubt]
    """A doubt says that the head fits this format and another too."""
    layout: Callable[[Head, Options], SomeLayout]


def detect_layout[Options: ReadOptions, SomeLayout: Layout](
    formats: Sequence[Format[Options, SomeLayout]], head: Head, options: Options
) -> SomeLayout:
    """By the stated format, or else by the first that recognises the head. The last takes any."""
    for candidate in formats:
        is_stated = candidate.name == options.format
        verdict = is_stated if options.format else candidate.recognises(head, options)
        if isinstance(verdict, Doubt):
            raise verdict
        if verdict:
            return candidate.layout(head, options)
    return formats[-1].layout(head, options)
