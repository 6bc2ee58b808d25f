"""The dice: each throw is a pure function of a key and of where in a deal it falls.

A throw is `throw_from(siphash(*key, place_of(deal, seat, turn, throw)), dice)`.
Stored games replay through this formula, so it never changes. Other dice need a new `VERSION`.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from arena.game.compiled import inlined
from arena.game.packed import Array
from arena.game.scoring import THROWS

VERSION = 1
MAX_DEALS = 2**28

Key = Array
"""A key is an array of two 64-bit words."""

_U = np.uint64


def one_way(*parts: object) -> bytes:
    """Return 128 bits that depend on all the parts and give none of them away."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=16, person=b"arena").digest()


def table_seed(seed: str, later_seeds: Mapping[str, str], names: Iterable[str]) -> str:
    """Return the seed of one table: the run's, joined with its bots' seeds in `later_seeds`.

    A bot has a seed there if it came after the run's seed was reported.
    """
    return "+".join([seed, *sorted(later_seeds[name] for name in names if name in later_seeds)])


def dice_key(seed: str, stage: int, names: Iterable[str]) -> bytes:
    """Return the key of a match's dice. It is the same however the bots are seated."""
    return one_way("dice", VERSION, seed, stage, sorted(names))


def _throw_numbers() -> Array:
    """Return the number of the throw for each way that dice can fall.

    The ways for one die come first, then those for two dice, and so on.
    """
    weights = 7 ** np.arange(6)  # A throw's counts of each face, as one number in base 7.
    number_of = np.zeros(7**6, dtype=np.int16)
    throw_counts = [sum(7 ** (face - 1) for face in throw) for throw in THROWS]
    number_of[throw_counts] = range(len(THROWS))
    counts = [weights]
    while len(counts) < 6:
        counts.append(np.add.outer(counts[-1], weights).ravel())
    return number_of[np.concatenate(counts)]


_THROW_NUMBERS = _throw_numbers()
_WAYS = 6 ** np.arange(7, dtype=np.uint64)
_FIRST_WAY = np.array([sum(6**fewer for fewer in range(1, dice)) for dice in range(7)], np.uint64)


def words_of(key: bytes) -> Key:
    """Return a key in the form that `siphash` takes."""
    return np.frombuffer(key, "<u8")


@inlined
def place_of(deal: Any, seat: Any, turn: Any, throw: Any) -> Any:
    """Pack where a throw falls in a match into one 64-bit word, which is then hashed."""
    return _U(deal) << _U(36) | _U(seat) << _U(32) | _U(turn) << _U(16) | _U(throw)


@inlined
def throw_from(hashed: Any, dice: int) -> int:
    """Return the number of the throw that a hash gives with so many dice.

    The hash's top 48 bits are a fraction, and its first digits in base 6 are the dice. So a bot
    that throws fewer dice at the same point of a deal gets some of the same ones.
    """
    way = (hashed >> _U(16)) * _WAYS[_U(dice)] >> _U(48)
    return int(_THROW_NUMBERS[_FIRST_WAY[_U(dice)] + way])


@inlined
def siphash(low: Any, high: Any, word: Any) -> Any:
    """Return SipHash-2-4 (Aumasson and Bernstein) of eight bytes, under the key `low`, `high`.

    With this hash, the dice that a bot has seen do not betray the key.
    """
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
    """Do one round of SipHash on its four words of state."""
    a, c = a + b, c + d
    b, d = _rotate(b, 13) ^ a, _rotate(d, 16) ^ c
    a, c = _rotate(a, 32) + d, c + b
    return a, _rotate(b, 17) ^ c, _rotate(c, 32), _rotate(d, 21) ^ a


@inlined
def _rotate(word: Any, bits: int) -> Any:
    """Rotate a 64-bit word to the left by so many bits."""
    return word << _U(bits) | word >> _U(64 - bits)
