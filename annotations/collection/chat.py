"""Live chats. The server keeps the transcript, and a job asks the bot."""

import logging
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.http import Http404
from django.utils.translation import gettext as _

from annotations.collection.answers import Conflict, keep_lease
from annotations.collection.extensions import own_key_of
from annotations.collection.loaded_annotator import LoadedAnnotator
from annotations.collection.models import Chat, Task
from annotations.database import writing
from annotations.jobs.services import enqueue
from annotations.keys.services import key_for
from evalhub.core.items import Turn
from evalhub.errors import InputError
from evalhub.outbound.bots import bots_of
from evalhub.outbound.chat import complete
from evalhub.outbound.client import OutboundError
from evalhub.protocols.chat import MAX_TURN_LENGTH

logger = logging.getLogger(__name__)


def chat_state(annotator: LoadedAnnotator, public_id: str) -> dict[str, Any]:
    chat = Chat.objects.filter(task=annotator.task(public_id).id).first() or Chat()
    return {
        "turns": chat.turns,
        "pending": _awaits_bot(chat) and not chat.failed,
        "failed": chat.failed,
    }


def say(annotator: LoadedAnnotator, public_id: str, text: object, turn: int) -> None:
    """Store turn number `turn`. Sending the last one again asks a failed bot once more."""
    task, rules = annotator.task(public_id), annotator.campaign.protocol.chat
    if rules is None:
        raise Http404(_("This task has no chat."))
    with writing():
        annotator.lock()
        if (
            annotator.dismissed
            or not Task.objects.filter(pk=task.id, state=Task.State.HELD).exists()
        ):
            raise Conflict(_("This chat is over."))
        chat, _created = Chat.objects.select_for_update().get_or_create(task_id=task.id)
        if turn > len(chat.turns) or (turn == len(chat.turns) and _awaits_bot(chat)):
            raise Conflict(_("Please wait for the reply."))
        if turn == len(chat.turns) or text:
            screen = replace(task.screen, context=chat.turns[:turn])
            said = Turn(role="user", text=rules.clean_turn(screen, text), source="")
            if turn == len(chat.turns):
                chat.turns.append(said)
            elif chat.turns[turn] != said:
                raise Conflict(_("The chat has moved on in another window. Send this again."))
        chat.failed = False
        chat.save()
        keep_lease(annotator)
        if _awaits_bot(chat):
            key = f"chat:{task.id}:{len(chat.turns)}"
            enqueue("collection.ask_bot", {"task_id": task.id}, key=key, in_this_process=True)


def ask_bot(task_id: int) -> None:
    chat = Chat.objects.select_related("task__unit", "task__annotator__campaign").get(pk=task_id)
    if not _awaits_bot(chat) or chat.task.unit is None:
        return
    campaign, name = chat.task.annotator.campaign, chat.task.unit.systems[0]
    bot = bots_of(campaign.spec)[name]
    messages = [{"role": turn["role"], "content": turn["text"]} for turn in chat.turns]
    if bot.system:
        messages.insert(0, {"role": "system", "content": bot.system})
    try:
        key = key_for(campaign, bot.key_env, bot.url) or own_key_of(campaign, name)
        # The database is of no use while the bot thinks; many slow bots must not use up its pool.
        close_old_connections()
        reply = complete(
            bot.url, bot.model, messages, allowed=settings.EVALHUB_ALLOWED_ENDPOINTS, key=key
        )
        text = reply.text.replace("\0", "")[: 4 * MAX_TURN_LENGTH]
        change: dict[str, Any] = {
            "turns": [*chat.turns, Turn(role="assistant", text=text, source="")]
        }
    except (OutboundError, InputError) as error:
        # Only the log says why: the reason may name the bot.
        logger.warning("A bot did not answer: %s", error)
        change = {"failed": True}
    with writing():
        if Chat.objects.select_for_update().get(pk=task_id).turns == chat.turns:
            Chat.objects.filter(pk=task_id).update(**change)


def _awaits_bot(chat: Chat) -> bool:
    return bool(chat.turns) and chat.turns[-1]["role"] == "user"
