"""From a `RunSpec` to stored results: the runner, its scheduler and the workers."""
