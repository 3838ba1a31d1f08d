"""Who has which documents, and how far they are."""

from functools import cached_property
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from annotations.assignments.forms import MoveForm, ShareForm, TableForm
from annotations.collection.assignments import matrix, services
from annotations.collection.assignments.board import Board, board_of
from annotations.studio.selectors import editable_series
from annotations.studio.views.base import ROWS_A_PAGE, CampaignPage
from evalhub.errors import InputError


class Assignments(CampaignPage):
    template_name = "assignments/page.html"
    tab = "assignments"

    @cached_property
    def board(self) -> Board:
        return board_of(self.campaign)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        if not self.campaign.protocol.shows_documents:
            return super().get_context_data(**kwargs)
        board, people = self.board, matrix.columns_of(self.board)
        page = Paginator(list(board.versions), ROWS_A_PAGE).get_page(self.request.GET.get("page"))
        return super().get_context_data(
            page=page,
            rows=[matrix.matrix_row(board, block, people) for block in page],
            totals=[(one, matrix.share_in(board.pieces.values(), one.pk)) for one in people],
            unassigned=matrix.unassigned_in(board, board.pieces.values()),
            ticked=self.request.POST.getlist("work"),
            share=ShareForm(board),
            move=MoveForm(board),
            table=TableForm(board),
            **kwargs,
        )

    def post(self, request: HttpRequest, slug: str) -> HttpResponse:
        services.require_documents(self.campaign)
        form: Any
        if "table" in request.POST:
            name, form = "table", TableForm(self.board, request.POST, request.FILES)
        elif "names" in request.POST:
            name, form = "share", ShareForm(self.board, request.POST)
        else:
            name, form = "move", MoveForm(self.board, request.POST)
        if form.is_valid():
            try:
                return self.back(getattr(self, f"_{name}")(form))
            except InputError as error:
                form.add_error(None, str(error))
        return self.show(**{name: form})

    def _table(self, form: TableForm) -> str:
        series, version = editable_series(self.user, self.campaign), form.cleaned_data["version"]
        services.assign_in_series(series, form.rows(), self.user, version)
        return _("Saved.")

    def _share(self, form: ShareForm) -> str:
        services.share_evenly(self.campaign, form.cleaned_data["names"], self.user)
        return _("The work is shared. The links are on the Annotators tab.")

    def _move(self, form: MoveForm) -> str:
        work, names = form.cleaned_data["work"], form.cleaned_data["to"]
        moved, staying = services.move(self.campaign, work, names, self.user)
        if staying:
            message = _("Screens that stay, since these people have them already: %(count)s.")
            messages.warning(self.request, message % {"count": staying})
        return _("Screens moved: %(count)s.") % {"count": moved}
