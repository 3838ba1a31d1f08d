"""Rate limits, counted in the database so that every web process sees the same count."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from annotations.accounts.keys import digest
from annotations.accounts.models import Attempt


@dataclass(frozen=True)
class Limit:
    """At most `count` tries by one subject, such as an address, in any `seconds`."""

    name: str
    count: int
    seconds: int

    def allow(self, subject: str) -> bool:
        """Count a try, and say whether it is within the limit. A refused try is not counted."""
        if self._attempts(subject).count() >= self.count:
            return False
        now = timezone.now()
        Attempt.objects.filter(expires__lte=now).delete()
        mine = Attempt.objects.create(
            key=self._key(subject), expires=now + timedelta(seconds=self.seconds)
        )
        # Tries that passed the first check together are told apart by their order.
        return self._attempts(subject).filter(pk__lte=mine.pk).count() <= self.count

    def forget(self, subject: str) -> None:
        self._attempts(subject).delete()

    def _key(self, subject: str) -> str:
        return digest(f"{self.name}:{subject}")

    def _attempts(self, subject: str) -> QuerySet[Attempt]:
        return Attempt.objects.filter(key=self._key(subject), expires__gt=timezone.now())


def client_address(request: HttpRequest) -> str:
    """The caller's address, trusting as many proxies as `NUM_PROXIES` says."""
    return BaseThrottle().get_ident(Request(request)) or ""
