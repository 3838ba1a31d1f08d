"""Everything that users' programs may rely on. `python -m tests.release.surface` lists it."""

import argparse
import inspect
import os
from importlib import import_module

import django
from django.urls import URLResolver, get_resolver

from evalhub.commands.catalogue import COMMANDS
from evalhub.metrics import metric_names
from evalhub.protocols import presets

PUBLIC_MODULES = ("evalhub", "evalhub.stats", "evalhub.metrics", "evalhub.protocols")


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
    for module in map(import_module, PUBLIC_MODULES):
        for name in module.__all__:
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


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    print("\n".join(sorted(surface())))
