"""This module tells whether a file is on a network drive, and names it so that SQLite finds it."""

import ctypes
import os
import sys
from functools import lru_cache
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import quote

import psutil

_NETWORK_FILE_SYSTEMS = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "coda"),
    *("ceph", "glusterfs", "lustre", "gpfs", "beegfs", "gfs2", "ocfs2"),
    # A virtual machine shares these with its host, and the two do not share memory.
    *("9p", "drvfs", "virtiofs", "vboxsf", "prl_fs"),
}
_FUSE = ("fuse", "macfuse", "osxfuse")
"""These stand for sshfs, rclone, a desktop's mounts and more. Not all give their own names."""
_LOCAL_FUSE = ("fuseblk", "fuse.fuse-overlayfs")
_DRIVE_REMOTE = 4


def is_on_network(file: Path) -> bool:
    """Whether a file is on a network drive. Its folder must exist."""
    folder = file.resolve().parent
    return _is_network_folder(folder, folder.stat().st_dev)


def uri_of(file: PurePath) -> str:
    """Return the URI of an absolute path.

    `as_uri` would make a Windows server the URI's host, which SQLite refuses.
    """
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{path}" if path.startswith("/") else f"file:///{path}"


@lru_cache(maxsize=64)
def _is_network_folder(folder: Path, device: int) -> bool:
    """Whether a folder is on a network drive.

    `device` is only part of the cache's key, so that a drive that is mounted later is noticed.
    """
    if sys.platform == "win32":
        return _is_network_drive(folder.drive)
    kind = _file_system_of(folder)
    if kind.startswith(_FUSE):
        return kind not in _LOCAL_FUSE
    return kind in _NETWORK_FILE_SYSTEMS


def _is_network_drive(drive: str) -> bool:
    r"""Whether a Windows drive is `\\server\share`, or a letter that is mapped to one.

    Long paths begin with `\\?\`.
    """
    drive = drive.removeprefix("\\\\?\\")
    if drive.upper().startswith(("\\\\", "UNC")):
        return True
    windows = vars(ctypes)["windll"].kernel32
    return bool(windows.GetDriveTypeW(f"{drive}\\") == _DRIVE_REMOTE)


def _file_system_of(folder: Path) -> str:
    """Return the kind of file system that a folder is on, or an empty name if it is not known."""
    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return ""
    kinds = {
        _without_data_volume(mount.mountpoint): mount.fstype for mount in mounts
    }  # The last is on top.
    place = _without_data_volume(str(folder))
    for ancestor in (place, *place.parents):
        if ancestor in kinds:
            return kinds[ancestor]
    return ""


def _without_data_volume(path: str) -> PurePosixPath:
    """Return a path as a user of macOS sees it.

    macOS lists a mount at /Users/kim under /System/Volumes/Data, and no link leads there.
    """
    return PurePosixPath(path.removeprefix("/System/Volumes/Data") or "/")
