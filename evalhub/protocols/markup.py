"""Markdown as HTML that is safe to put in a page."""

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token


class _Renderer(RendererHTML):
    def renderAttrs(self, token: Token) -> str:  # type: ignore[override]
        # A table's alignment comes as an inline style, which the pages' policy forbids.
        token.attrs.pop("style", None)
        return super().renderAttrs(token)


def _parser() -> MarkdownIt:
    # This preset escapes raw HTML and refuses script addresses.
    return MarkdownIt("js-default", {"breaks": True}, renderer_cls=_Renderer).disable("image")


# A link in an output stays as it was typed: its address is part of what is judged.
_OUTPUTS = _parser().disable(["link", "autolink", "reference"])
_INSTRUCTIONS = _parser().disable("code")
_INSTRUCTIONS.options["breaks"] = False


def render_output(text: str) -> str:
    return _OUTPUTS.render(text)


def render_instructions(text: str) -> str:
    return _INSTRUCTIONS.render(text)
