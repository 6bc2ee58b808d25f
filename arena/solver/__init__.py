"""Exact two-player values, their cache, and the luck and mistakes that they reveal."""
