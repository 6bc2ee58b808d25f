"""This package gives a contest's checks, grades, feedback and pages, and verifies matches."""
