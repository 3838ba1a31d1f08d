"""The `evalhub` command. A command's module is imported only when it runs."""

import argparse
import gc
import io
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import cast

from evalhub.commands.catalogue import COMMANDS, needs_site
from evalhub.commands.flags import worded
from evalhub.core.version import __version__
from evalhub.errors import InputError

# Python's own 700 has it search a large report for garbage thousands of times.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evalhub",
        description="Human evaluation of generated text.",
        epilog="`evalhub COMMAND --help` describes a command. New here? Try `evalhub demo`.",
    )
    parser.add_argument("--version", action="version", version=f"evalhub {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in COMMANDS.items():
        commands.add_parser(name, help=command.summary)
    return parser


def _start_django(arguments: Sequence[str]) -> None:
    if import_module("django.apps").apps.ready:
        return
    # The settings depend on this flag, and a command's own parser needs the settings.
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--public-url")
    if url := early.parse_known_args(arguments)[0].public_url:
        os.environ["EVALHUB_PUBLIC_URL"] = url
    import_module("django").setup()


@contextmanager
def _loading_for_good() -> Iterator[None]:
    """Modules stay until the end, so searching them for garbage, then or later, only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def _run(name: str, arguments: Sequence[str], owns_process: bool) -> int | None:
    module = COMMANDS[name].module_for(arguments)
    if owns_process and COMMANDS[name].one_thread:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with _loading_for_good() if owns_process else nullcontext():
        if needs_site(module):
            _start_django(arguments)
        command = import_module(module)
    parser = argparse.ArgumentParser(prog=f"evalhub {name}", description=COMMANDS[name].summary)
    command.add_arguments(parser)
    # A question about a file ends in the same command, with its answer added.
    parser.set_defaults(command_line=[name, *arguments])
    args = parser.parse_args(arguments)
    if needs_site(module):
        import_module("annotations.commands.database").prepare()
    return cast(int | None, command.run(args))


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalhub.site.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    name = arguments[0] if arguments else "help"
    if name == "help" or name.startswith("-"):
        parser = _overview()
        parser.parse_args([name] if name != "help" else [])
        parser.print_help()
        return 0
    try:
        if name in COMMANDS:
            return _run(name, arguments[1:], owns_process=argv is None) or 0
        else:
            # Django's own commands, such as `check --deploy`, work but are not listed.
            management = import_module("django.core.management")
            management.execute_from_command_line(["evalhub", *arguments])
    except InputError as error:
        print(f"evalhub: {worded(error)}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; keep the exit's own flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"evalhub: {place}{error.strerror or error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception:
        if name not in COMMANDS or (code := COMMANDS[name].crash_code) is None:
            raise
        traceback.print_exc()
        return code
    return 0
