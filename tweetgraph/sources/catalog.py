"""`table:NAME` and `sql:QUERY`: rows that Spark's session finds, in place of files."""

import re

from tweetgraph.errors import UsageError
from tweetgraph.output import TABLE
from tweetgraph.spark.sql_types import quoted

QUERY = "sql:"
_PART = r"\w+|`(?:[^`]|``)+`"


def is_table(name: str) -> bool:
    return name.startswith(TABLE)


def is_query(name: str) -> bool:
    return name.startswith(QUERY)


def is_in_catalog(name: str) -> bool:
    return is_table(name) or is_query(name)


def name_parts(table: str) -> list[str]:
    """Its catalog and database, as far as they are given, and its own name."""
    name = table.removeprefix(TABLE).strip()
    if not re.fullmatch(rf"(?:{_PART})(?:\.(?:{_PART}))*", name):
        raise UsageError(
            f"{table} is no table's name, such as table:social.follows. Put other characters "
            "between `backticks`."
        )
    parts = re.findall(_PART, name)
    return [part[1:-1].replace("``", "`") if part[0] == "`" else part for part in parts]


def in_sql(parts: list[str]) -> str:
    return ".".join(map(quoted, parts))


def query_of(name: str) -> str:
    if is_table(name):
        return f"SELECT * FROM {in_sql(name_parts(name))}"
    # As a subquery, because Spark would carry out a command such as DROP TABLE.
    return f"SELECT * FROM (\n{name.removeprefix(QUERY).rstrip().removesuffix(';')}\n)"


def may_be_same(one: str, other: str) -> bool:
    """Whether two tables' names agree as far as both are given."""
    ends = (reversed(name_parts(name.lower())) for name in (one, other))
    return all(own == theirs for own, theirs in zip(*ends, strict=False))
