"""What follows from a person's list of hand-ins. Nothing here reads or writes a file."""

from collections.abc import Sequence

from arena.config.course.hand_ins.records import Download, HandIn, State


def counting(hand_ins: Sequence[HandIn]) -> HandIn | None:
    """The hand-in that counts: the last that was taken, unless its code was removed since."""
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state is State.TAKEN:
            return hand_in
        if hand_in.state is State.REMOVED:
            return None
    return None


def unsettled(hand_ins: Sequence[HandIn]) -> HandIn | None:
    """The person's latest hand-in, if it was held or refused. One that was set aside is not."""
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state in (State.HELD, State.REFUSED):
            return hand_in
        if hand_in.state is not State.SET_ASIDE:
            return None
    return None


def without_withdrawn(hand_ins: Sequence[HandIn]) -> list[HandIn]:
    """The hand-ins that have not turned out to be someone else's."""
    own: list[HandIn] = []
    for hand_in in hand_ins:
        if hand_in.state is State.WITHDRAWN:
            own = [each for each in own if each.uploads != hand_in.uploads]
        else:
            own.append(hand_in)
    return own


def has_handed_in_since(hand_ins: Sequence[HandIn], step: int) -> bool:
    later = [each for each in without_withdrawn(hand_ins) if each.step > step]
    return any(each.state is not State.SET_ASIDE for each in later)


def is_carried_over(hand_ins: Sequence[HandIn], latest: Download | None) -> bool:
    """Whether the person is absent from the latest download, and has not handed in since."""
    if latest is None or has_handed_in_since(hand_ins, latest.step):
        return False
    return not any(is_in(hand_in, latest) for hand_in in without_withdrawn(hand_ins))


def is_in(hand_in: HandIn, download: Download) -> bool:
    """Whether a download has the hand-in's upload, even if an earlier one first brought it."""
    return hand_in.download == download.id or not set(hand_in.uploads).isdisjoint(download.uploads)


def taken_with(hand_ins: Sequence[HandIn], code: str) -> HandIn | None:
    """The last hand-in that was taken and has this code."""
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state is State.TAKEN and hand_in.code == code:
            return hand_in
    return None
