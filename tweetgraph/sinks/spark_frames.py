"""A result as a Spark DataFrame that outlives the run."""

import pyarrow as pa
from pyspark.sql import DataFrame

from tweetgraph.errors import NoSharedStorage
from tweetgraph.result import Result
from tweetgraph.session import Session
from tweetgraph.sources.frames import compact
from tweetgraph.workers.dataframes import expanded, to_frame
from tweetgraph.workers.executors import SparkParts
from tweetgraph.workers.parts import Parts
from tweetgraph.workers.shared_folder import SharedFolder

_BY_VALUE_BYTES = 256 << 20


def result_frame(session: Session, result: Result) -> DataFrame:
    """It needs nothing from the session, whose cached data is about to be released."""
    tables = result.tables.keep()
    measures = tables.map(lambda table: (table.schema, table.nbytes)).collect()
    schema = measures[0][0]
    # A Connect server holds rows that are sent to it many times over, in its driver's heap.
    most = _BY_VALUE_BYTES // (16 if session.settings.remote else 1)
    # Spark frees a local checkpoint once its frame is no longer referenced.
    if sum(size for _, size in measures) > most:
        if isinstance(tables, SparkParts):
            return tables.executors.to_frame(tables, schema).localCheckpoint()
        if folder := _shared_folder(session):
            return _through_files(session, tables, schema, folder)
    return to_frame(session.spark, tables.collect(), schema)


def _shared_folder(session: Session) -> SharedFolder | None:
    try:
        return session.executors.folder
    except NoSharedStorage:
        return None


def _through_files(
    session: Session, tables: Parts[pa.Table], schema: pa.Schema, folder: SharedFolder
) -> DataFrame:
    """Sent from the driver, all the tables would have to fit in the JVM's heap at once."""
    saved = tables.flat_map(lambda table: folder.save([compact(table)])).collect()
    try:
        numbers = session.spark.range(len(saved), numPartitions=len(saved))
        return expanded(numbers, lambda number: saved[number].load(), schema).localCheckpoint()
    finally:
        folder.discard(saved)
