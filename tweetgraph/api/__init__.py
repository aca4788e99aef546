"""The Python API: DataFrames in, DataFrames out, on the caller's own SparkSession."""
