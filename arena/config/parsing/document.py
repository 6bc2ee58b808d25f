"""From a file's bytes to a tree of YAML nodes, within limits."""

import re
from pathlib import Path

import chardet
import yaml

from arena.config.parsing.value import Value
from arena.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 30

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(path: Path, label: str) -> Value:
    """`label` is what messages call the file."""
    return parse_yaml(read_text(path, label), label)


def read_text(path: Path, label: str) -> str:
    """A small file that someone typed or saved."""
    data, encoding = read_encoded(path, label)
    return data.decode(encoding, errors="replace")


def read_encoded(path: Path, label: str) -> tuple[bytes, str]:
    """Its bytes, and their encoding."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{label} is larger than the limit of {MAX_BYTES:,} bytes.")
    encoding = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    return data, encoding or "utf-8"


def parse_yaml(text: str, label: str, has_lines: bool = True) -> Value:
    text = _as_meant(text)
    try:
        _check_size(text, label)
        documents = list(yaml.compose_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(error, text, label)) from None
    except yaml.reader.ReaderError as error:
        line = text[: text.find(chr(error.character))].count("\n") + 1
        raise InputError(f"{label}, line {line}: This is not plain text.") from None
    values = [Value(node, label, has_lines=has_lines) for node in documents]
    filled = [value for value in values if not value.is_empty]
    if len(filled) > 1:
        raise filled[1].mistake("A second document begins here. Remove the --- above it.")
    return filled[0] if filled else Value(yaml.MappingNode("", []), label, has_lines=False)


def _as_meant(text: str) -> str:
    """Undo what editors and web pages do to spaces, and drop the fence of a pasted code block."""
    text = re.sub(r"\r\n?", "\n", text).rstrip("\x1a")
    text = re.sub(r"(?<=[:-])[\u00a0\t]|\u00a0(?=#)", " ", text)
    text = "\n".join(line.rstrip(" \t\u00a0") for line in text.split("\n"))
    text = re.sub(r"(?m)^```\w*$", "", text)
    tab = min([4, *map(len, re.findall(r"(?m)^ +(?=[\w-])", text))])
    return re.sub(r"(?m)^[ \t\u00a0]+", lambda s: " " * len(s[0].expandtabs(tab)), text)


def _check_size(text: str, label: str) -> None:
    """Count the values as aliases would expand them, before anything is built."""
    sizes: dict[str, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            inside_itself = any(anchor == event.anchor for anchor, _ in opened)
            total += MAX_VALUES if inside_itself else sizes.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor or ""] = total - before
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
            total += 1
        if total > MAX_VALUES or len(opened) > MAX_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(
                f"{label}, line {line}: The file passes the limit of "
                f"{MAX_VALUES:,} values, aliases expanded, or of {MAX_DEPTH} levels."
            )


def _explain(error: yaml.MarkedYAMLError, text: str, label: str) -> str:
    unclosed = re.search("flow|quoted|simple key", error.context or "")
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    number = mark.line if mark else 0
    line = [*text.split("\n"), ""][number]
    problem = " ".join(filter(None, (error.problem, error.context)))
    if "mapping values" in problem and line.count(":") > 1:
        advice = "Put text that holds a colon in quotes."
    elif "simple key" in problem:
        advice = "Write `key: value`, with a space after the colon."
    elif unclosed:
        advice = "Check that every bracket and quote is closed."
    else:
        advice = "Check the indentation, and that each colon is followed by a space."
    return f"{label}, line {number + 1}: This is not valid YAML: {problem}. {advice}"
