"""This package decides who plays. It finds and names bots, copies them and builds the field."""
