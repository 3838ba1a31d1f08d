"""Metrics that carry a paper's name without being its model."""

from evalhub.core.i18n import _

_LINEAR = {"ruber", "ruber_referenced", "ruber_unreferenced", "adem", "quest"}


def shown_name(name: str) -> str:
    """The name of one of our own metrics, options and all, as readers see it."""
    if name.partition(":")[0] in _LINEAR:
        return _("%(name)s (linear variant)") % {"name": name}
    return name


def name_by_signature(name: str, signature: str) -> str:
    """Uploaded scores of the same name may well come from the authors' own model."""
    return shown_name(name) if "version:evalhub" in signature else name
