"""Tools for a bot's author: check, duel, review and replay."""
