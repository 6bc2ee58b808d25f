"""This package reads YAML as people type it. A value is text until we know what it should be."""

from arena.config.parsing.document import parse_yaml, read_text, read_yaml
from arena.config.parsing.params import ParamReader
from arena.config.parsing.value import Value

__all__ = ["ParamReader", "Value", "parse_yaml", "read_text", "read_yaml"]
