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
    """Fill in a template with these values and the usual ones. `title` is the site's title."""
    usual = {"site_title": title, "root": root(), "games": [], "problem": "", "query": request.args}
    return environment(_FOLDER).get_template(template).render(usual | values)


def root() -> str:
    """Return the address of the site's front page, relative to the requested page.

    All addresses are relative, so that a proxy can serve the site anywhere.
    """
    depth = request.path.count("/") - 1
    return "../" * depth if depth > 0 else "./"


@cache
def script_hashes() -> str:
    """Return the hashes of our scripts, for a content security policy that lets no other run."""
    templates: Any = environment(_FOLDER)
    hashes = []
    for name in templates.list_templates(["js"]):
        script = templates.globals["static"](name)
        digest = hashlib.sha256(script.encode()).digest()
        hashes.append(f"'sha256-{b64encode(digest).decode()}'")
    return " ".join(hashes)
