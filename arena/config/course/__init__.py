"""The settings for people, seasons and grades, with the roster and the list of hand-ins."""
