"""This module uploads a bot to a site from the command line, and waits for its check."""

import time
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

import msgspec

from arena.contest.intake.addresses import checked_address, host_of, is_loopback
from arena.contest.intake.archives import zipped
from arena.contest.intake.files import MAX_UPLOAD_BYTES, TOO_LARGE, Refused, check_safe
from arena.contest.intake.submission import files_at
from arena.errors import ArenaError, InputError
from arena.news import note
from arena.text import from_file_name, listed

_TIMEOUT_SECONDS = 120
"""A site that has stopped answering, as during a restart, is given so long to come back."""


class Status(msgspec.Struct):
    version: int
    state: str
    text: str


class _Refusal(msgspec.Struct):
    error: str


class _NoAnswer(ArenaError):
    """The site did not answer, but may be back soon."""


class _NoRedirects(HTTPRedirectHandler):
    """This follows no redirect, which would drop the upload or give away the link's secret."""

    def redirect_request(self, *_: object) -> None:
        return None


def submit(path: Path, link: str) -> Status:
    """Upload a file or a folder to a private link, and return once it has been checked."""
    link = checked_address(link, "--to")
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    try:
        files, main = files_at(path)
        check_safe(files)
    except Refused as error:
        raise InputError(f"{path} cannot be sent: {error}.") from None
    data = zipped(files, main)
    if len(data) > MAX_UPLOAD_BYTES:
        raise InputError(f"{TOO_LARGE} Packed, {path} is {len(data) / 1e6:.1f} MB.")
    name = from_file_name(path.resolve().name)
    status = _ask(f"{link}?{urlencode({'name': name})}", data)
    sent = listed((str(file.path) for file in files), most=10)
    note(f"Sent {sent or 'an empty folder'} as version {status.version}. Waiting for its check.")
    return _wait_for_check(link, status)


def _wait_for_check(link: str, status: Status) -> Status:
    """Ask the site twice a second until it has checked the upload, and return the last status."""
    last_answered = time.monotonic()
    asked = 0
    while status.state == "waiting":
        time.sleep(0.5)
        asked += 1
        # Thirty requests take about 15 seconds.
        if asked == 30:
            note(
                "A slow or sleeping bot can take minutes. You may stop waiting, or send a new one."
            )
        try:
            status = _ask(f"{link}/versions/{status.version}", None)
            last_answered = time.monotonic()
        except _NoAnswer as error:
            if time.monotonic() - last_answered > _TIMEOUT_SECONDS:
                raise ArenaError(f"{error} Your upload is kept: see your page later.") from None
    return status


def _ask(address: str, data: bytes | None) -> Status:
    """Ask the site for an upload's status. With `data`, the request sends the upload too."""
    headers = {"Accept": "application/json", "Content-Type": "application/zip"}
    site = urlsplit(address).netloc
    proxies = ProxyHandler({} if is_loopback(host_of(address)) else None)
    opener = build_opener(proxies, _NoRedirects)
    try:
        with opener.open(Request(address, data, headers), timeout=60) as answer:
            return msgspec.json.decode(answer.read(10_000_000), type=Status)
    except HTTPError as error:
        with error:
            raise _redirect_error(error, address) or _refusal_error(error, site) from None
    except msgspec.DecodeError:
        raise InputError(f"{site} did not answer as Arena does. Check the link.") from None
    except (OSError, HTTPException, UnicodeError) as error:
        cause = getattr(error, "reason", error)
        cause = getattr(cause, "strerror", None) or cause
        raise _NoAnswer(f"{site} cannot be reached: {cause}.") from None


def _redirect_error(error: HTTPError, address: str) -> InputError | None:
    """If the answer is a redirect, return an error with the new address, but not the secret."""
    if not (300 <= error.code < 400 and error.headers.get("Location")):
        return None
    target = urljoin(address, error.headers["Location"]).partition("?")[0]
    site, is_link, _ = target.partition("/me/")
    secret = urlsplit(address).path.partition("/me/")[2].strip("/").split("/")[0]
    site = site.replace(secret, "SECRET") if secret else site
    said = (
        f"{urlsplit(address).netloc} redirects to {site[:200]}, and an upload follows no redirect."
    )
    if is_link:
        return InputError(
            f"{said} If that is the organiser's site, use --to {site[:200]}/me/SECRET, "
            "with your own secret."
        )
    return InputError(f"{said} Ask the organiser which address to use.")


def _refusal_error(error: HTTPError, site: str) -> ArenaError:
    """Make the error for a request that the site has refused, in its own words if it gave any.

    A server's error gives `_NoAnswer`, since the site may be back soon.
    """
    try:
        said = msgspec.json.decode(error.read(100_000), type=_Refusal).error
    except (msgspec.DecodeError, OSError):
        said = f"{site} answered {error.code} {error.reason}."
    if error.code in (404, 405):
        return InputError(f"{said} A private link ends in /me/ and its secret.")
    if error.code >= 500:
        return _NoAnswer(said)
    return ArenaError(said)
