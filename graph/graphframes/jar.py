"""Put the GraphFrames jar on a running session's class path."""

from importlib.metadata import version

from tweetgraph.errors import TweetgraphError
from tweetgraph.session import Session
from tweetgraph.spark.connect import require_classic
from tweetgraph.spark.jars import load_jars


def coordinates() -> str:
    """The jar's version must be the Python package's."""
    return f"io.graphframes:graphframes-spark4_2.13:{version('graphframes-py')}"


def require_graphframes(session: Session) -> None:
    spark = session.spark
    require_classic(spark, "The GraphFrames engine", "Use --engine blocks.")
    wanted, paths = coordinates(), session.settings.own("graphframesJars")
    with session.progress.phase("start", "Fetching GraphFrames"):
        jars = paths.split(",") if paths else [f"ivy://{wanted}"]
        if not load_jars(spark, "org.graphframes.GraphFramePythonAPI", jars):
            raise TweetgraphError(
                f"GraphFrames needs {wanted} and its graphframes-graphx twin, which could not be "
                f"{'loaded' if paths else 'fetched'}: give their paths with "
                "--conf spark.tweetgraph.graphframesJars=A.jar,B.jar, or use --engine blocks."
            )
