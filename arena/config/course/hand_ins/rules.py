"""These rules say what follows from a person's list of hand-ins. None of them touches a file."""

from collections.abc import Sequence

from arena.config.course.hand_ins.records import Download, HandIn, State


def counting(hand_ins: Sequence[HandIn]) -> HandIn | None:
    """Return the hand-in that counts: the last one taken, unless its code was removed since."""
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state is State.TAKEN:
            return hand_in
        if hand_in.state is State.REMOVED:
            return None
    return None


def unsettled(hand_ins: Sequence[HandIn]) -> HandIn | None:
    """Return the latest hand-in if it was held or refused. Those set aside are passed over."""
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state in (State.HELD, State.REFUSED):
            return hand_in
        if hand_in.state is not State.SET_ASIDE:
            return None
    return None


def without_withdrawn(hand_ins: Sequence[HandIn]) -> list[HandIn]:
    """Return the hand-ins that have not turned out to be someone else's."""
    own: list[HandIn] = []
    for hand_in in hand_ins:
        if hand_in.state is State.WITHDRAWN:
            own = [each for each in own if each.uploads != hand_in.uploads]
        else:
            own.append(hand_in)
    return own


def has_handed_in_since(hand_ins: Sequence[HandIn], step: int) -> bool:
    """Whether a hand-in came after the list's change number `step`, and was not set aside."""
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
    """Return the last hand-in that was taken, and whose `code_hash` is `code`."""
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state is State.TAKEN and hand_in.code == code:
            return hand_in
    return None
