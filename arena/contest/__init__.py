"""This package runs a course or a club: imports, checks, feedback, grades and verification."""
