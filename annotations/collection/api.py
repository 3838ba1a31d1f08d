"""The annotator's API."""

import json
from typing import Annotated, Any, TypeVar, cast

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)
from rest_framework.exceptions import ParseError
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.collection import answers, chat, drafts, work
from annotations.collection.access import AnnotatorAuthentication
from annotations.collection.documents import sending
from annotations.collection.documents.presenting import on_screen
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.views import in_language_of
from evalhub.errors import InputError
from evalhub.protocols import InvalidAnswer, InvalidValue
from evalhub.protocols.markup import render_instructions
from evalhub.protocols.wording import protocol_wording

MOST_BYTES = 500_000
MOST_SECONDS = 24 * 3600


class Body(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Answer(Body):
    answers: dict[str, Any]
    revision: int = Field(0, ge=0, le=1000)
    seconds: float | None = Field(None, ge=0, le=MOST_SECONDS)
    pasted: bool = False
    instructions_version: int | None = Field(None, ge=1, description="The one that was shown.")


class SegmentAnswer(Body):
    answers: dict[str, Any]
    seconds: float = Field(ge=0, le=MOST_SECONDS)
    pasted: bool = False
    edited_at: float | None = Field(
        None, ge=0, description="Of the latest edit known here. A later draft refuses the request."
    )


class DocumentAnswers(Body):
    segments: dict[Annotated[str, Field(pattern=r"^\w{1,24}$")], SegmentAnswer] = Field(
        min_length=1, max_length=1000, description="By the id of each task."
    )
    instructions_version: int | None = Field(None, ge=1, description="The one that was shown.")


class Draft(Body):
    answers: dict[str, Any]
    edited_at: float | None = Field(
        None, ge=0, description="When it was last changed, in Unix time; by default, now."
    )

    @field_validator("answers")
    @classmethod
    def _is_finite(cls, answers: dict[str, Any]) -> dict[str, Any]:
        json.dumps(answers, allow_nan=False)
        return answers


class Comment(Body):
    comment: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=2000, pattern=r"^[^\x00]+$")
    ]


class ChatTurn(Body):
    text: str = ""
    turn: int = Field(ge=0)


class Progress(BaseModel):
    done: int
    remaining: int
    seconds_left: int | None


class Work(BaseModel):
    state: str = Field(description="working, waiting, done or stopped")
    progress: Progress
    task: dict[str, Any] | None
    document: dict[str, Any] | None = Field(None, description="With `screen: document`.")


class Problem(BaseModel):
    detail: str


B = TypeVar("B", bound=Body)
REFUSALS = dict.fromkeys((400, 401, 404, 409), Problem)


class AnnotatorView(APIView):
    authentication_classes = [AnnotatorAuthentication]
    permission_classes = []
    most_bytes = MOST_BYTES

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[Any, str]:
        """There is only JSON, and reading `Accept` would cost more than checking an answer."""
        return JSONRenderer(), JSONRenderer.media_type

    @property
    def annotator(self) -> LoadedAnnotator:
        return cast(LoadedAnnotator, self.request.auth)

    def body(self, shape: type[B]) -> B:
        if len(self.request.body) > self.most_bytes:
            raise ParseError(_("The answer is too long."))
        try:
            return shape.model_validate_json(self.request.body)
        except ValidationError as error:
            problem = error.errors()[0]
            raise ParseError(": ".join([*map(str, problem["loc"]), problem["msg"]])) from None

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, InvalidAnswer):
            return Response({"detail": str(exc), "errors": exc.errors}, 400)
        if isinstance(exc, InputError | InvalidValue):
            return Response({"detail": str(exc)}, 400)
        if isinstance(exc, answers.Conflict):
            causes = {
                "answered_elsewhere": isinstance(exc, answers.AnsweredElsewhere),
                "edited_elsewhere": isinstance(exc, sending.EditedElsewhere),
            }
            return Response({"detail": str(exc), **causes}, 409)
        return super().handle_exception(exc)

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)


class NextWork(AnnotatorView):
    @extend_schema(operation_id="work", responses={200: Work, 401: Problem})
    def get(self, request: Request) -> Response:
        """The task that this annotator holds, or the next one."""
        with in_language_of(self.annotator.campaign):
            return Response(work.next_work(self.annotator))


class Submit(AnnotatorView):
    @extend_schema(operation_id="work_submit", request=Answer, responses={200: Work, **REFUSALS})
    def post(self, request: Request, task_id: str) -> Response:
        """Store an answer, and give the next task."""
        with in_language_of(self.annotator.campaign):
            submission = answers.Submission(**vars(self.body(Answer)))
            feedback = answers.submit(self.annotator, task_id, submission)
            reply = work.next_work(self.annotator)
        return Response({**reply, "feedback": feedback} if feedback else reply)


class Document(AnnotatorView):
    most_bytes = 5 * MOST_BYTES

    @extend_schema(operation_id="work_document_state", responses={200: dict, 401: Problem})
    def get(self, request: Request) -> Response:
        """The `draft` and `draft_edited_at` of each open segment on the screen, by its id."""
        drafts = {
            task.public_id: {"draft": task.draft, "draft_edited_at": task.draft_edited_at}
            for task in on_screen(self.annotator.id)
        }
        return Response({"segments": drafts})

    @extend_schema(
        operation_id="work_document", request=DocumentAnswers, responses={200: Work, **REFUSALS}
    )
    def post(self, request: Request) -> Response:
        """Store the answers to a document's segments, all or none, and give the next work."""
        with in_language_of(self.annotator.campaign):
            body = self.body(DocumentAnswers)
            version = body.instructions_version
            sent = {
                task_id: sending.SentSegment(
                    answers.Submission(one.answers, 0, one.seconds, one.pasted, version),
                    one.edited_at,
                )
                for task_id, one in body.segments.items()
            }
            feedback = sending.submit_document(self.annotator, sent)
            reply = work.next_work(self.annotator)
        return Response({**reply, "feedback": feedback} if feedback else reply)


class Recent(AnnotatorView):
    @extend_schema(operation_id="work_recent", responses={200: dict, 401: Problem})
    def get(self, request: Request) -> Response:
        """The last answered tasks, oldest first, each with its answers and revision."""
        with in_language_of(self.annotator.campaign):
            return Response({"tasks": work.recent_work(self.annotator)})


class Instructions(AnnotatorView):
    @extend_schema(operation_id="work_instructions", responses={200: dict, 401: Problem})
    def get(self, request: Request) -> Response:
        """The instructions as they are now: their `version`, Markdown `text` and `html`."""
        campaign = self.annotator.campaign
        with in_language_of(campaign):
            text = protocol_wording(campaign.protocol, "instructions")
        version = campaign.instructions_version
        return Response({"version": version, "text": text, "html": render_instructions(text)})


class KeepDraft(AnnotatorView):
    @extend_schema(operation_id="work_draft_state", responses={200: dict, **REFUSALS})
    def get(self, request: Request, task_id: str) -> Response:
        """Whether the task is still `open`, its `draft`, and `draft_edited_at`."""
        return Response(drafts.draft_state(self.annotator, task_id))

    @extend_schema(operation_id="work_draft", request=Draft, responses={204: None, **REFUSALS})
    def put(self, request: Request, task_id: str) -> Response:
        """Keep an unfinished answer, unless a later edit is stored, and renew the lease."""
        draft = self.body(Draft)
        drafts.save_draft(self.annotator, task_id, draft.answers, draft.edited_at)
        return Response(status=204)


class RenewLease(AnnotatorView):
    @extend_schema(operation_id="work_renew", request=None, responses={204: None, **REFUSALS})
    def post(self, request: Request, task_id: str) -> Response:
        """Say that the annotator is still at this task. No draft changes."""
        drafts.renew_lease(self.annotator, task_id)
        return Response(status=204)


class FlagItem(AnnotatorView):
    @extend_schema(operation_id="work_flag", request=Comment, responses={200: Work, **REFUSALS})
    def post(self, request: Request, task_id: str) -> Response:
        """Report a broken item. An unanswered one is skipped, which is allowed a few times."""
        with in_language_of(self.annotator.campaign):
            answers.flag(self.annotator, task_id, self.body(Comment).comment)
            return Response(work.next_work(self.annotator))


class LiveChat(AnnotatorView):
    @extend_schema(operation_id="work_chat", responses={200: dict, **REFUSALS})
    def get(self, request: Request, task_id: str) -> Response:
        """The turns so far, and whether the bot's reply is pending or has failed."""
        return Response(chat.chat_state(self.annotator, task_id))

    @extend_schema(operation_id="work_say", request=ChatTurn, responses={200: dict, **REFUSALS})
    def post(self, request: Request, task_id: str) -> Response:
        """Add the annotator's turn; `turn` is the number of turns before it."""
        with in_language_of(self.annotator.campaign):
            said = self.body(ChatTurn)
            chat.say(self.annotator, task_id, said.text, said.turn)
        return self.get(request, task_id)
