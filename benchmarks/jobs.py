"""Each timed job as tweetgraph is asked for it, by any way in."""

from typing import Any


def request(label: str, source: str) -> tuple[str, dict[str, Any]]:
    """The job's name and its options. `source` is a user to start from."""
    return {
        "separation": ("separation", {"from": source}),
        "dijkstra": ("dijkstra", {"from": source}),
        "recommend": ("recommend", {"for": source}),
        "similar": ("similar", {"for": source}),
        "subgraph": ("subgraph", {"around": source}),
        "pagerank": ("pagerank", {"iterations": 20}),
        "scores": ("scores", {"samples": 256}),
        "strong": ("components", {"strong": True}),
        "hashtags": ("wordcount", {"kind": "hashtags"}),
        "terms": ("wordcount", {"kind": "terms"}),
        "posts-report": ("report", {}),
    }.get(label, (label, {}))


def output_name(label: str) -> str:
    return f"{label}.html" if label.endswith("report") else f"{label}.tsv"
