"""`evalhub compare`, on this machine's campaigns."""

import argparse

from django.utils.translation import gettext as _

from annotations.analysis.reports import current_report
from annotations.analysis.scoring.selectors import metric_statuses
from annotations.campaigns.models import Campaign
from annotations.campaigns.selectors import campaign_named
from evalhub.commands.compare import add_arguments, announce
from evalhub.commands.console import progress_lines
from evalhub.errors import InputError
from evalhub.report.gate import check_systems, compare
from evalhub.report.model import Report

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    campaign = campaign_named(args.slug)
    check_systems([args.new, args.baseline], campaign.systems)
    if campaign.state == Campaign.State.DRAFT:
        raise InputError(_("The campaign is a draft, so nothing will happen. Open it."))
    report = Report.from_dict(current_report(campaign, progress_lines()))
    for one in metric_statuses(campaign):
        if one.kind == "judge" and one.state == "failed":
            raise InputError(f"{one.name}: {one.messages[0]}")
    return announce(compare(report, args.new, args.baseline, args.margin, args.criterion), args)
