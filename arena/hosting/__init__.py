"""Running bots: processes, protocols, limits and the sandbox."""
