"""What an import, a check of everyone and a verification have to say, as text."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from arena.report import tables
from arena.report.summary import fault_lines
from arena.store.uploads import Report, Upload
from arena.text import count, listed, name_and_id, printable, shorten

Row = dict[str, Any]


def receipts_text(receipts: Sequence[Row]) -> str:
    """Those that are unchanged are only counted."""
    order = ("new", "changed", "unchanged", "missing", "refused", "unmatched")
    lines, counts = [], Counter(each["status"] for each in receipts)
    for status in (each for each in order if counts[each] and each != "unchanged"):
        lines.append(f"{status.capitalize()}:")
        for each in (each for each in receipts if each["status"] == status):
            remarks = f": {'; '.join(each['remarks'])}" if each["remarks"] else ""
            lines.append(printable(f"  {_who(each)}{remarks}"))
    total = ", ".join(f"{counts[status]} {status}" for status in order if counts[status])
    return "\n".join([*lines, *([""] if lines else []), f"{total or 'Nothing to import'}."])


def verdicts_text(verdicts: Sequence[Row]) -> str:
    rows = [
        [shorten(each["id"], 20), shorten(each["name"], 30), each["verdict"], _why(each)]
        for each in verdicts
    ]
    counts = Counter(each["verdict"].replace("faults", "with faults") for each in verdicts)
    parts = [tables.plain(["Id", "Name", "Verdict", "Why"], rows, "llll", squeeze=3)]
    parts.append(", ".join(f"{n} {verdict}" for verdict, n in counts.most_common()) + ".")
    groups = {tuple(sorted([_who(each), *each["alike"]])) for each in verdicts if each["alike"]}
    if groups:
        parts.append(
            "Alike: the same code, comments and layout aside. Starting from one example, or "
            "working together,\ncan explain that.\n"
            + "\n".join(
                indent(tables.paragraph(", ".join(group)), "  ") for group in sorted(groups)
            )
        )
    return "\n\n".join(parts) if verdicts else "There are no submissions to check."


def rows_as_csv(rows: Sequence[Row], headers: Sequence[str]) -> str:
    """A list goes in one cell."""
    cells = ([", ".join(v) if isinstance(v, list) else v for v in row.values()] for row in rows)
    return tables.csv_lines([list(rows[0]) if rows else headers, *cells]).rstrip("\n")


def verified_text(found: Row) -> str:
    lines = [
        f"Verified: {count(found['matches'], 'match')} of {found['bot']}, "
        f"{count(found['games'], 'game')}.",
        "The dice follow from the seed, every move was legal, and the scores add up.",
    ]
    if found["own_moves"] is not None:
        lines.append(f"Your bot makes the same {found['own_moves']:,} moves.")
    if found["not_counted"]:
        lines.append(f"Not counted, after a disqualification: {listed(found['not_counted'])}.")
    lines += [
        "",
        "Compare these with the published page:",
        f"  won        {found['wins']:,}",
        f"  faults     {found['forfeits']:,}",
        f"  code hash  {found['code']}",
        f"  digest     {found['digest']}",
    ]
    return "\n".join(map(printable, lines))


def upload_text(upload: Upload, report: Report) -> str:
    """The check of an upload to the site."""
    verdict = "is accepted, and plays on the ladder"
    if upload.state != "accepted":
        verdict = "is not accepted, so nothing changes on the ladder"
    lines = [report.summary, *report.traceback.splitlines()]
    lines += [*fault_lines(report.faults, None, tracebacks=True), *report.remarks]
    lines += ["What it printed is on your page."] if report.log else []
    return "\n".join([*lines, f"Version {upload.version} {verdict}."])


def _who(row: Row) -> str:
    return name_and_id(row["name"], row["id"])


def _why(verdict: Row) -> str:
    return "" if verdict["verdict"] in ("missing", "disqualified") else str(verdict["reason"])
