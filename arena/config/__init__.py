"""Reading settings: a tournament file, its roster, or a script's arguments. It opens no store."""
