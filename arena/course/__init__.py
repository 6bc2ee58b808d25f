"""A course or a club adds people, editions, corrections and finals to a tournament.

A plain tournament imports none of this. It joins a run through `joins.py`, and the search for bots
through `finder.py`.
"""
