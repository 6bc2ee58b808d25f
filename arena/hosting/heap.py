"""A hint for the C library's allocator."""


def reuse_freed_memory() -> None:
    """glibc hands freed blocks back to the system, and the next step then faults them in again.

    It stops doing so for blocks smaller than the largest that it has seen freed.
    """
    bytes(8 * 2**20)
