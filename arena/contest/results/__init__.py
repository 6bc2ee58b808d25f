"""What comes of a contest: checks, grades, feedback, its pages, and verifying matches."""
