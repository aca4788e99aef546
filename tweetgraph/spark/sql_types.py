"""Arrow's types and Spark's, by their names in SQL."""

import pyarrow as pa

_PLAIN = {
    **{"tinyint": pa.int8(), "smallint": pa.int16(), "int": pa.int32(), "bigint": pa.int64()},
    **{"float": pa.float32(), "double": pa.float64(), "boolean": pa.bool_(), "date": pa.date32()},
}
ARROW_TYPES = _PLAIN | {
    **dict.fromkeys(["timestamp", "timestamp_ntz"], pa.timestamp("us")),
    "array<string>": pa.list_(pa.string()),
}
_SPARK_TYPES = {kind: name for name, kind in _PLAIN.items()} | dict.fromkeys(
    [pa.string(), pa.large_string(), pa.string_view()], "string"
)


def spark_type(kind: pa.DataType) -> str | None:
    """None for those that Spark refuses or changes, such as nanoseconds and unsigned integers."""
    if pa.types.is_dictionary(kind):
        return spark_type(kind.value_type)
    if pa.types.is_timestamp(kind) and kind.unit != "ns":
        return "timestamp" if kind.tz else "timestamp_ntz"
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return "array<string>" if spark_type(kind.value_type) == "string" else None
    return _SPARK_TYPES.get(kind)


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def spark_schema(schema: pa.Schema) -> str:
    return ", ".join(f"{quoted(field.name)} {spark_type(field.type)}" for field in schema)
