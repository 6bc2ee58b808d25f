"""Telling whether a file is on a network drive, and naming it so that SQLite finds it there."""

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
"""sshfs, rclone, a desktop's own mounts and many more. Not all of them give their names."""
_LOCAL_FUSE = ("fuseblk", "fuse.fuse-overlayfs")
_DRIVE_REMOTE = 4


def is_on_network(file: Path) -> bool:
    """The file's folder must exist."""
    folder = file.resolve().parent
    return _is_network_folder(folder, folder.stat().st_dev)


def uri_of(file: PurePath) -> str:
    """For an absolute path. `as_uri` would make a Windows server the host, which SQLite refuses."""
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{path}" if path.startswith("/") else f"file:///{path}"


@lru_cache(maxsize=64)
def _is_network_folder(folder: Path, device: int) -> bool:
    """With `device` in the cache's key, a drive that is mounted later is noticed."""
    if sys.platform == "win32":
        return _is_network_drive(folder.drive)
    kind = _file_system_of(folder)
    return kind in _NETWORK_FILE_SYSTEMS or (kind.startswith(_FUSE) and kind not in _LOCAL_FUSE)


def _is_network_drive(drive: str) -> bool:
    r"""`\\server\share`, or a letter that is mapped to one. Long paths begin with `\\?\`."""
    drive = drive.removeprefix("\\\\?\\")
    if drive.upper().startswith(("\\\\", "UNC")):
        return True
    windows = vars(ctypes)["windll"].kernel32
    return bool(windows.GetDriveTypeW(f"{drive}\\") == _DRIVE_REMOTE)


def _file_system_of(folder: Path) -> str:
    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return ""
    kinds = {_as_seen(mount.mountpoint): mount.fstype for mount in mounts}  # The last is on top.
    place = _as_seen(str(folder))
    return next((kinds[each] for each in (place, *place.parents) if each in kinds), "")


def _as_seen(path: str) -> PurePosixPath:
    """macOS lists a mount at /Users/kim under /System/Volumes/Data, and no link leads there."""
    return PurePosixPath(path.removeprefix("/System/Volumes/Data") or "/")
