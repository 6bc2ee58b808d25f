"""The calls to Linux that Python's standard library lacks, in all builds or in some."""

import ctypes
import fcntl
import os

PDEATHSIG, DUMPABLE, SUBREAPER = 1, 4, 36

_CAPBSET_DROP = 24
_DAC_OVERRIDE = 1
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_ADD_SEALS, _SEAL_SHRINK, _SEAL_GROW = 1033, 2, 4
_libc = ctypes.CDLL(None, use_errno=True)
_prctl = _libc.prctl


def prctl(option: int, value: int) -> None:
    _prctl(option, value, 0, 0, 0)


def fixed_size_file(size: int) -> int:
    """The descriptor of a file in memory, which nobody can shorten or lengthen.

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
    """Root may write to a read-only file. Take that right from this process and its children."""
    prctl(_CAPBSET_DROP, _DAC_OVERRIDE)
    _keep_capabilities(~(1 << _DAC_OVERRIDE))


def _keep_capabilities(mask: int) -> None:
    # Three sets of the lower 32 capabilities, then three of the upper.
    header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    _libc.capget(header, sets)
    sets[:] = [each & mask >> 32 * (at // 3) for at, each in enumerate(sets)]
    _libc.capset(header, sets)
