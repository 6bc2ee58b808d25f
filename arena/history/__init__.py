"""Stored runs as they count today, with the present names and without the disqualified."""
