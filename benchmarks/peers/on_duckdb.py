"""DuckDB's nearest plain query. Arguments: TOOL INPUT OUTPUT_FOLDER SOURCE JOB.

On posts it keeps repeats and escapes, and has simpler patterns.
"""

import sys
from pathlib import Path

import duckdb

from benchmarks.peers.phases import report_start

_EDGES = {
    ".csv": "read_csv('{}')",
    ".folder": "read_csv('{}')",
    ".parquet": "read_parquet('{}')",
    ".jsonl": "read_ndjson('{}')",
    ".txt": "read_csv('{}', delim = ' ', header = false, names = ['src', 'dst'])",
}
_POSTS = _EDGES | {
    ".jsonl": """(SELECT full_text AS text, "user".screen_name AS username FROM read_ndjson('{}',
        columns = {{full_text: 'VARCHAR', "user": 'STRUCT(screen_name VARCHAR)'}}))""",
    ".txt": r"read_csv('{}', columns = {{'text': 'VARCHAR'}}, delim = '\t', header = false)",
}
_COUNTED = "SELECT word, count(*) FROM (SELECT unnest({}) AS word FROM given) GROUP BY 1 ORDER BY 1"
_QUERIES = {
    "wordcount": _COUNTED.format("string_split(replace(text, chr(10), ' '), ' ')"),
    "hashtags": _COUNTED.format(r"regexp_extract_all(text, '#[\pL\d_]+')"),
    "network": r"""
        SELECT src, dst, count(*) FROM (
            SELECT lower(username) AS src,
                unnest(list_distinct(regexp_extract_all(lower(text), '@(\w+)', 1))) AS dst
            FROM given WHERE text NOT LIKE 'RT @%'
        ) GROUP BY ALL ORDER BY ALL""",
    "median": """
        SELECT tweet, median(n) OVER (ORDER BY tweet ROWS UNBOUNDED PRECEDING) FROM (
            SELECT row_number() OVER () AS tweet, list_unique(string_split(text, ' ')) AS n
            FROM given
        )""",
    "degrees": """
        SELECT id, sum(n), sum(n * is_followed) FROM (
            SELECT coalesce(src, dst) AS id, grouping(src) AS is_followed, count(*) AS n
            FROM (SELECT DISTINCT src, dst FROM given) GROUP BY GROUPING SETS (src, dst)
        ) GROUP BY id""",
}


def main(_tool: str, path: str, output: str, _source: str, job: str) -> None:
    report_start()
    given = (_EDGES if job == "degrees" else _POSTS)[Path(path.removesuffix(".gz")).suffix]
    path = f"{path}/*" if Path(path).is_dir() else path
    duckdb.sql(f"SET preserve_insertion_order = {job == 'median'}; SET enable_progress_bar = false")
    query = f"WITH given AS (SELECT * FROM {given.format(path)}) {_QUERIES[job]}"
    duckdb.sql(f"COPY ({query}) TO '{output}/{job}.tsv' (DELIMITER '\t', HEADER false)")


if __name__ == "__main__":
    main(*sys.argv[1:])
