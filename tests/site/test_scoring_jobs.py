"""Scoring by a real worker."""

import pytest
import sacrebleu

from tests.analysis.test_scoring import texts
from tests.support.servers import eventually
from tests.support.site import score, write_campaign


def test_the_worker_scores_a_campaign_unasked(either_site, tmp_path):
    site, given = either_site, texts(130)
    created = site.create(write_campaign(tmp_path, **given, metrics=["chrf", "nist"]), annotators=1)
    site.rater(created["annotators"][0]).answer(score(50), most=1)
    # Unlike `report`, an export computes no metric itself.
    eventually(
        lambda: "metric:chrf" in site.output("export", created["campaign"], "--what", "judgments")
    )
    chrf, nist = site.report(created["campaign"])["metrics"]
    theirs = sacrebleu.corpus_chrf(given["systems"]["B"], [given["references"]]).score
    assert chrf["systems"]["B"] == pytest.approx(theirs)
    assert nist["systems"]["A"] > nist["systems"]["B"]
