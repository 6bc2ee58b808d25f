"""The code that runs in a bot's own process. It imports no NumPy unless the bot does."""
