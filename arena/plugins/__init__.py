"""Hook specifications and the plugin manager. Nothing here imports the rest of Arena."""
