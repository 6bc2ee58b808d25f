"""What a course or a club adds to a tournament: people, editions, corrections and finals.

A plain tournament imports none of this. It joins a run through `joins.py`, and the search for bots
through `finder.py`.
"""
