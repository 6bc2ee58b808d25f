"""The runner, its scheduler and the workers, which turn a `RunSpec` into stored results."""
