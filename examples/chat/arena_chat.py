"""This plugin posts each edition's headlines to a chat.

Install it beside Arena, and put the address of the chat's incoming webhook in the environment
variable ARENA_WEBHOOK. The message has Slack's form, which Mattermost takes too. For Discord, add
/slack to the webhook's address.
"""

import html
import json
import os
from urllib.request import Request, urlopen

from arena import Results, hookimpl


@hookimpl
def arena_tournament_finished(results: Results) -> None:
    webhook = os.environ.get("ARENA_WEBHOOK")
    if not webhook or results.edition is None:  # A run that is no edition is only a trial.
        return
    lines = [f"{results.name}, {results.edition}", *results.headlines]
    if results.report:
        lines.append(f"The whole week is in {results.report.name}.")
    message = {"text": as_plain_text("\n".join(lines)), "mrkdwn": False}
    headers = {"Content-Type": "application/json", "User-Agent": "arena-chat"}
    urlopen(Request(webhook, json.dumps(message).encode(), headers), timeout=10).close()


def as_plain_text(text: str) -> str:
    """Keep a bot's name from becoming a link, or from calling on everyone in the chat."""
    without_markup = html.escape(text, quote=False)
    return without_markup.replace("@", "@\u200b").replace("](", "]\u200b(")
