"""Add a library to a running session's class path, if it is not there yet."""

from collections.abc import Iterable
from contextlib import suppress

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def load_jars(spark: SparkSession, class_name: str, jars: Iterable[str]) -> bool:
    """Whether the class can be used afterwards. A jar is a path or an ivy:// URI."""
    if _has_class(spark, class_name):
        return True
    with suppress(Py4JError, PySparkException):  # Ivy's pages of detail come down to False
        for jar in jars:
            spark._jsparkSession.sessionState().resourceLoader().addJar(jar.strip())
    return _has_class(spark, class_name)


def _has_class(spark: SparkSession, name: str) -> bool:
    thread = spark._jvm.Thread.currentThread()  # type: ignore[union-attr]
    session_loader = spark._jsparkSession.sharedState().jarClassLoader()
    for loader in (thread.getContextClassLoader(), session_loader):
        if loader.getResource(f"{name.replace('.', '/')}.class"):
            thread.setContextClassLoader(loader)  # where Spark and graphframes-py look
            return True
    return False
