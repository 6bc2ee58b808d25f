"""Tools for a bot's author: check, duel, evaluate, review, tune and replay."""
