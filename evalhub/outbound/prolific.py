"""Prolific's API: a draft study, its submissions, and their approval.

Publishing and bonuses are left out on purpose: they move money, and a repeated call pays twice.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from evalhub.i18n import _
from evalhub.outbound.client import PASSING_STATUSES, OutboundError, Reply, request

AWAITING_REVIEW, APPROVED = "AWAITING REVIEW", "APPROVED"
PAGE_SIZE = 100
APPROVAL_BATCH = 100
_ARRIVAL = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_CODES = {
    "completed": ("COMPLETED", "MANUALLY_REVIEW"),
    "screened_out": ("OTHER", "MANUALLY_REVIEW"),
    "failed_attention": ("FAILED_ATTENTION_CHECK", "MANUALLY_REVIEW"),
    "no_consent": ("NO_CONSENT", "REQUEST_RETURN"),
}


class ProlificError(OutboundError):
    """Prolific answered, with a refusal or with something that cannot be read."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Submission:
    id: str
    participant: str
    status: str
    code: str
    study: str = ""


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

    def create_draft(
        self,
        *,
        name: str,
        description: str,
        join_url: str,
        codes: Mapping[str, str],
        places: int,
        minutes: int,
        reward_cents: int,
    ) -> str:
        """Make an unpublished study and return its id. `codes` has a code for each outcome."""
        study = {
            "name": name,
            "description": description,
            "external_study_url": study_url(join_url),
            "prolific_id_option": "url_parameters",
            "completion_codes": [
                {"code": code, "code_type": _CODES[outcome][0]}
                | {"actions": [{"action": _CODES[outcome][1]}]}
                for outcome, code in codes.items()
            ],
            "total_available_places": places,
            "estimated_completion_time": minutes,
            "reward": reward_cents,
        }
        return _text(self._call("POST", self._url("studies"), study).json(), "id")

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
        visited = set()
        while url:
            if url in visited:
                raise _unreadable()
            visited.add(url)
            page = self._call("GET", url).json()
            results = _field(page, "results")
            if not isinstance(results, list):
                raise _unreadable()
            yield from (_submission(entry, "participant_id", "study_code") for entry in results)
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
            retry_on=PASSING_STATUSES if method == "GET" else {429},
        )
        if not reply.ok:
            message = _("Prolific answered with status %(status)s. %(detail)s") % {
                "status": reply.status,
                "detail": _detail(reply).replace(self.key, "…")[:300],
            }
            raise ProlificError(message.strip(), reply.status)
        return reply


def _field(data: Any, *path: str) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def _text(data: Any, name: str) -> str:
    if not isinstance(value := _field(data, name), str) or not value:
        raise _unreadable()
    return value


def _submission(data: Any, participant: str, code: str) -> Submission:
    status, entered, study = (
        str(_field(data, name) or "") for name in ("status", code, "study_id")
    )
    return Submission(_text(data, "id"), _text(data, participant), status, entered, study)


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
