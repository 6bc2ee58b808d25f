"""This module turns a file's bytes into a tree of YAML nodes, within limits on its size."""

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
    """Read a YAML file. `label` is what messages call it."""
    return parse_yaml(read_text(path, label), label)


def read_text(path: Path, label: str) -> str:
    """Read a small text file that someone typed or saved, whatever its encoding."""
    data, encoding = read_encoded(path, label)
    return data.decode(encoding, errors="replace")


def read_encoded(path: Path, label: str) -> tuple[bytes, str]:
    """Return a small file's bytes, and the encoding that they seem to have."""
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
    """Parse a text that holds one YAML document. An empty text gives an empty mapping."""
    text = _tidy(text)
    try:
        _check_size(text, label)
        documents = list(yaml.compose_all(text, _Loader))
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(error, text, label)) from None
    except yaml.reader.ReaderError as error:
        position = text.find(chr(error.character))
        line = text[:position].count("\n") + 1
        raise InputError(f"{label}, line {line}: This is not plain text.") from None
    values = [Value(node, label, has_lines=has_lines) for node in documents]
    filled = [value for value in values if not value.is_empty]
    if len(filled) > 1:
        raise filled[1].mistake("A second document begins here. Remove the --- above it.")
    if filled:
        return filled[0]
    return Value(yaml.MappingNode("", []), label, has_lines=False)


def _tidy(text: str) -> str:
    """Undo what editors and web pages do to spaces, and drop the fence of a pasted code block."""
    text = re.sub(r"\r\n?", "\n", text).rstrip("\x1a")
    text = re.sub(r"(?<=[:-])[\u00a0\t]|\u00a0(?=#)", " ", text)
    text = "\n".join(line.rstrip(" \t\u00a0") for line in text.split("\n"))
    text = re.sub(r"(?m)^```\w*$", "", text)
    return _indent_with_spaces(text)


def _indent_with_spaces(text: str) -> str:
    """Indent with plain spaces. A tab is as wide as the smallest indentation, but at most four."""
    indents = re.findall(r"(?m)^ +(?=[\w-])", text)
    tab_width = min([4, *map(len, indents)])

    def as_spaces(indent: re.Match[str]) -> str:
        return " " * len(indent[0].expandtabs(tab_width))

    return re.sub(r"(?m)^[ \t\u00a0]+", as_spaces, text)


def _check_size(text: str, label: str) -> None:
    """Raise if a document is too large or too deep once its aliases are expanded.

    The values are counted before anything is built.
    """
    sizes_by_anchor: dict[str, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            inside_itself = any(anchor == event.anchor for anchor, _ in open_collections)
            if inside_itself:
                # An alias within its own anchor would expand for ever.
                total += MAX_VALUES
            else:
                total += sizes_by_anchor.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes_by_anchor[anchor or ""] = total - before
        elif isinstance(event, yaml.NodeEvent):
            if isinstance(event, yaml.CollectionStartEvent):
                open_collections.append((event.anchor, total))
            total += 1
        if total > MAX_VALUES or len(open_collections) > MAX_DEPTH:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise InputError(
                f"{label}, line {line}: The file is over the limit of "
                f"{MAX_VALUES:,} values (with aliases expanded) or of {MAX_DEPTH} levels."
            )


def _explain(error: yaml.MarkedYAMLError, text: str, label: str) -> str:
    """Write the message for a syntax error in YAML, with its line and some advice."""
    unclosed = re.search("flow|quoted|simple key", error.context or "")
    mark = error.problem_mark
    if unclosed and error.context_mark:
        mark = error.context_mark
    number = mark.line if mark else 0
    lines = text.split("\n")
    line = lines[number] if number < len(lines) else ""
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
