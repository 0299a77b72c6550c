"""CSV, Parquet, JSON and spreadsheets: parsed into cells, and read as the roll table."""
