"""Write a result as a table of the session's catalog, whole or not at all."""

import uuid
from contextlib import suppress

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from tweetgraph.errors import UsageError
from tweetgraph.session import Session
from tweetgraph.sources.catalog import in_sql, name_parts

_TRANSACTIONAL = ("delta", "iceberg")


class TableTarget:
    def __init__(self, session: Session, name: str, *, overwrite: bool) -> None:
        self.name, self.overwrite, self._parts = name, overwrite, name_parts(name)
        values = session.settings.values
        has_others = any(key.startswith("spark.sql.catalog.") for key in values)
        if values.get("spark.sql.catalogImplementation") == "in-memory" and not has_others:
            raise UsageError(f"The catalog is in memory, so {name} would end with this run.")
        self.spark, self._table = session.spark, in_sql(self._parts)

    def check(self) -> bool:
        """Whether it exists."""
        catalog, database = self.spark.catalog, self._parts[:-1]
        if not catalog.tableExists(self._table):
            if database and not catalog.databaseExists(in_sql(database)):
                raise UsageError(f"Cannot write {self.name}: there is no database {database[-1]}.")
            return False
        if catalog.getTable(self._table).tableType in ("VIEW", "TEMPORARY"):
            raise UsageError(f"{self.name} is a view. Not even --overwrite replaces it.")
        if not self.overwrite:
            raise UsageError(f"{self.name} exists. Pass --overwrite to replace it.")
        return True

    def write(self, rows: DataFrame) -> None:
        provider = self._provider() if self.check() else None
        if provider in _TRANSACTIONAL:  # it keeps its history, and its readers never miss it
            rows.writeTo(self._table).using(provider).replace()
            return
        # Spark's own overwrite drops the old table before it writes the new one.
        token = uuid.uuid4().hex[:8]
        new, old = (self._beside(f"{state}_{token}") for state in ("new", "replaced"))
        try:
            rows.write.saveAsTable(new)
            if self.check():  # another run may have written it meanwhile
                self._rename(self._table, old)
            self._rename(new, self._table)
        finally:
            with suppress(PySparkException):  # a Spark that died must not hide why
                exists = self.spark.catalog.tableExists
                if exists(old) and not exists(self._table):
                    self._rename(old, self._table)
                self.spark.sql(f"DROP TABLE IF EXISTS {new}")
        self.spark.sql(f"DROP TABLE IF EXISTS {old}")

    def _beside(self, suffix: str) -> str:
        return in_sql([*self._parts[:-1], f"{self._parts[-1]}_{suffix}"])

    def _provider(self) -> str:
        facts = {row[0]: row[1] for row in self.spark.sql(f"DESC EXTENDED {self._table}").collect()}
        return str(facts.get("Provider")).lower()

    def _rename(self, old: str, new: str) -> None:
        self.spark.sql(f"ALTER TABLE {old} RENAME TO {new}")
