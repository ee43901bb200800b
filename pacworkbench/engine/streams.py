"""Random streams: Java's 48-bit generator, and SplitMix64 to seed the controllers' own."""

from typing import Annotated

import numpy as np

from .jit import compiled

_MULTIPLIER = 0x5DEECE66D
_MASK = 2**48 - 1


class Stream:
    state: Annotated[int, "i8"]


@compiled
def seed_stream(stream: Stream, seed: int) -> None:
    stream.state = (seed ^ _MULTIPLIER) & _MASK


@compiled
def bits(stream: Stream, count: int) -> int:
    stream.state = (int(stream.state) * _MULTIPLIER + 11) & _MASK
    return int(stream.state) >> (48 - count)


@compiled
def next_float(stream: Stream) -> float:
    return bits(stream, 24) / 2**24


@compiled
def next_double(stream: Stream) -> float:
    return (bits(stream, 26) * 2**27 + bits(stream, 27)) / 2**53


@compiled
def below(stream: Stream, bound: int) -> int:
    draw = bits(stream, 31)
    if bound & (bound - 1) == 0:
        return (bound * draw) >> 31
    while draw - draw % bound + bound - 1 >= 2**31:
        draw = bits(stream, 31)
    return draw % bound


@compiled
def split_mix(seed: int, number: int) -> int:
    """The low 48 bits, all that a stream keeps, of SplitMix64's output `number` (from 0)."""
    z = np.uint64(seed) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ z >> np.uint64(31)) & np.uint64(_MASK))  # type: ignore[return-value]
