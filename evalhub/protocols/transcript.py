"""A screen's material as text, for a model judge: what annotators see, and nothing else."""

import json
from collections.abc import Mapping
from typing import Any

from evalhub.core.items import Screen
from evalhub.protocols.protocol import Protocol


def material_text(protocol: Protocol, screen: Screen) -> str:
    task = protocol.present(screen)
    material = {name: task[name] for name in ("source", "reference", "context", "facts")}
    material["context"] = [_without_html(turn) for turn in task["context"]]
    material |= _evidence(task)
    material["outputs"] = {output["key"]: _output(output) for output in task["outputs"]}
    shown = {name: value for name, value in material.items() if value}
    return json.dumps(shown, ensure_ascii=False, indent=1)


def _without_html(shown: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in shown.items() if name != "html"}


def _evidence(shown: Mapping[str, Any]) -> dict[str, Any]:
    passages = {
        f"[{number}]": "\n".join(filter(None, [passage["title"], passage["text"]]))
        for number, passage in enumerate(shown.get("passages", ()), 1)
    }
    columns = {column["name"]: column["text"] for column in shown.get("columns", ())}
    return {name: found for name, found in [("passages", passages), ("about", columns)] if found}


def _output(output: Mapping[str, Any]) -> str | dict[str, Any]:
    evidence = _evidence(output)
    if "turns" not in output:
        return {"text": output["text"], **evidence} if evidence else output["text"]
    messages = []
    for number, turn in enumerate(output["turns"], 1):
        messages += [{"turn": number, one["role"]: one["text"]} for one in turn["prompts"]]
        messages += [{"turn": number, **_step(step)} for step in turn["steps"]]
    return {"conversation": messages, **evidence}


def _step(step: Mapping[str, Any]) -> dict[str, Any]:
    if "reasoning" in step:
        return {"reasoning": step["reasoning"]["text"]}
    done = {"tool_call": step["call"]} if "call" in step else {"assistant": step["text"]}
    return {"step": step["step"], **done}
