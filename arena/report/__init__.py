"""Showing results to people: in the terminal, in spreadsheets and as a web page."""
