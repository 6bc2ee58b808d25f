"""What an import, a check of everyone and a verification have to say, as text."""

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
    lines, counts = [], Counter(each["status"] for each in receipts)
    for status in _STATUSES:
        own = [each for each in receipts if each["status"] == status]
        if status == "unchanged":
            lines += _unchanged_lines(own)
        elif own:
            lines += [f"{status.capitalize()}:", *map(_receipt_line, own)]
    total = ", ".join(f"{counts[status]} {status}" for status in _STATUSES if counts[status])
    if not total:
        return "Nothing to import."
    return "\n".join([*lines, "", f"{total}."])


def _unchanged_lines(receipts: Sequence[Row]) -> list[str]:
    """The unchanged share one line, but for those with something to settle."""
    lines = []
    if settled := [each for each in receipts if not each["to_settle"]]:
        lines.append(printable(f"Unchanged: {listed(map(_who, settled))}."))
    if unsettled := [each for each in receipts if each["to_settle"]]:
        lines += ["Unchanged, but take note:", *map(_receipt_line, unsettled)]
    return lines


def _receipt_line(receipt: Row) -> str:
    said = list(receipt["remarks"])
    if receipt["plays"] and receipt["status"] in ("new", "changed"):
        said.insert(0, receipt["plays"])
    elif receipt["plays"]:
        said.append(f"what plays is {receipt['plays']}")
    who = f"{_who(receipt)}, late" if receipt["late"] else _who(receipt)
    return printable(f"  {who}: {'; '.join(said)}" if said else f"  {who}")


def verdicts_text(verdicts: Sequence[Row], likenesses: Sequence[str]) -> str:
    rows = [
        [shorten(each["id"], 20), shorten(each["name"], 30), each["verdict"], _why(each)]
        for each in verdicts
    ]
    counts = Counter(each["verdict"].replace("faults", "with faults") for each in verdicts)
    parts = [tables.plain(["Id", "Name", "Verdict", "Why"], rows, "llll", squeeze=3)]
    parts.append(", ".join(f"{n} {verdict}" for verdict, n in counts.most_common()) + ".")
    if likenesses:
        parts.append(
            "Alike, with the strongest evidence first. It is no proof of copying: one lecture, one "
            "example\nor working together can explain it.\n"
            + "\n".join(indent(tables.paragraph(each), "    ")[2:] for each in likenesses)
        )
    return "\n\n".join(parts) if verdicts else "There are no submissions to check."


def rows_as_csv(rows: Sequence[Row], headers: Sequence[str]) -> str:
    """A list goes in one cell."""
    cells = ([", ".join(v) if isinstance(v, list) else v for v in row.values()] for row in rows)
    return tables.csv_lines([list(rows[0]) if rows else headers, *cells]).rstrip("\n")


def verified_text(found: Row) -> str:
    played, params = found["played"], " ".join(found["params"].split())
    lines = [
        f"Verified: {count(found['matches'], 'match')}, {count(played['games'], 'game')}.",
        "The dice follow from the seed, every move was legal, and the scores add up.",
    ]
    if found["own_moves"] is not None:
        lines.append(f"Your bot makes the same {found['own_moves']:,} moves.")
    if found["confirmed_faults"]:
        lines.append(f"It forfeits the same {count(found['confirmed_faults'], 'game')} again.")
    if found["unconfirmed_faults"]:
        faults = count(found["unconfirmed_faults"], "forfeit")
        lines.append(f"{faults} cannot be confirmed: {found['why_unconfirmed']}.")
    covered = [f"  won        {played['wins']:,}", f"  faults     {played['forfeits']:,}"]
    unchecked = [f"  name       {found['bot']}"]
    if params:
        (unchecked if "params" in found["unchecked"] else covered).append(f"  parameters {params}")
    if found["not_counted"]:
        unchecked += [
            f"  Not counted, after a disqualification: {listed(found['not_counted'])}.",
            f"  That leaves {count(found['wins'], 'win')} and {count(found['forfeits'], 'fault')} "
            f"in {count(found['games'], 'game')}. See that the page lists them as disqualified.",
        ]
    lines += [
        "",
        "The digest covers these. Compare the code hash and the digest with the published page:",
        *covered,
        f"  code hash  {found['code']}",
        f"  digest     {found['digest']}",
        "",
        "Unchecked, since the digest does not cover them:",
        *unchecked,
    ]
    return "\n".join(map(printable, lines))


def upload_text(upload: StoredUpload, report: Report) -> str:
    """The check of an upload to the site."""
    verdict = "is accepted, and is now your bot"
    if upload.state != "accepted":
        verdict = "is not accepted, so nothing changes"
    lines = [report.summary, *report.traceback.splitlines()]
    lines += [*fault_lines(report.faults, None, tracebacks=True), *report.remarks]
    lines += ["Answer on your page, or submit that file by itself."] if report.choices else []
    lines += ["What it printed is on your page."] if report.log else []
    return "\n".join([*lines, f"Version {upload.version} {verdict}."])


def _who(row: Row) -> str:
    return name_and_id(row["name"], row["id"])


def _why(verdict: Row) -> str:
    return "" if verdict["verdict"] in ("missing", "disqualified") else str(verdict["reason"])
