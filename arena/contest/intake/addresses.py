"""This module checks the site's address, as organisers and participants type it."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from arena.errors import InputError


def checked_address(url: str, flag: str) -> str:
    """Return an address without its last slash, or raise `InputError` if it is no web address.

    The error does not repeat the address, since that may be a private link.
    """
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(host_of(url)) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or any(mark in url for mark in "?# ") or not url.isprintable():
        raise InputError(f"{flag} must be an address that begins with https:// or http://.")
    return url


def host_of(url: str) -> str:
    """Return the host as a browser sends it, without the port. It is empty if there is none."""
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").removesuffix(".").encode("idna").decode()
    return ""


def is_loopback(host: str) -> bool:
    """Whether a host's name or IP address means this machine itself."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")
