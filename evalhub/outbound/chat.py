"""Chat completions, as served by OpenAI-compatible endpoints."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evalhub.i18n import _
from evalhub.outbound.client import OutboundError, Reply, request

KEY_PREFIX = "EVALHUB_KEY_"


class EmptyReply(OutboundError):
    """The endpoint answered, but the model said nothing or was filtered."""


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: str
    """`length` where the text was cut off."""
    tokens: int | None


def api_key(variable: str) -> str:
    """The key in an environment variable; empty for no variable.

    Campaign files name the variable. The prefix keeps them from naming the server's own secrets.
    """
    if not variable:
        return ""
    if not variable.startswith(KEY_PREFIX):
        message = _("The name of a key's variable must begin with %(prefix)s.")
        raise OutboundError(message % {"prefix": KEY_PREFIX})
    key = os.environ.get(variable, "").strip()
    if not key or not key.isascii():
        message = _("Set %(name)s to the API key in the environment of the server and its workers.")
        raise OutboundError(message % {"name": variable})
    return key


def complete(
    base_url: str,
    model: str,
    messages: Sequence[Mapping[str, str]],
    *,
    allowed: Iterable[str],
    key: str = "",
    timeout: float = 30.0,
    attempts: int = 3,
    **parameters: Any,
) -> Completion:
    """The model's next message, or `OutboundError`. `parameters` are such as `temperature`."""
    reply = request(
        "POST",
        f"{base_url.rstrip('/').removesuffix('/chat/completions')}/chat/completions",
        allowed=allowed,
        headers={"Authorization": f"Bearer {key}"} if key else {},
        json={**parameters, "model": model, "messages": list(messages)},
        timeout=timeout,
        attempts=attempts,
    )
    if not reply.ok:
        raise OutboundError(_refusal(reply))
    try:
        body = reply.json()
        choice = body["choices"][0]
        text = choice["message"].get("content")
        reason = str(choice.get("finish_reason") or "")
        tokens = (body.get("usage") or {}).get("total_tokens")
    except (LookupError, TypeError, AttributeError):
        raise OutboundError(_("The endpoint's reply is not a chat completion.")) from None
    if reason == "content_filter" or not isinstance(text, str) or not text.strip():
        raise EmptyReply(_("The model's reply was empty or filtered."))
    # JSON can carry NUL and lone surrogates, which no database stores.
    text = text.replace("\0", "").encode(errors="replace").decode()
    return Completion(text.strip(), reason, tokens if isinstance(tokens, int) else None)


def _refusal(reply: Reply) -> str:
    # The body is left out: providers quote parts of the key in it.
    if reply.status in (401, 403):
        message = _("The endpoint answered %(status)s. Check the API key.")
    elif reply.status in (408, 409, 429) or reply.status >= 500:
        message = _("The endpoint answered %(status)s: it is busy or failing. Try again later.")
    else:
        message = _("The endpoint answered %(status)s. Check its address and the model's name.")
    return message % {"status": reply.status}
