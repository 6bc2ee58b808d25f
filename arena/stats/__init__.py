"""This package turns results into intervals, Elo ratings, standings and seasons."""
