"""Runs a program's `build` on a copy of its folder, and sends back the files that result.

It runs as a bot's process does, so in the sandbox only its copy can be written to. The answer is
the build's exit status, a length, and a zip archive of that length.
"""

import io
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from arena.hosting.inside.program_names import find_program

HEAD = struct.Struct("<iQ")


def main() -> None:
    """Run the build command in the arguments on a copy of this folder, and send back the result.

    Standard output gets `HEAD` and a zip archive of the copy, which is empty if the build failed.
    """
    packed = io.BytesIO()
    # Windows cannot remove the folder while a compiler's server is still running in it.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(shutil.copytree(".", Path(scratch, "bot")))
        for path in (copy, *copy.rglob("*")):
            path.chmod(path.stat().st_mode | 0o200)
        command = [find_program(sys.argv[1], str(copy)), *sys.argv[2:]]
        try:
            status = subprocess.call(command, cwd=copy, stdin=subprocess.DEVNULL, stdout=2)
        except OSError as error:
            print(f"{sys.argv[1]}: {error.strerror}", file=sys.stderr)
            status = 127
        with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
            if status == 0:
                for path in sorted(copy.rglob("*")):
                    if path.is_file():
                        archive.write(path, path.relative_to(copy).as_posix())
    sys.stdout.buffer.write(HEAD.pack(status, packed.tell()) + packed.getvalue())
    sys.stdout.flush()
