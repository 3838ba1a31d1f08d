"""A live chat, as the `transcript` column of the judgments holds it."""

import json

from evalhub.core.items import Turn


def turns_in(transcript: object) -> list[Turn]:
    """What an uploaded file has under that name may be plain text."""
    try:
        turns = json.loads(str(transcript))
        return [Turn(role=str(one["role"]), text=str(one["content"]), source="") for one in turns]
    except (ValueError, TypeError, KeyError, RecursionError):
        return [Turn(role="context", text=str(transcript), source="")]
