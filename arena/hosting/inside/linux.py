"""The calls to Linux that Python's standard library lacks."""

import ctypes
import os

PDEATHSIG, DUMPABLE, SUBREAPER = 1, 4, 36

_CAPBSET_DROP = 24
_DAC_OVERRIDE = 1
_libc = ctypes.CDLL(None)
_prctl = _libc.prctl


def prctl(option: int, value: int) -> None:
    _prctl(option, value, 0, 0, 0)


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
