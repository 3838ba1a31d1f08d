from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from annotations.accounts.limits import Limit
from annotations.accounts.models import Attempt


@pytest.mark.django_db
def test_a_limit_counts_each_subject_apart_and_lifts_with_time():
    limit = Limit("join", count=2, seconds=60)
    assert [limit.allow("a") for _ in range(3)] == [True, True, False]
    assert limit.allow("b")
    assert Limit("other", count=2, seconds=60).allow("a")
    Attempt.objects.update(expires=timezone.now())
    assert limit.allow("a")
    assert Attempt.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_separate_connections_share_one_count():
    def attempt(_number):
        try:
            return Limit("join", count=10, seconds=60).allow("a")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        allowed = sum(pool.map(attempt, range(40)))
    # On PostgreSQL a try that is not yet committed is invisible to the other three.
    assert 10 <= allowed <= 13
