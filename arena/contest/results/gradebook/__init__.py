"""This package returns grades and feedback to the course platform, in the platform's own forms."""
