"""From a tournament file to stored results: entrants, formats, and the runner."""
