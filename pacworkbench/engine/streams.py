"""Random streams: Java's 48-bit generator, and SplitMix64 to seed the controllers' own."""

from typing import Annotated, Any

import numpy as np

from ..compiler.jit import compiled

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MASK = 2**48 - 1
# What that many draws multiply the state by, and add to it.
_MULTIPLIERS = np.array([_MULTIPLIER**n & _MASK for n in range(8)])
_INCREMENTS = np.array(
    [_INCREMENT * sum(_MULTIPLIER**k for k in range(n)) & _MASK for n in range(8)]
)


class Stream:
    state: Annotated[int, "i8"]


@compiled
def seed_stream(stream: Stream, seed: int) -> None:
    stream.state = (seed ^ _MULTIPLIER) & _MASK


@compiled
def _after(state: int) -> int:
    return int(state) * _MULTIPLIER + _INCREMENT & _MASK


@compiled
def bits(stream: Stream, count: int) -> int:
    stream.state = _after(stream.state)
    return int(stream.state) >> (48 - count)


@compiled
def next_float(stream: Stream) -> float:
    return bits(stream, 24) / 2**24


@compiled
def next_double_is_below(stream: Stream, limit: float) -> bool:
    """Whether Java's next double is below `limit`. It is for the caller to skip its two draws."""
    first = _after(stream.state)
    high = first >> 22
    if high > int(limit * 2**26):
        return False
    return (high * 2**27 + (_after(first) >> 21)) / 2**53 < limit


@compiled
def skip(stream: Stream, draws: int) -> None:
    """Pass over up to seven draws, without a branch."""
    stream.state = int(stream.state) * _MULTIPLIERS[draws & 7] + _INCREMENTS[draws & 7] & _MASK


@compiled
def below(stream: Stream, bound: int) -> int:
    draw = bits(stream, 31)
    if bound & (bound - 1) == 0:
        return (bound * draw) >> 31
    while True:
        rest: Any = np.int64(np.uint32(draw) % np.uint32(bound))  # unsigned, since that is quicker
        if draw - rest + bound - 1 < 2**31:
            return rest
        draw = bits(stream, 31)


@compiled
def split_mix(seed: int, number: int) -> int:
    """The low 48 bits, all that a stream keeps, of SplitMix64's output `number` (from 0)."""
    z = np.uint64(seed) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ z >> np.uint64(31)) & np.uint64(_MASK))  # type: ignore[return-value]
