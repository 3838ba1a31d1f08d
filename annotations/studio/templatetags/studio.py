from django import template
from django.conf import global_settings
from django.utils.translation import gettext as _

register = template.Library()


@register.simple_tag
def text_languages() -> list[tuple[str, str]]:
    """Codes to suggest. Any other may be typed."""
    return [("zh", "Chinese"), *(one for one in global_settings.LANGUAGES if "-" not in one[0])]


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "—"
    if seconds < 90:
        return _("%(number).0f s") % {"number": seconds}
    if seconds < 90 * 60:
        return _("%(number).0f min") % {"number": seconds / 60}
    return _("%(number).1f h") % {"number": seconds / 3600}
