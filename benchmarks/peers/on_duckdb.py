"""DuckDB's nearest plain query. It keeps repeats and escapes, and has simpler patterns."""

import sys
from pathlib import Path

import duckdb

_SOURCES = {
    ".csv": "read_csv('{}')",
    ".parquet": "read_parquet('{}')",
    ".jsonl": """(SELECT full_text AS text, "user".screen_name AS username FROM read_ndjson('{}',
        columns = {{full_text: 'VARCHAR', "user": 'STRUCT(screen_name VARCHAR)'}}))""",
}
_COUNTED = "SELECT word, count(*) FROM (SELECT unnest({}) AS word FROM posts) GROUP BY 1 ORDER BY 1"
_QUERIES = {
    "wordcount": _COUNTED.format("string_split(replace(text, chr(10), ' '), ' ')"),
    "hashtags": _COUNTED.format(r"regexp_extract_all(text, '#[\pL\d_]+')"),
    "network": r"""
        SELECT src, dst, count(*) FROM (
            SELECT lower(username) AS src,
                unnest(list_distinct(regexp_extract_all(lower(text), '@(\w+)', 1))) AS dst
            FROM posts WHERE text NOT LIKE 'RT @%'
        ) GROUP BY ALL ORDER BY ALL""",
}


def main(_tool: str, path: str, output: str, _source: str, job: str) -> None:
    target = Path(output, job, "part")
    target.parent.mkdir(parents=True)
    posts = _SOURCES[Path(path).suffix].format(path)
    duckdb.sql("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    query = f"WITH posts AS (SELECT * FROM {posts}) {_QUERIES[job]}"
    duckdb.sql(f"COPY ({query}) TO '{target}' (DELIMITER '\t', HEADER false)")


if __name__ == "__main__":
    main(*sys.argv[1:])
