"""Finding bots, naming them and copying their files."""
