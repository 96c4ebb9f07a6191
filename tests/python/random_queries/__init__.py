"""Compares Riffle with DuckDB on random tables and queries. See docs/testing.md."""
