"""Put names to the users that a post gives only by a key, such as a Reddit comment's parent."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.kernels.compiled import joined
from tweetgraph.kernels.hashing import table_by_hash
from tweetgraph.kernels.interning import intern
from tweetgraph.text.read.origin import REFERENCE
from tweetgraph.workers.parts import Parts, Workers

_ROWS_PER_RANGE = 1 << 19


def is_reference(users: pa.Array | pa.ChunkedArray) -> pa.Array:
    return joined(pc.starts_with(users, REFERENCE)).fill_null(False)


def directory(posts: pa.Table) -> pa.Table:
    """(key, user) for the posts that others may refer to."""
    known = posts.select(["key", "author"]).rename_columns(["key", "user"])
    return known[:0] if known["key"].null_count == len(known) else known.drop_null()


def resolve(workers: Workers, asked: Parts[pa.Table], known: Parts[pa.Table]) -> Parts[pa.Table]:
    """The asked tables with a `user` for their `reference`: null if no post has it as its key.

    It is a join by a shuffle. Of several users under one key, the lowest is taken.
    """
    count = sum(asked.union(known).map(len).collect()) // _ROWS_PER_RANGE + 1

    def routed(table: pa.Table) -> Iterator[tuple[int, pa.Table]]:
        if "reference" in table.column_names:
            table = table.append_column("key", pc.utf8_ltrim(table["reference"], REFERENCE))
        return table_by_hash(table, "key", count)

    def matched(tables: list[pa.Table]) -> Iterator[pa.Table]:
        questions = [table for table in tables if "reference" in table.column_names]
        answers = [table for table in tables if "reference" not in table.column_names]
        if questions:
            wanted = pa.concat_tables(questions)
            users = pa.nulls(len(wanted), pa.large_string())
            if answers:
                given = pa.concat_tables(answers)
                codes, keys = intern(
                    pa.concat_arrays([joined(wanted["key"]), joined(given["key"])])
                )
                own, theirs = codes[: len(wanted)], codes[len(wanted) :]
                useful = np.flatnonzero(theirs <= own.max())
                useful = useful[pc.sort_indices(given["user"].take(useful)).to_numpy()[::-1]]
                places = np.full(len(keys), -1)
                places[theirs[useful]] = useful
                users = given["user"].take(pa.array(places[own], mask=places[own] < 0))
            yield wanted.drop_columns("key").append_column("user", users)

    return asked.union(known).flat_map(routed).shuffle(count).flat_map(matched).keep()
