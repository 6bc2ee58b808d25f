"""Seasons and editions, and stored runs as they count today."""
