"""Limits on input, far above real use. Past them a file is refused, quickly and clearly."""

MAX_LINE_BYTES = 1 << 20
MAX_NESTING = 64
MAX_DOCUMENT_BYTES = 128 << 20
"""For formats that must be parsed whole, such as one JSON document or a spreadsheet."""
MAX_UNPACKED_BYTES = 64 << 30
MAX_ARCHIVE_MEMBERS = 1_000_000
MAX_ARCHIVE_DEPTH = 4
"""Archives and gzip layers within one another."""
MAX_COMPRESSION_RATIO = 2_000
"""Unpacked to packed size. One layer of gzip or zip cannot exceed about 1,030."""
MAX_REPEATED_BYTES = 64 << 20
"""Of one short pattern, unpacked. It shows a bomb long before its size does."""
MAX_COLUMNS = 16_384
MAX_SHEET_CELLS = 20_000_000
"""For tables that are held whole: spreadsheets, JSON documents and tables of counts."""
MAX_SHEET_MEMORY_BYTES = 1536 << 20
MAX_SHEET_SECONDS = 300
MAX_COUNTED_ROLLS = 200_000_000
"""In one table of counts, where a few bytes can stand for any number of rolls."""
