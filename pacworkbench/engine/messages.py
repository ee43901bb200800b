"""Ghosts' messages. One sent at clock t can be read at t + 1 + delay, and only then."""

from enum import IntEnum
from typing import Annotated, Any

from ..compiler.jit import compiled
from .moves import GHOSTS


class MessageKind(IntEnum):
    PACMAN_SEEN = 0
    PACMAN_HEADING = 1
    I_AM = 2
    I_AM_HEADING = 3
    PILL_NOT_SEEN = 4


PACMAN_SEEN, PACMAN_HEADING, I_AM, I_AM_HEADING, PILL_NOT_SEEN = map(int, MessageKind)
DELAYS = (2, 2, 1, 1, 1)  # by kind
EVERYONE = -1
INBOX_SIZE = 32
_DELIVERIES = 4  # a ring by game clock, longer than any journey


class Message:
    sender: Annotated[int, "i1"]
    kind: Annotated[int, "i1"]
    value: Annotated[int, "i4"]
    stamp: Annotated[int, "i4"]


class Post:
    counts: Annotated[Any, ("u1", _DELIVERIES, GHOSTS)]
    inboxes: Annotated[Any, (Message, _DELIVERIES, GHOSTS, INBOX_SIZE)]


@compiled
def delivery(clock: int) -> int:
    return clock & (_DELIVERIES - 1)


@compiled
def send(
    post: Post, clock: int, sender: int, recipient: int, kind: int, value: int, stamp: int
) -> None:
    due = delivery(clock + 1 + DELAYS[kind])
    for ghost in range(GHOSTS):
        if ghost != sender and recipient in (ghost, EVERYONE):
            if post.counts[due, ghost] == INBOX_SIZE:
                raise ValueError("a ghost's inbox holds at most 32 messages a tick")
            message = post.inboxes[due, ghost, post.counts[due, ghost]]
            message.sender, message.kind, message.value, message.stamp = sender, kind, value, stamp
            post.counts[due, ghost] += 1


@compiled
def expire(post: Post, clock: int) -> None:
    for ghost in range(GHOSTS):
        post.counts[delivery(clock), ghost] = 0


@compiled
def clear_post(post: Post) -> None:
    for clock in range(_DELIVERIES):
        expire(post, clock)
