"""This module recognises an upload that has been imported before, and a download that is old.

An *arrival* is the hand-in that an upload is about to become. Nothing here touches a file.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from arena.config.course.hand_ins.records import HandIn, Route, State
from arena.config.course.hand_ins.rules import counting, without_withdrawn


@dataclass(frozen=True)
class Repeat:
    """This is what a person's list says of an upload that is in it already."""

    first: HandIn
    last: HandIn
    """These are the first and the last hand-in that the upload became."""
    later: list[HandIn]
    """These are the hand-ins that have followed it, but for those that were set aside."""
    earlier: list[HandIn]
    """These are the hand-ins that came before its first."""

    @property
    def is_overtaken(self) -> bool:
        """Whether a later hand-in has followed the upload, so that taking it now would undo that.

        A removal by hand only counts if the upload had been taken.
        """
        if self.last.state is State.TAKEN:
            return bool(self.later)
        return any(each.state is not State.REMOVED for each in self.later)

    @property
    def is_replaced_by_a_download(self) -> bool:
        """Whether code from another download has been taken since.

        Where older data cannot say how the later code came, it may have been by a download. Going
        back to an earlier upload does not replace one that was held or refused.
        """
        taken = [each for each in self.later if each.state is State.TAKEN]
        if self.last.state is not State.TAKEN:
            known_before = {each.uploads for each in self.earlier}
            taken = [each for each in taken if each.uploads not in known_before]
        return any(each.route in (Route.DOWNLOAD, Route.UNKNOWN) for each in taken)


def repeat_of(hand_ins: Sequence[HandIn], arrival: HandIn) -> Repeat | None:
    """Return what a person's hand-ins say of an upload that arrives again, or None if it is new."""
    own = without_withdrawn(hand_ins)
    counts = counting(hand_ins)
    is_other_code = counts is None or counts.code != arrival.code
    places = [at for at, each in enumerate(own) if _is_same(each, arrival, is_other_code)]
    if not places:
        return None
    later = [each for each in own[places[-1] + 1 :] if each.state is not State.SET_ASIDE]
    return Repeat(own[places[0]], own[places[-1]], later, earlier=own[: places[0]])


def step_of_old_download(repeats: Iterable[Repeat]) -> int | None:
    """Return the step in the list at which an old download first came, or None if it is not old.

    A download is old if another has replaced one of its uploads.

    `repeats` are those of the download's uploads.
    """
    steps = [each.first.step for each in repeats if each.is_replaced_by_a_download]
    return min(steps, default=None)


def step_of_first_import(repeats: Iterable[Repeat]) -> int | None:
    """Return the step at which any of a download's uploads first came, or None if all are new."""
    return min((each.first.step for each in repeats), default=None)


def has_sent_code_another_way_since(hand_ins: Sequence[HandIn], step: int) -> bool:
    """Whether the code that a person last sent came after `step`, by the site or as a single file.

    An edit by hand is the organiser's, so it is passed over.
    """
    for hand_in in reversed(without_withdrawn(hand_ins)):
        if hand_in.state is State.TAKEN and hand_in.route is not Route.HAND:
            return hand_in.step > step and hand_in.route in (Route.SITE, Route.FILE)
    return False


def _is_same(known: HandIn, arrival: HandIn, is_other_code: bool) -> bool:
    """Whether a known hand-in was made of the same uploads as one that is arriving.

    `is_other_code` says whether the arriving code differs from the code that counts now.

    Older data has no hash of an upload. It is then known by its download or by its code.
    """
    if known.uploads:
        return sorted(known.uploads) == sorted(arrival.uploads)
    if known.download == arrival.download:
        return True
    is_same_code = bool(known.code) and known.code == arrival.code
    return known.route is Route.UNKNOWN and is_same_code and is_other_code
