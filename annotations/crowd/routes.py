"""The Crowd tab's addresses."""

from django.urls import path
from django.utils.translation import gettext_lazy as _

from annotations.crowd import api as scripts
from annotations.crowd import views
from annotations.studio.navigation import Tab

tabs = [Tab("crowd", _("Crowd"), 50)]
pages = [
    path("crowd/", views.Payments.as_view(), name="crowd"),
    path("crowd/payments.csv", views.Sheet.as_view(), name="payment_sheet"),
    path("crowd/bonuses/", views.Bonuses.as_view(), name="bonuses"),
    path("crowd/paid/", views.Paid.as_view(), name="paid"),
    path("crowd/panel/", views.Panel.as_view(), name="panel"),
]
api = [
    path("crowd", scripts.Crowd.as_view(), name="crowd"),
    path("payments", scripts.Payments.as_view(), name="payments"),
    path("bonuses", scripts.Bonuses.as_view(), name="bonuses"),
    path("rewards", scripts.Rewards.as_view(), name="rewards"),
    path("erasures", scripts.Erasures.as_view(), name="erasures"),
    path("paid", scripts.Paid.as_view(), name="paid"),
]
