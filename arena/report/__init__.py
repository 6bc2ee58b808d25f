"""This package shows results to people: in the terminal, in spreadsheets and as a web page."""
