"""Finding bots and running them: processes, protocols, limits and the sandbox."""
