"""The marks that Arena writes in, and reads from, the text of a notebook."""

SKIP_MARK = "# arena: skip"
HEADING = "# arena: cell "
"""A stored cell begins with this, its number and its marks.

The marks are `TIMED`, `MAY_FAIL`, `STRICT` and those of `magics.capture_marks`.
"""
TIMED = "timeit"
MAY_FAIL = "raises-exception"
STRICT = "strict"
"""From a cell with this mark on, an `assert` or a `raise` must not leave work half done.

Folders that earlier releases imported lack the mark, and load as they did when they were graded.
"""
CELL_NAME = r'([^/\\"]+), cell (\d+)'
"""This pattern matches the end of a cell's name, which tracebacks show in place of a file's."""
