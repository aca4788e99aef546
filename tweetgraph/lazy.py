"""Modules that are slow to import and that not every run needs, each imported on first use.

No other file imports late. The first list is for editors and mypy, and the second is the same.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import xml.etree.ElementTree as xml

    import deltalake
    import duckdb
    import graphframes
    import icu4py.breakers as icu
    import IPython.display as notebook
    import networkx
    import networkx.readwrite.gexf as gexf
    import networkx.readwrite.graphml as graphml
    import pyarrow.json as arrow_json
    import pyarrow.orc as orc
    import pyspark
    import python_calamine as calamine
    import scipy.sparse as sparse
    import tldextract

    import tweetgraph.api.on_spark as api_on_spark
    import tweetgraph.api.public as api
    import tweetgraph.graph.graphframes.engine as graphframes_engine
    import tweetgraph.graph.lists as lists
    import tweetgraph.graph.load as graph_load
    import tweetgraph.jobs.cli as cli
    import tweetgraph.jobs.commands as commands
    import tweetgraph.jobs.report.page as page
    import tweetgraph.jobs.runner as runner
    import tweetgraph.jobs.streaming as streaming
    import tweetgraph.sinks.screen as screen
    import tweetgraph.sinks.spark_frames as spark_results
    import tweetgraph.sinks.tables as tables
    import tweetgraph.sources.spark_frames as spark_frames
    import tweetgraph.sources.spark_readers as spark_readers
    import tweetgraph.spark.hadoop as hadoop
    import tweetgraph.spark.start as spark_start
    import tweetgraph.text.stop_words as stop_words
    import tweetgraph.text.stream.kafka as kafka
    import tweetgraph.text.stream.micro_batches as micro_batches
    import tweetgraph.text.table as posts_table
    import tweetgraph.text.terms as terms
    import tweetgraph.text.tweets as tweets
    import tweetgraph.workers.connect as connect
    import tweetgraph.workers.executors as executors
else:
    MODULES = {
        "xml": "xml.etree.ElementTree",
        "deltalake": "deltalake",
        "duckdb": "duckdb",
        "graphframes": "graphframes",
        "notebook": "IPython.display",
        "networkx": "networkx",
        "gexf": "networkx.readwrite.gexf",
        "graphml": "networkx.readwrite.graphml",
        "orc": "pyarrow.orc",
        "pyspark": "pyspark",
        "calamine": "python_calamine",
        "sparse": "scipy.sparse",
        "tldextract": "tldextract",
        "api_on_spark": "tweetgraph.api.on_spark",
        "api": "tweetgraph.api.public",
        "graphframes_engine": "tweetgraph.graph.graphframes.engine",
        "lists": "tweetgraph.graph.lists",
        "graph_load": "tweetgraph.graph.load",
        "cli": "tweetgraph.jobs.cli",
        "commands": "tweetgraph.jobs.commands",
        "runner": "tweetgraph.jobs.runner",
        "arrow_json": "pyarrow.json",
        "page": "tweetgraph.jobs.report.page",
        "streaming": "tweetgraph.jobs.streaming",
        "screen": "tweetgraph.sinks.screen",
        "spark_readers": "tweetgraph.sources.spark_readers",
        "hadoop": "tweetgraph.spark.hadoop",
        "spark_start": "tweetgraph.spark.start",
        "posts_table": "tweetgraph.text.table",
        "tweets": "tweetgraph.text.tweets",
        "executors": "tweetgraph.workers.executors",
        "icu": "icu4py.breakers",
        "terms": "tweetgraph.text.terms",
        "stop_words": "tweetgraph.text.stop_words",
        "spark_frames": "tweetgraph.sources.spark_frames",
        "spark_results": "tweetgraph.sinks.spark_frames",
        "tables": "tweetgraph.sinks.tables",
        "connect": "tweetgraph.workers.connect",
        "kafka": "tweetgraph.text.stream.kafka",
        "micro_batches": "tweetgraph.text.stream.micro_batches",
    }

    def __getattr__(name: str) -> object:
        if name not in MODULES:
            raise AttributeError(name)
        return import_module(MODULES[name])
