"""Prolific's API: a draft study, its submissions, and their approval.

Publishing and bonuses are left out on purpose: they move money, and a repeated call pays twice.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from evalhub.core.i18n import _
from evalhub.outbound.client import OutboundError, Reply, may_pass, request

AWAITING_REVIEW, APPROVED = "AWAITING REVIEW", "APPROVED"
PAGE_SIZE = 100
APPROVAL_BATCH = 100
_ARRIVAL = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_REVIEW = {"action": "MANUALLY_REVIEW"}


def _ask_to_return(reason: str) -> dict[str, str]:
    return {"action": "REQUEST_RETURN", "return_reason": reason}


# Each outcome's type of code, and what Prolific does on it. Its own pages are in English.
_CODES = {
    "completed": ("COMPLETED", _REVIEW),
    "screened_out": ("OTHER", _REVIEW),
    "failed_attention": ("FAILED_ATTENTION_CHECK", _REVIEW),
    "partial": ("OTHER", _ask_to_return("You did part of the study. A bonus pays for that.")),
    "no_work": ("OTHER", _ask_to_return("No tasks were left. A bonus pays for your time.")),
    "no_consent": ("NO_CONSENT", _ask_to_return("You did not consent to take part.")),
}


class ProlificError(OutboundError):
    """Prolific answered, with a refusal or with something that cannot be read."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_refusal(self) -> bool:
        """Whether it is certain that the request took no effect."""
        return self.status is not None and 400 <= self.status < 500


@dataclass(frozen=True)
class Draft:
    name: str
    description: str
    join_url: str
    codes: Mapping[str, str]
    """A code for each outcome."""
    places: int
    minutes: int
    reward_cents: int


@dataclass(frozen=True)
class Submission:
    id: str
    participant: str
    status: str
    code: str
    study: str = ""
    parent_study: str = ""
    """A quota or representative study takes its submissions through studies of their own."""

    def belongs_to(self, study_id: str) -> bool:
        """True also while either side's study is unknown."""
        return not (study_id and self.study) or study_id in (self.study, self.parent_study)


@dataclass
class Approval:
    """What became of each submission that was to be approved."""

    accepted: list[str] = field(default_factory=list)
    """Prolific took these on. It approves them in its own time."""
    skipped: list[str] = field(default_factory=list)
    """These were not awaiting review, and were left alone."""
    unconfirmed: list[str] = field(default_factory=list)
    """These were sent without a reply, or not sent. Asking again is safe."""
    error: str = ""


def study_url(join_url: str) -> str:
    """The address to give Prolific, which fills in the placeholders for each participant."""
    return f"{join_url}?{_ARRIVAL}"


@dataclass(frozen=True)
class Prolific:
    base_url: str
    """The only address that the key is ever sent to."""
    key: str = field(repr=False)
    timeout: float = 30.0

    def create_draft(self, draft: Draft, mark: str) -> str:
        """Make an unpublished study and return its id. `find_study` knows it by the mark."""
        study = {
            "name": draft.name,
            "internal_name": f"{draft.name[:100]} ({mark})",
            "description": draft.description,
            "external_study_url": study_url(draft.join_url),
            "prolific_id_option": "url_parameters",
            "completion_codes": _completion_codes(draft.codes),
            "total_available_places": draft.places,
            "estimated_completion_time": draft.minutes,
            "reward": draft.reward_cents,
        }
        return _text(self._call("POST", self._url("studies"), study).json(), "id")

    def find_study(self, mark: str) -> str | None:
        studies = self._listed(self._url("studies"))
        marked = (one for one in studies if mark in str(_field(one, "internal_name")))
        return next((_text(study, "id") for study in marked), None)

    def reward(self, study_id: str) -> Decimal | None:
        """What an approval pays, in the account's currency. A draft may have none yet."""
        cents = _field(self._call("GET", self._url("studies", study_id)).json(), "reward")
        return Decimal(str(cents)) / 100 if isinstance(cents, int | float) else None

    def submission(self, submission_id: str) -> Submission | None:
        try:
            found = self._call("GET", self._url("submissions", submission_id)).json()
        except ProlificError as error:
            if error.status == 404:
                return None
            raise
        return _submission(found, "participant", "entered_code")

    def submissions(self, study_id: str) -> Iterator[Submission]:
        url = f"{self._url('studies', study_id, 'submissions')}?limit={PAGE_SIZE}&offset=0"
        return (_submission(entry, "participant_id", "study_code") for entry in self._listed(url))

    def _listed(self, url: str) -> Iterator[Any]:
        visited = set()
        while url:
            if url in visited:
                raise _unreadable()
            visited.add(url)
            page = self._call("GET", url).json()
            results = _field(page, "results")
            if not isinstance(results, list):
                raise _unreadable()
            yield from results
            url = str(_field(page, "_links", "next", "href") or "")

    def approve(self, study_id: str, submission_ids: Iterable[str]) -> Approval:
        """Approve those of the submissions that await review. Nothing is ever sent twice."""
        statuses = self._statuses(study_id)
        result, waiting = Approval(), list[str]()
        for wanted in dict.fromkeys(submission_ids):
            (waiting if statuses.get(wanted) == AWAITING_REVIEW else result.skipped).append(wanted)
        url = self._url("submissions", "bulk-approve")
        for start in range(0, len(waiting), APPROVAL_BATCH):
            batch = waiting[start : start + APPROVAL_BATCH]
            try:
                self._call("POST", url, {"submission_ids": batch})
            except OutboundError as error:
                result.error = str(error)
                self._find_out(study_id, waiting[start:], result)
                break
            result.accepted += batch
        return result

    def _find_out(self, study_id: str, doubtful: list[str], result: Approval) -> None:
        """A request that got no reply may still have taken effect."""
        try:
            statuses = self._statuses(study_id)
        except OutboundError:
            statuses = {}
        for each in doubtful:
            (result.accepted if statuses.get(each) == APPROVED else result.unconfirmed).append(each)

    def _statuses(self, study_id: str) -> dict[str, str]:
        return {submission.id: submission.status for submission in self.submissions(study_id)}

    def _url(self, *parts: str) -> str:
        return "/".join([self.base_url.rstrip("/"), *(quote(part, safe="") for part in parts), ""])

    def _call(self, method: str, url: str, body: Any = None) -> Reply:
        reply = request(
            method,
            url,
            allowed=[self.base_url],
            headers={"Authorization": f"Token {self.key}"},
            json=body,
            timeout=self.timeout,
            attempts=4,
            retry_if=may_pass if method == "GET" else lambda reply: reply.status == 429,
        )
        if not reply.ok:
            message = _("Prolific answered with status %(status)s. %(detail)s") % {
                "status": reply.status,
                "detail": _detail(reply).replace(self.key, "…")[:300],
            }
            raise ProlificError(message.strip(), reply.status)
        return reply


def _completion_codes(codes: Mapping[str, str]) -> list[dict[str, Any]]:
    """Prolific takes a code once. Where outcomes share one, the first in `_CODES` decides."""
    listed: dict[str, dict[str, Any]] = {}
    for outcome in sorted(codes, key=list(_CODES).index):
        code, (code_type, action) = codes[outcome], _CODES[outcome]
        listed.setdefault(code, {"code": code, "code_type": code_type, "actions": [action]})
    return list(listed.values())


def _field(data: Any, *path: str) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def _text(data: Any, name: str) -> str:
    if not isinstance(value := _field(data, name), str) or not value:
        raise _unreadable()
    return value


def _submission(data: Any, participant: str, code: str) -> Submission:
    rest = (
        str(_field(data, name) or "") for name in ("status", code, "study_id", "parent_study_id")
    )
    return Submission(_text(data, "id"), _text(data, participant), *rest)


def _detail(reply: Reply) -> str:
    try:
        body = reply.json()
    except OutboundError:
        return ""
    error = _field(body, "error") or body
    parts = (_field(error, name) for name in ("title", "message", "detail"))
    return " ".join(str(part) for part in parts if part)


def _unreadable() -> ProlificError:
    return ProlificError(_("Prolific's reply does not have the expected form."))
