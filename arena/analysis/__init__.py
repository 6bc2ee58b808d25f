"""Summarising played games: results, habits, luck and mistakes."""
