"""Chat completions, as served by OpenAI-compatible endpoints."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from evalhub.core.i18n import _
from evalhub.outbound.client import OutboundError, Reply, check_allowed, may_pass, request

# How models mark their reasoning where the server leaves it in the text.
_OPENS = (
    r"<(?:\w+:)?(?:think|thinking|thought|reasoning)>|\[THINK\]|◁think▷"
    r"|<\|(?:begin_of_thought|start_thinking)\|>|(?:<\|start\|>assistant)?<\|channel\|>analysis"
)
_CLOSES = (
    r"</(?:\w+:)?(?:think|thinking|thought|reasoning)>|\[/THINK\]|◁/think▷"
    r"|<\|(?:end_of_thought|end_thinking)\|>|<\|channel\|>final<\|message\|>"
)
_AROUND_AN_ANSWER = re.compile(r"<\|(?:(?:begin|end)_of_solution|(?:START|END)_RESPONSE|return)\|>")
_MARK = re.compile(f"(?P<opens>{_OPENS})|{_CLOSES}", re.IGNORECASE)
# How providers say that they will not take this one prompt: it is unsafe, or too long.
_FILTERED = re.compile(
    rb"content_filter|content_policy|invalid_prompt|data_inspection_failed|content exists risk"
    rb"|contentFilter|prohibited_content|flagged|context_length|context (?:length|size|window)"
    rb"|prompt is too long",
    re.IGNORECASE,
)
_MAY_BE_THE_PROMPT = (400, 413, 422, 451)
_CUT_OFF = ("length", "max_tokens", "model_length")


class EmptyReply(OutboundError):
    """The endpoint answered, but the model said nothing or was filtered."""

    def __init__(self, tokens: int | None = None, output_tokens: int | None = None) -> None:
        super().__init__(_("The model's reply was empty or filtered."))
        self.tokens, self.output_tokens = tokens, output_tokens


class PromptRefused(EmptyReply):
    """The endpoint will not answer this prompt, and may well answer others."""


class Rejected(OutboundError):
    """The endpoint found fault with the request, which may or may not lie in its prompt."""


class TemperatureRejected(Rejected):
    """It names the temperature."""


@dataclass(frozen=True)
class Completion:
    text: str
    """Without the model's reasoning."""
    finish_reason: str
    """`length` where the text was cut off."""
    tokens: int | None
    output_tokens: int | None = None
    """Those of `tokens` that the model wrote."""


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
    allowed = list(allowed)
    check_allowed(base_url, allowed)
    address = urlsplit(base_url)
    path = f"{address.path.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if key and "api-version" in parse_qs(address.query):
        headers["api-key"] = key  # Where Azure looks for it.
    reply = request(
        "POST",
        address._replace(path=path).geturl(),
        allowed=allowed,
        headers=headers,
        json={**parameters, "model": model, "messages": list(messages)},
        timeout=timeout,
        attempts=attempts,
        retry_if=lambda reply: may_pass(reply) and b"insufficient_quota" not in reply.body,
    )
    if reply.status in (*_MAY_BE_THE_PROMPT, 403) and _FILTERED.search(reply.body):
        raise PromptRefused
    if reply.status in _MAY_BE_THE_PROMPT:
        raise (TemperatureRejected if b"temperature" in reply.body else Rejected)(_refusal(reply))
    if not reply.ok:
        raise OutboundError(_refusal(reply))
    return _completion(reply.json())


def without_reasoning(text: str) -> str:
    """What a model says, less what it thinks: that would tell annotators which model it is.

    A closing mark alone ends reasoning that the prompt opened, and an opening one alone begins
    reasoning that was cut off.
    """
    text = _AROUND_AN_ANSWER.sub("", text)
    said: list[str] = []
    start, thinking = 0, False
    for mark in _MARK.finditer(text):
        if mark["opens"] and not thinking:
            said.append(text[start : mark.start()])
        elif not thinking:
            said.clear()
        start, thinking = mark.end(), bool(mark["opens"])
    return "".join(said if thinking else [*said, text[start:]]).strip()


def _completion(body: Any) -> Completion:
    try:
        choice = body["choices"][0]
        text = without_reasoning(_text_of(choice["message"].get("content")))
        reason = str(choice.get("finish_reason") or "").lower()
        usage = body.get("usage") or {}
        counts = [usage.get(name) for name in ("total_tokens", "completion_tokens")]
    except (LookupError, TypeError, AttributeError):
        raise OutboundError(_("The endpoint's reply is not a chat completion.")) from None
    tokens, written = (n if isinstance(n, int) and 0 <= n < 2**31 else None for n in counts)
    # JSON can carry NUL and lone surrogates, which no database stores.
    text = text.replace("\0", "").encode(errors="replace").decode()
    if reason == "content_filter":
        raise PromptRefused(tokens)
    if not text:
        raise EmptyReply(tokens, written)
    return Completion(text, "length" if reason in _CUT_OFF else reason, tokens, written)


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def _refusal(reply: Reply) -> str:
    # The body is left out: providers quote parts of the key in it.
    if reply.status in (401, 403):
        message = _("The endpoint answered %(status)s. Check the API key.")
    elif b"insufficient_quota" in reply.body:
        message = _("The endpoint answered %(status)s: the key's quota is used up. Add credit.")
    elif may_pass(reply):
        message = _("The endpoint answered %(status)s: it is busy or failing. Try again later.")
    elif b"temperature" in reply.body:
        message = _(
            "The endpoint answered %(status)s: this model takes no temperature. Set none for it."
        )
    else:
        message = _("The endpoint answered %(status)s. Check its address and the model's name.")
    return message % {"status": reply.status}
