"""This module words the answers of an import, a check of everyone and a verification."""

from collections import Counter
from collections.abc import Sequence
from textwrap import indent
from typing import Any

from arena.report import tables
from arena.report.summary import fault_lines
from arena.store.uploads import Report, StoredUpload
from arena.text import count, listed, name_and_id, printable, shorten

Row = dict[str, Any]

_STATUSES = ("new", "changed", "unchanged", "set aside", "missing", "refused", "unmatched", "held")


def receipts_text(receipts: Sequence[Row]) -> str:
    """List what became of each hand-in of an import, grouped by status, and end with the totals."""
    lines = []
    totals = []
    for status in _STATUSES:
        group = [receipt for receipt in receipts if receipt["status"] == status]
        if not group:
            continue
        totals.append(f"{len(group)} {status}")
        if status == "unchanged":
            lines += _unchanged_lines(group)
        else:
            lines += [f"{status.capitalize()}:", *map(_receipt_line, group)]
    if not totals:
        return "Nothing to import."
    return "\n".join([*lines, "", f"{', '.join(totals)}."])


def _unchanged_lines(receipts: Sequence[Row]) -> list[str]:
    """Name the unchanged on one line, but give a line to each that has something to settle."""
    settled = [receipt for receipt in receipts if not receipt["to_settle"]]
    unsettled = [receipt for receipt in receipts if receipt["to_settle"]]
    lines = []
    if settled:
        lines.append(printable(f"Unchanged: {listed(map(_who, settled))}."))
    if unsettled:
        lines += ["Unchanged, but take note:", *map(_receipt_line, unsettled)]
    return lines


def _receipt_line(receipt: Row) -> str:
    """Say whose a hand-in is, whether it is late, which bot plays, and what was remarked."""
    remarks = list(receipt["remarks"])
    if receipt["plays"] and receipt["status"] in ("new", "changed"):
        remarks.insert(0, receipt["plays"])
    elif receipt["plays"]:
        remarks.append(f"what plays is {receipt['plays']}")
    line = f"  {_who(receipt)}"
    if receipt["late"]:
        line += ", late"
    if remarks:
        line += f": {'; '.join(remarks)}"
    return printable(line)


def verdicts_text(verdicts: Sequence[Row], likenesses: Sequence[str]) -> str:
    """Return a table of everyone's verdict in a check, the totals, and whose code is alike."""
    if not verdicts:
        return "There are no submissions to check."
    rows = [
        [shorten(row["id"], 20), shorten(row["name"], 30), row["verdict"], _why(row)]
        for row in verdicts
    ]
    table = tables.plain(["Id", "Name", "Verdict", "Why"], rows, "llll", squeeze=3)
    parts = [table, _verdict_totals(verdicts)]
    if likenesses:
        parts.append(_likenesses_text(likenesses))
    return "\n\n".join(parts)


def _verdict_totals(verdicts: Sequence[Row]) -> str:
    totals = []
    for verdict, number in Counter(row["verdict"] for row in verdicts).most_common():
        words = "with faults" if verdict == "faults" else verdict
        totals.append(f"{number} {words}")
    return ", ".join(totals) + "."


def _likenesses_text(likenesses: Sequence[str]) -> str:
    lines = [
        "Alike, with the strongest evidence first. It is no proof of copying: one lecture, one "
        "example",
        "or working together can explain it.",
    ]
    for likeness in likenesses:
        indented = indent(tables.paragraph(likeness), "    ")
        lines.append(indented.removeprefix("  "))  # Its first line stands out to the left.
    return "\n".join(lines)


def rows_as_csv(rows: Sequence[Row], headers: Sequence[str]) -> str:
    """Return rows as CSV, with a list in one cell. `headers` is used only if there are no rows."""
    lines: list[Sequence[object]] = [list(rows[0]) if rows else headers]
    for row in rows:
        lines.append([", ".join(cell) if isinstance(cell, list) else cell for cell in row.values()])
    return tables.csv_lines(lines).rstrip("\n")


def verified_text(verified: Row) -> str:
    """Say what a verification confirmed, and which facts the digest does and does not cover."""
    played = verified["played"]
    covered = [f"  won        {played['wins']:,}", f"  faults     {played['forfeits']:,}"]
    unchecked = [f"  name       {verified['bot']}"]
    if params := " ".join(verified["params"].split()):
        params_line = f"  parameters {params}"
        if "params" in verified["unchecked"]:
            unchecked.append(params_line)
        else:
            covered.append(params_line)
    if verified["not_counted"]:
        wins = count(verified["wins"], "win")
        faults = count(verified["forfeits"], "fault")
        games = count(verified["games"], "game")
        unchecked += [
            f"  Not counted, after a disqualification: {listed(verified['not_counted'])}.",
            f"  That leaves {wins} and {faults} in {games}. "
            "See that the page lists them as disqualified.",
        ]
    lines = [
        *_confirmation_lines(verified),
        "",
        "The digest covers these. Compare the code hash and the digest with the published page:",
        *covered,
        f"  code hash  {verified['code']}",
        f"  digest     {verified['digest']}",
        "",
        "Unchecked, since the digest does not cover them:",
        *unchecked,
    ]
    return "\n".join(map(printable, lines))


def _confirmation_lines(verified: Row) -> list[str]:
    games = count(verified["played"]["games"], "game")
    lines = [
        f"Verified: {count(verified['matches'], 'match')}, {games}.",
        "The dice follow from the seed, every move was legal, and the scores add up.",
    ]
    if verified["own_moves"] is not None:
        lines.append(f"Your bot makes the same {count(verified['own_moves'], 'move')}.")
    if verified["confirmed_faults"]:
        lines.append(f"It forfeits the same {count(verified['confirmed_faults'], 'game')} again.")
    if verified["unconfirmed_faults"]:
        forfeits = count(verified["unconfirmed_faults"], "forfeit")
        lines.append(f"{forfeits} cannot be confirmed: {verified['why_unconfirmed']}.")
    return lines


def upload_text(upload: StoredUpload, report: Report) -> str:
    """Say what the check of an upload to the site found, and whether the upload is accepted."""
    lines = [
        report.summary,
        *report.traceback.splitlines(),
        *fault_lines(report.faults, None, tracebacks=True),
        *report.remarks,
    ]
    if report.choices:
        lines.append("Answer on your page, or submit that file by itself.")
    if report.log:
        lines.append("What it printed is on your page.")
    if upload.state == "accepted":
        lines.append(f"Version {upload.version} is accepted, and is now your bot.")
    else:
        lines.append(f"Version {upload.version} is not accepted, so nothing changes.")
    return "\n".join(lines)


def _who(row: Row) -> str:
    return name_and_id(row["name"], row["id"])


def _why(verdict: Row) -> str:
    """Return the reason for a verdict, or nothing where the verdict says it all."""
    return "" if verdict["verdict"] in ("missing", "disqualified") else str(verdict["reason"])
