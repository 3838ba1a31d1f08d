"""One declaration gives a setting its field, its words and its rule."""

from decimal import Decimal

import pytest
from django.http import QueryDict
from pydantic import BaseModel

from annotations.collection.setup.effects import Effect
from annotations.studio.forms.editing import EditForm
from evalhub.core import declarations
from evalhub.core.declarations import AfterLaunch, declared, section, setting


class TeaForm(EditForm):
    section = "tea"


@pytest.fixture(autouse=True)
def tea(monkeypatch):
    monkeypatch.setattr(declarations, "_DECLARED", {})

    @section("tea")
    class Tea(BaseModel):
        notes: str = setting("Notes on brewing", "", lines=2)
        cups: int = setting("Cups of tea", 2, gt=0, lt=10, help="For each person.")
        milk: float | None = setting("Share of milk", None, ge=0, le=0.5, percent=True)
        hot: bool = setting("Serve it hot", True)
        leaf: str = setting("Kind of leaf", "green", after_launch=AfterLaunch.FIXED)
        pot: int = 1


def test_a_form_has_the_declared_settings_that_may_change():
    form = TeaForm(initial={"milk": 0.07})
    assert [(one.label, one.value()) for one in form.placed["tea"]] == [
        ("Cups of tea", 2),
        ("Share of milk (%)", "7"),
        ("Serve it hot", True),
        ("Notes on brewing", ""),
    ]
    assert form["cups"].help_text == "For each person."


def test_what_is_typed_becomes_the_stored_value():
    form = TeaForm(QueryDict("cups=2&milk=33.3&notes=Warm+the+pot"))
    assert form.is_valid()
    assert form.changes() == {"tea.milk": 0.333, "tea.hot": False, "tea.notes": "Warm the pot"}


@pytest.mark.parametrize(
    ("stored", "shown"), [("4.5", "4.50"), ("100.0", "100"), ("0.035", "0.035"), ("0", "0")]
)
def test_money_is_shown_as_people_write_it_and_stays_unedited(stored, shown):
    @section("tea")
    class Price(BaseModel):
        price: Decimal | None = setting("Price of a cup", None)

    initial = {"price": Decimal(stored)}
    assert TeaForm(initial=initial)["price"].value() == shown
    assert "price" not in TeaForm(QueryDict(f"price={stored}"), initial=initial).edited


@pytest.mark.parametrize("typed", ["cups=0", "cups=10", "cups=", "cups=9&milk=51"])
def test_the_declared_limits_hold_in_the_form(typed):
    assert list(TeaForm(QueryDict(typed)).errors) == ["milk" if "milk" in typed else "cups"]


def test_a_change_is_worded_by_its_label_and_quotes_no_text():
    keys = ["tea.cups", "tea.notes", "tea.pot"]
    quoted = {key: [2, 3] for key in keys if declared(key).quoted}
    assert Effect(keys_changed=keys, setting_values=quoted).lines() == [
        "Cups of tea: 2 → 3",
        "Notes on brewing: changed",
        "tea.pot: changed",
    ]
