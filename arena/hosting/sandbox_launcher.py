"""The launcher of isolation `sandbox`, which runs each bot inside bubblewrap."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.game.entrant import Source
from arena.hosting import bubblewrap, sandbox
from arena.hosting.channel import Channel
from arena.hosting.failures import BotProcessFailed
from arena.hosting.folders import Folder
from arena.hosting.forking import Service, Supervisor
from arena.hosting.launchers import Hosting, Launcher, SandboxKey
from arena.hosting.process import CANNOT_RUN


class SandboxLauncher(Launcher):
    """Starts bots in sandboxes, each of which shows one bot's files, read-only."""

    own_files_only = True

    def __init__(self, hosting: Hosting) -> None:
        bubblewrap.find()
        super().__init__(hosting)
        self._folder_by_digest: dict[str, Folder] = {}

    def check_command(self, source: Source) -> None:
        """Raise `InputError` if a program's interpreter cannot start in the sandbox.

        Only one that lies outside the system's folders is tried, by running it with `--version`.
        """
        if not sandbox.is_outside_system(source):
            return
        name = source.command[0]
        channel = self.start_program(replace(source, command=(name, "--version")))
        with suppress(BotProcessFailed):
            channel.exchange(b"", lambda _: (True, b""), self.hosting.limits.load_seconds)
        if channel.close().status in CANNOT_RUN:
            printed = channel.log.strip().splitlines()
            reason = printed[-1][:200] if printed else "no reason was given"
            raise InputError(
                f"{name} cannot start in the sandbox ({reason}). It must be installed under /usr, "
                "or be on PATH with its libraries beside its bin folder. A version manager's shim "
                "will not do."
            )

    def _copied_bytes(self) -> float:
        """Return 0: a sandbox shows the files read-only, so a bot needs no copies of its own."""
        return 0

    def _start(self, source: Source, preload_numpy: bool, key: SandboxKey | None) -> Channel:
        """Start a bot in a sandbox, and return the channel to it.

        An idle sandbox is used again only for the same source and the same `key`.
        """
        with self._lock:
            if source.in_folder and source.digest not in self._folder_by_digest:
                self._folder_by_digest[source.digest] = self._folders.take(source.digest)
        folder = self._folder_by_digest.get(source.digest)
        seen_as = sandbox.FOLDER if folder else None
        kind = (preload_numpy, source, key or SandboxKey())
        new_sandbox = partial(self._new_sandbox, source, folder, preload_numpy)
        order = self._start_order(source, folder, seen_as)
        process = self._supervisors.start(kind, new_sandbox, order)
        return Channel(process, self.hosting.limits, str(seen_as or ""), self.stopped)

    def _new_sandbox(
        self, source: Source, folder: Folder | None, preload_numpy: bool
    ) -> Supervisor:
        """Start a sandbox with this bot's folder and no secrets, and return its supervisor."""
        secrets = [*self.hosting.secrets, self.hosting.snapshot.root, Path.home(), Path.cwd()]
        if source.closed_book:
            secrets += sandbox.closed_book_paths()
        bwrap = sandbox.command(source, folder.path if folder else None, secrets)
        server = self._server_command(preload_numpy, sandboxed=True, user=sandbox.new_user_id())
        try:
            return Supervisor.in_sandbox(Service([*bwrap, *server], sandbox.environment(source)))
        except ArenaError as error:
            raise ArenaError(f"{error}\n{bubblewrap.advice()}") from None
