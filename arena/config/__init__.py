"""From a tournament file, or a script's arguments, to a `RunSpec`."""
