"""Scores and what can be said of them: the store, intervals, ratings. Nothing here knows dice."""
