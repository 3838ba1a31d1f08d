from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from evalhub.protocols.markup import render_output

register = template.Library()


@register.filter
def as_judged(text: str, markdown: bool) -> SafeString:
    """A text as its raters saw it. Any HTML in the text itself is escaped."""
    if markdown:
        return format_html('<div class="rendered">{}</div>', mark_safe(render_output(text)))
    return format_html('<div class="text">{}</div>', text)
