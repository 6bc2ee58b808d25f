"""This package keeps runs, matches and games in an SQLite file."""
