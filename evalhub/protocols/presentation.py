"""The texts of a screen as an annotator, a researcher or a model judge receives them."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from evalhub.core.conversations import REASONING, SYSTEM_PROMPT, conversation_of
from evalhub.core.items import Screen, ShownOutput, Turn
from evalhub.protocols.material import Material, read_material
from evalhub.protocols.turns import Exchange, Step, exchanges

Shown = dict[str, Any]


@dataclass(frozen=True)
class Presentation:
    """What a protocol and its questions decide about showing texts."""

    show: Collection[str]
    markdown: bool
    offsets: bool
    """Whether stretches of the texts will be marked."""
    in_steps: bool
    """Whether even an output that is one text is shown as a conversation's reply."""

    def texts(self, screen: Screen, context: list[Turn], *, blank: bool) -> Shown:
        material = read_material(screen.material)
        outputs = [self._output(output) for output in screen.outputs]
        evidence = self._evidence(material)
        if any("passages" in output for output in outputs):
            evidence.pop("passages", None)
        has_source = any([screen.source, screen.context, screen.media, material.facts, evidence])
        has_source |= any(conversation_of(output.material) for output in screen.outputs)
        stands_in = "source" in self.show and not has_source and not blank
        task: Shown = {
            "source": screen.source if "source" in self.show else None,
            "context": [self._turn(turn) for turn in context if self._may_show(turn["role"])],
            "reference": screen.reference if "reference" in self.show or stands_in else None,
            "media": screen.media,
            "facts": [list(row) for row in material.facts],
            "outputs": outputs,
            **evidence,
        }
        for name in ("source", "reference"):
            if self.markdown and task[name]:
                task[f"{name}_html"] = self.text(task[name])["html"]
        return task

    def text(self, text: str) -> Shown:
        if not self.markdown:
            return {"text": text}
        # Markdown, formulas and colouring are slow to import, and only pages need them.
        from evalhub.protocols.markup import render_output

        return {"text": text, "html": render_output(text, offsets=self.offsets)}

    def _may_show(self, role: str) -> bool:
        return role != "system" or SYSTEM_PROMPT in self.show

    def _turn(self, turn: Turn) -> Shown:
        source = turn["source"] if "source" in self.show else ""
        return {**turn, "source": source, **self.text(turn["text"])}

    def _evidence(self, material: Material) -> Shown:
        passages = [{"title": one.title, "text": one.text} for one in material.passages]
        columns = [
            {"name": name, **self.text(material.columns[name])}
            for name in self.show
            if name in material.columns
        ]
        return {
            key: found for key, found in [("passages", passages), ("columns", columns)] if found
        }

    def _output(self, output: ShownOutput) -> Shown:
        shown: Shown = {"key": output.key, "text": output.text, "media": output.media}
        if self.in_steps or conversation_of(output.material):
            shown["turns"] = [self._exchange(exchange) for exchange in exchanges(output)]
        else:
            shown |= self.text(output.text)
        return shown | self._evidence(read_material(output.material))

    def _exchange(self, exchange: Exchange) -> Shown:
        prompts = [
            {"role": message["role"], **self.text(message["text"])}
            for message in exchange.prompts
            if self._may_show(message["role"])
        ]
        return {"prompts": prompts, "steps": list(self._steps(exchange.steps))}

    def _steps(self, steps: list[Step]) -> Iterator[Shown]:
        for step in steps:
            if step.call:
                yield {"step": step.number, "call": dict(step.call)}
            elif step.number:
                yield {"step": step.number, "offset": step.offset, **self.text(step.text)}
            elif REASONING in self.show:
                yield {"reasoning": self.text(step.reasoning)}
