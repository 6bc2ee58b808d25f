"""This package specifies the hooks and calls the plugins. It knows nothing of the game."""
