"""A query's result as a Parquet file, which is then read like any other."""
