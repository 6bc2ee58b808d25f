"""What can be said of results: intervals, Elo, standings and seasons."""
