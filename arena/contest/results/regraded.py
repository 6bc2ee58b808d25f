"""Release 0.2.0 graded on the file's terms. This module names those whose grade now differs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from arena.config.terms import Terms
from arena.contest.results.assessment import Assessment
from arena.contest.results.measuring import Measurer
from arena.errors import InputError
from arena.game.entrant import Entrant
from arena.news import note
from arena.store.graded import Grade
from arena.store.models import Run
from arena.store.store import Store
from arena.text import listed_in_full


def tell_of_changed_grades(
    store: Store,
    run: Run,
    assessments: Sequence[Assessment],
    measurer: Measurer,
    named: Sequence[Entrant],
    files_terms: Terms,
) -> None:
    """Warn of the grades that differ from release 0.2.0's. `named` are the bots of the scale.

    An earlier grade is known if `arena feedback` gave it, or if the store has the measures for it
    on the terms that the file has today.
    """
    changes = []
    for each in assessments:
        if each.bot and each.grade:
            earlier = store.graded.given(run.id, each.bot.key)
            if earlier is None or earlier.measure == each.grade.measure:
                earlier = _on_other_terms(each.bot, each.grade, measurer, named, files_terms)
            with suppress(InputError):  # That release refused such a scale too.
                now = each.grade.points.grade
                if earlier and earlier.points.grade != now:
                    changes.append(f"{each.who} from {earlier.points.grade:g} to {now:g}")
    if changes:
        note(
            "Warning: release 0.2.0 graded on the file's terms, and not on an edition's own. These "
            f"grades of {run.edition} differ from that release's: {listed_in_full(changes)}."
        )


def _on_other_terms(
    bot: Entrant, grade: Grade, measurer: Measurer, named: Sequence[Entrant], terms: Terms
) -> Grade | None:
    """Work out a bot's grade on other terms from stored measures. Return None if any is missing."""
    anchors = []
    for (name, points, _, _), each in zip(grade.anchors, named):
        anchor = measurer.stored(each, replace(terms, closed_book=each.source.closed_book))
        if anchor is None:
            return None
        anchors.append((name, points, anchor.win_rate, anchor.error))
    measure = measurer.stored(bot, terms)
    return Grade(anchors, measure) if measure else None
