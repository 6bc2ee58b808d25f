"""This module checks the site's address, as organisers and participants type it."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from arena.errors import InputError
from arena.news import note

_LOCAL_DOMAINS = (".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain")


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


def is_local_name(host: str) -> bool:
    """Whether a host is an IP address, or a name that nobody can register on the internet."""
    with suppress(ValueError):
        ip_address(host)
        return True
    return bool(host) and ("." not in host or host.endswith(_LOCAL_DOMAINS))


def warn_of_unencrypted_links() -> None:
    note(
        "Warning: private links work as passwords, and http:// is not encrypted, so others on the "
        "network can read them. Put a proxy with TLS in front of the site, and give its https:// "
        "address to `arena links --url`."
    )
