"""Exact two-player values, estimates for any table, and the luck and mistakes that they reveal."""
