from django import template
from django.utils.safestring import SafeString, mark_safe

from evalhub.protocols import Protocol
from evalhub.protocols.markup import render_instructions
from evalhub.protocols.wording import protocol_wording

register = template.Library()


@register.filter
def instructions(text: str) -> SafeString:
    """Markdown as HTML. Any HTML in the text itself is escaped."""
    return mark_safe(render_instructions(text))


register.filter("wording", protocol_wording)


@register.filter
def question_templates(question_type: str) -> list[str]:
    """`include` takes the first that exists."""
    return [f"questions/{question_type}.html", "questions/wordless.html"]


@register.filter
def is_all_typing(protocol: Protocol) -> bool:
    return set(protocol.question_types) <= {"edit", "text"}
