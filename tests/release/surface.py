"""What users' programs may rely on. `python -m tests.release.surface` adds today's to the list."""

import argparse
import inspect
import os
import re
from importlib import import_module
from pathlib import Path

import django
from django.urls import URLResolver, get_resolver

from evalhub.commands.catalogue import COMMANDS
from evalhub.metrics import metric_names
from evalhub.protocols import presets
from tests.support.needs import ROOT

RELEASED = Path(__file__).with_name("surface.txt")
PACKAGES = ("evalhub", "evalhub.stats", "evalhub.metrics")
OTHER_NAMES = {
    "evalhub.client": ["ServerError"],
    "evalhub.errors": ["InputError"],
    "evalhub.formats.judgments": ["Question"],
    "evalhub.report.analysis": ["combined_gold", "read_studies"],
}
LINKS = ("/a/<", "/join/<", "/invitations/<", "/accounts/link/<", "/teams/<", "/shared/<")
"""The pages whose addresses people are sent."""


def _commands():
    for name, command in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        import_module(command.module).add_arguments(parser)
        yield f"command {name}"
        for action in parser._actions:
            for flag in action.option_strings:
                yield f"command {name} {flag}"
                yield from (f"command {name} {flag} {choice}" for choice in action.choices or ())


def _routes(patterns, prefix="/"):
    for entry in patterns:
        path = f"{prefix}{entry.pattern}"
        if isinstance(entry, URLResolver):
            yield from _routes(entry.url_patterns, path)
        elif path.startswith("/api/"):
            view = entry.callback.view_class
            methods = ("get", "post", "put", "patch", "delete")
            yield from (
                f"route {method.upper()} {path}" for method in methods if hasattr(view, method)
            )
        else:
            yield f"route {path}"


def _python_names():
    for module in map(import_module, [*PACKAGES, *OTHER_NAMES]):
        for name in OTHER_NAMES.get(module.__name__) or module.__all__:
            value, full_name = getattr(module, name), f"python {module.__name__}.{name}"
            yield full_name
            if inspect.isfunction(value):
                for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                    by_name = parameter.kind is parameter.KEYWORD_ONLY
                    yield f"{full_name} {'*' if by_name else place} {parameter.name}"


def surface():
    return {
        *_commands(),
        *_routes(get_resolver().url_patterns),
        *_python_names(),
        *(f"protocol {preset.name}" for preset in presets()),
        *(f"metric {name}" for name in metric_names()),
    }


def user_docs(root):
    pages = [root / "README.md", *(root / "docs").rglob("*.md")]
    for_maintainers = ("architecture", "contributing")
    return "\n".join(page.read_text("utf-8") for page in pages if page.stem not in for_maintainers)


def is_shown(line, docs):
    """Whether the docs show a line of the surface. They show the API through its schema."""

    def has(word, text=docs):
        return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None

    kind, name, *rest = line.split()
    if kind == "route":
        return bool(rest) or name == "/healthz" or (name.startswith(LINKS) and name.count("<") == 1)
    if kind != "python":
        return all(map(has, [name, *rest]))
    name = name.rpartition(".")[2]
    if rest:
        return has(rest[-1], " ".join(re.findall(rf"\b{name}\([^)]*", docs)))
    return has(name, " ".join(re.findall(r"```.*?```|`[^`]+`", docs, re.DOTALL)))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    docs = user_docs(ROOT)
    shown = {line for line in surface() if is_shown(line, docs)}
    lines = sorted({*RELEASED.read_text().splitlines(), *shown})
    RELEASED.write_text("".join(f"{line}\n" for line in lines))
