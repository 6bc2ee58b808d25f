"""The calls to Linux that Python's standard library lacks, in all builds or in some."""

import ctypes
import fcntl
import os

PDEATHSIG = 1
DUMPABLE = 4
SUBREAPER = 36

_CAPBSET_DROP = 24
_DAC_OVERRIDE = 1
_CAPABILITY_VERSION_3 = 0x20080522
_MFD_CLOEXEC = 1
_MFD_ALLOW_SEALING = 2
_ADD_SEALS = 1033
_SEAL_SHRINK = 2
_SEAL_GROW = 4
_libc = ctypes.CDLL(None, use_errno=True)
_prctl = _libc.prctl


def prctl(option: int, value: int) -> None:
    """Set one of Linux's options for this process, from `man prctl`. Errors are ignored."""
    _prctl(option, value, 0, 0, 0)


def fixed_size_file(size: int) -> int:
    """Make a file in memory that nobody can shorten or lengthen, and return its descriptor.

    conda's Python is built for an old C library, and so has no `os.memfd_create`.
    """
    fd: int = _libc.memfd_create(b"arena", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    os.ftruncate(fd, size)
    fcntl.fcntl(fd, _ADD_SEALS, _SEAL_SHRINK | _SEAL_GROW)
    return fd


def become_user(user: int) -> None:
    """Give up root, and every capability, for good."""
    for capability in range(64):
        prctl(_CAPBSET_DROP, capability)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    _keep_capabilities(0)  # That cleared every set but the inheritable one.


def obey_file_modes() -> None:
    """Take away root's right to write to read-only files, from this process and its children."""
    prctl(_CAPBSET_DROP, _DAC_OVERRIDE)
    _keep_capabilities(~(1 << _DAC_OVERRIDE))


def _keep_capabilities(mask: int) -> None:
    """Give up every capability whose bit is not set in `mask`."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)
    sets = (ctypes.c_uint32 * 6)()  # Three hold the lower 32 capabilities, and three the upper.
    _libc.capget(header, sets)
    for lower in range(3):
        sets[lower] &= mask
        sets[lower + 3] &= mask >> 32
    _libc.capset(header, sets)
