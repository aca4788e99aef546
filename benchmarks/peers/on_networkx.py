"""The script that people write for a small file. Arguments: TOOL INPUT OUTPUT_FOLDER SOURCE JOB."""

import sys

import networkx as nx


def main(_tool: str, path: str, output: str, _source: str, job: str) -> None:
    graph = nx.read_edgelist(path, create_using=nx.DiGraph)
    values = nx.pagerank(graph).items() if job == "pagerank" else graph.degree
    with open(f"{output}/{job}.tsv", "w") as file:  # noqa: PTH123
        file.writelines(f"{user}\t{value}\n" for user, value in values)


if __name__ == "__main__":
    main(*sys.argv[1:])
