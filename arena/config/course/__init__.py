"""This package has the settings for people, seasons and grades, the roster and the hand-ins."""
