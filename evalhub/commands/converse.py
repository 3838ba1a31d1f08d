"""`evalhub converse`: a simulated user tries each goal on each bot."""

import argparse
import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import yaml

from evalhub.commands.console import progress_lines, warn
from evalhub.core.conversations import SIMULATED_USER
from evalhub.core.i18n import _
from evalhub.core.items import ItemRecord
from evalhub.errors import InputError
from evalhub.formats.campaign_file import CampaignFile
from evalhub.formats.campaign_reading import read_campaign_file
from evalhub.formats.items import read_items
from evalhub.outbound.bots import KEY_PREFIX, Bot, bots_of
from evalhub.outbound.chat import complete
from evalhub.outbound.client import OutboundError
from evalhub.outbound.simulated_user import Message, Speaker, converse

LOG = "dialogues.jsonl"
AT_ONCE = 4
Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("campaign", type=Path, metavar="FILE", help="a live chat's campaign file: goals and bots")
    add(
        "--user-url",
        required=True,
        metavar="URL",
        help="the endpoint of the model that plays users",
    )
    add("--user-model", required=True, metavar="NAME", help="that model")
    add("--user-key-env", default="", metavar="VARIABLE", help="the variable that holds its key")
    add("--trials", type=int, default=1, metavar="N", help="dialogues for each goal and bot")
    add("--out", type=Path, required=True, metavar="FOLDER", help="for the log and its campaign")


def run(args: argparse.Namespace) -> None:
    spec, *others = read_campaign_file(args.campaign)
    chat = spec.build_protocol().chat
    if others or not (chat and spec.bots):
        message = _("Give the file of one live chat, with its bots and a goal for each item.")
        raise InputError(message, file=args.campaign)
    if args.trials < 1:
        raise InputError(_("Use at least one trial."))
    items = list(read_items(spec, args.campaign.parent, warn=warn))
    if lacking := next((one for one in items if not one.material.get("goal")), None):
        message = _("Item %(item)s has no goal for the simulated user. Add a column goal.")
        raise InputError(message % {"item": lacking.key}, file=args.campaign)
    user = _speaker(Bot(url=args.user_url, model=args.user_model, key_env=args.user_key_env))
    bots = {name: _speaker(bot) for name, bot in bots_of(spec).items()}

    def play(item: ItemRecord, name: str, trial: int) -> Row:
        goal, opening = item.material["goal"], item.material.get("opening", "")
        dialogue = converse(user, bots[name], goal, opening, chat.max_turns, spec.language)
        about = {"item": item.key, "trial": trial, "system": name, "user_goal": goal}
        made = {SIMULATED_USER: args.user_model, "ending": dialogue.ending}
        return item.tags | about | made | {"messages": dialogue.messages}

    args.out.mkdir(parents=True, exist_ok=True)
    log = args.out / LOG
    done = set(_played(log, args.user_model))
    wanted = [
        (item, name, trial)
        for trial in range(1, args.trials + 1)
        for item in items
        for name in bots
        if (item.key, name, trial) not in done
    ]
    _log_all(play, wanted, log)
    rating = args.out / "campaign.yaml"
    if not rating.exists():
        text = yaml.safe_dump(_rating_campaign(spec), allow_unicode=True, sort_keys=False)
        rating.write_text(text, encoding="utf-8")
    told = _("%(count)s dialogues with a simulated user are in %(log)s. To have them rated:")
    print(
        told % {"count": len(done) + len(wanted), "log": log}, f"evalhub create {rating}", sep="\n"
    )


def _speaker(bot: Bot) -> Speaker:
    """Whoever runs the command has named the endpoints, so no list of allowed ones applies."""
    key = os.environ.get(bot.key_env, "").strip()
    if bot.key_env and not bot.key_env.startswith(KEY_PREFIX):
        message = _("The name of a key's variable must begin with %(prefix)s.")
        raise InputError(message % {"prefix": KEY_PREFIX})
    if bot.key_env and not key:
        raise InputError(_("Set %(name)s to the API key.") % {"name": bot.key_env})
    opening = [{"role": "system", "content": bot.system}] if bot.system else []

    def speak(messages: Sequence[Message]) -> str:
        said = [*opening, *messages]
        return complete(bot.url, bot.model, said, allowed=[bot.url], key=key, timeout=120).text

    return speak


def _played(log: Path, model: str) -> Iterator[tuple[str, str, int]]:
    for number, line in enumerate(log.read_bytes().splitlines() if log.exists() else (), 1):
        try:
            row = json.loads(line)
            if row[SIMULATED_USER] == model:
                yield row["item"], row["system"], row["trial"]
                continue
        except (ValueError, LookupError, TypeError):
            pass
        message = _("This is no dialogue of this simulated user. Remove it, or use another folder.")
        raise InputError(message, file=log, line=number)


def _log_all(
    play: Callable[[ItemRecord, str, int], Row],
    wanted: list[tuple[ItemRecord, str, int]],
    log: Path,
) -> None:
    """Each dialogue is written as it ends, so a second run pays only for what is missing."""
    progress, failures = progress_lines(), []
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        plays = {pool.submit(play, *one): one for one in wanted}
        with log.open("a", encoding="utf-8") as file:
            for count, finished in enumerate(as_completed(plays), 1):
                try:
                    print(json.dumps(finished.result(), ensure_ascii=False), file=file, flush=True)
                except OutboundError as error:
                    item, name, _trial = plays[finished]
                    failures.append(f"{name}, {item.key}: {error}")
                progress(_("Simulated dialogues"), count, len(wanted))
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        message = _("%(count)s of %(total)s dialogues failed. Run this again to make those up.")
        told = message % {"count": len(failures), "total": len(wanted)}
        raise InputError("\n".join([told, *failures[:3]]))


def _rating_campaign(spec: CampaignFile) -> dict[str, Any]:
    own = spec.model_dump(include={"language", "raters_per_item", "judge"}, exclude_defaults=True)
    name = _("%(title)s (simulated user)") % {"title": spec.name[:150]}
    return {"name": name, "protocol": "simulated_dialogue", "data": LOG, **own}
