"""Who plays: finding bots, naming them, copying their files and building the field."""
