"""Running a course or a club: importing, checking, feedback, grades and verification."""
