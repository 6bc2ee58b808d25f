"""The errors that reach people as a sentence, without a traceback."""


class ArenaError(Exception):
    """The work could not be done, for example because the disk is full. The exit status is 1."""


class InputError(ArenaError, ValueError):
    """An argument or a file is wrong. The exit status is 2.

    `key` names the setting at fault, so that the reader of a file can add its line.
    """

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class TooMany(InputError):
    """A limit has been reached on how often a thing may be done, or on how many run at once."""


class DamagedData(ArenaError):
    """Something stored cannot be read.

    A caller that knows which run or match it belongs to adds what to do about it.
    """


class Interrupted(ArenaError):
    """A run lost a worker or its cluster. What it has stored is sound, so it can be resumed."""
