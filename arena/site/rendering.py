"""Filling in the site's templates, which build on those of the static page."""

import hashlib
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

from flask import request

from arena.report.templates import environment

_FOLDER = Path(__file__).parent / "page"


def page(template: str, title: str, /, **values: Any) -> str:
    """`title` is the site's."""
    usual = {"site_title": title, "root": root(), "games": [], "problem": "", "query": request.args}
    return environment(_FOLDER).get_template(template).render(usual | values)


def root() -> str:
    """The site's front page. Addresses are relative, so that a proxy can serve it anywhere."""
    return "../" * (request.path.count("/") - 1) or "./"


@cache
def script_hashes() -> str:
    """For a policy under which only our own scripts run."""
    templates: Any = environment(_FOLDER)
    scripts = map(templates.globals["static"], templates.list_templates(["js"]))
    hashes = (b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in scripts)
    return " ".join(f"'sha256-{each}'" for each in hashes)
