"""The dice: each throw is a pure function of a key and of where in a deal it falls.

Stored games replay through this function, so it never changes. Other dice need a new `VERSION`.
"""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from arena.game.compiled import inlined
from arena.game.scoring import THROWS
from arena.game.tables import Array

VERSION = 1
MOST_DEALS = 2**28

_U = np.uint64


def one_way(*parts: object) -> bytes:
    """128 bits that depend on all the parts and give none of them away."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16, person=b"arena").digest()


def dice_key(seed: str, stage: int, names: Iterable[str]) -> bytes:
    """The key of a match's dice. It is the same however the bots are seated."""
    return one_way("dice", VERSION, seed, stage, sorted(names))


def _throw_numbers() -> Array:
    """For 1 to 6 dice, and each six-digit number in base 6, the throw that its last digits show."""
    weights = 7 ** np.arange(6)  # A throw's counts of each face, as one number in base 7.
    number_of = np.zeros(7**6, dtype=np.int16)
    number_of[[sum(7 ** (face - 1) for face in throw) for throw in THROWS]] = range(len(THROWS))
    table = np.zeros((7, 6**6), dtype=np.int16)
    counts = np.zeros(1, dtype=np.intp)
    for size in range(1, 7):
        counts = np.add.outer(weights, counts).ravel()
        table[size] = np.tile(number_of[counts], 6 ** (6 - size))
    return table


_THROW_NUMBERS = _throw_numbers()


@inlined
def throw_dice(key: Any, deal: int, seat: int, turn: int, throw: int, dice: int) -> int:
    """The number of the throw. `key` is two 64-bit words."""
    place = _U(deal) << _U(36) | _U(seat) << _U(32) | _U(turn) << _U(16) | _U(throw)
    return int(_THROW_NUMBERS[dice, siphash(key[0], key[1], place) % _U(6**6)])


@inlined
def siphash(low: Any, high: Any, word: Any) -> Any:
    """SipHash-2-4 (Aumasson and Bernstein) of eight bytes: seen dice do not betray the key."""
    a, b = low ^ _U(0x736F6D6570736575), high ^ _U(0x646F72616E646F6D)
    c, d = low ^ _U(0x6C7967656E657261), high ^ _U(0x7465646279746573)
    for block in (word, _U(8) << _U(56)):
        d ^= block
        for _ in range(2):
            a, b, c, d = _mix(a, b, c, d)
        a ^= block
    c ^= _U(0xFF)
    for _ in range(4):
        a, b, c, d = _mix(a, b, c, d)
    return a ^ b ^ c ^ d


@inlined
def _mix(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any]:
    a, c = a + b, c + d
    b, d = _rotate(b, 13) ^ a, _rotate(d, 16) ^ c
    a, c = _rotate(a, 32) + d, c + b
    return a, _rotate(b, 17) ^ c, _rotate(c, 32), _rotate(d, 21) ^ a


@inlined
def _rotate(word: Any, bits: int) -> Any:
    return word << _U(bits) | word >> _U(64 - bits)
