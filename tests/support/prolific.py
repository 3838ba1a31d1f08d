"""A stand-in for Prolific's API on loopback, following its documented calls."""

import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

from tests.support.endpoint import endpoint

KEY = "test-key-0123456789"


class FakeProlific:
    def __init__(self):
        self.studies, self.submissions, self.approvals = {}, {}, []
        self.scripted = []
        """Replies that come before any ordinary one."""
        self.stall_on_approval = None
        """The number, from 1, of the approval that gets no reply."""
        self.stalled_approval_takes_effect = True
        self.released = threading.Event()

    def add(self, number, status="AWAITING REVIEW", code="DONE", study="study1"):
        entry = {"participant": f"p{number}", "status": status, "code": code, "study": study}
        self.submissions[f"s{number}"] = entry

    def __call__(self, received):
        if self.scripted:
            return self.scripted.pop(0)
        if received.headers.get("Authorization") != f"Token {KEY}":
            return _error(401, "Authentication failed")
        address = urlsplit(received.path)
        match received.method, address.path.removeprefix("/api/v1/").split("/"):
            case "POST", ["studies", ""]:
                study = f"study{len(self.studies) + 1}"
                self.studies[study] = received.json
                return 201, {"id": study, "status": "UNPUBLISHED"}
            case "GET", ["studies", study, "submissions", ""]:
                return self._page(study, parse_qs(address.query))
            case "POST", ["submissions", "bulk-approve", ""]:
                return self._approve(received.json["submission_ids"])
            case "GET", ["submissions", key, ""] if key in self.submissions:
                entry = self.submissions[key]
                names = {"participant": entry["participant"], "entered_code": entry["code"]}
                return 200, {
                    "id": key,
                    "status": entry["status"],
                    "study_id": entry["study"],
                } | names
        return _error(404, "Not found")

    def _page(self, study, query):
        limit, offset = int(query["limit"][0]), int(query["offset"][0])
        entries = [
            {"id": key, "status": entry["status"]}
            | {"participant_id": entry["participant"], "study_code": entry["code"]}
            for key, entry in self.submissions.items()
            if entry["study"] == study
        ]
        following = f"{self.url}/studies/{study}/submissions/?limit={limit}&offset={offset + limit}"
        link = following if offset + limit < len(entries) else None
        return 200, {
            "results": entries[offset : offset + limit],
            "_links": {"next": {"href": link}},
        }

    def _approve(self, keys):
        if any(self.submissions[key]["status"] != "AWAITING REVIEW" for key in keys):
            return _error(400, "Not awaiting review")
        self.approvals.append(keys)
        stalls = len(self.approvals) == self.stall_on_approval
        if not stalls or self.stalled_approval_takes_effect:
            for key in keys:
                self.submissions[key]["status"] = "APPROVED"
        if stalls:
            self.released.wait(30)
        return 200, b"The request to bulk approve has been made successfully."


def _error(status, title):
    return status, {"error": {"status": status, "error_code": 140000, "title": title, "detail": ""}}


@contextmanager
def fake_prolific():
    fake = FakeProlific()
    with endpoint(fake) as served:
        fake.url, fake.requests = f"{served.url}/api/v1", served.requests
        try:
            yield fake
        finally:
            fake.released.set()
