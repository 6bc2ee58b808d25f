"""The SQLite store of runs, matches and games."""
