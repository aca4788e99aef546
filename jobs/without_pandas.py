"""Spare the command Arrow's import of pandas, which would take a quarter of a small job's time.

Arrow imports it only to ask whether a list is a Series, and the command never gives it one. It
looks once, and remembers. Converting a table to pandas still imports it, and Spark does so itself.
"""

import sys

import pyarrow as pa


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def let_arrow_look() -> None:
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(finder)
