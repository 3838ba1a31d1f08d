"""The `evalhub` command. A command's module is imported only when it runs."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import cast

from evalhub.commands.flags import worded
from evalhub.core.version import __version__
from evalhub.errors import InputError

# Each module has `add_arguments(parser)` and `run(args)`, which may return an exit code.
LIBRARY_COMMANDS = {
    "protocols": "list the protocols, each with an example campaign",
    "analyze": "report on a file of judgments",
    "score": "score system outputs with automatic metrics",
    "plan": "work out how large a study must be",
    "simulate": "replay a design on past judgments",
    "converse": "let a simulated user try each goal on each bot",
}
SERVER_COMMANDS = {
    "demo": "start the server with example campaigns",
    "serve": "start the web server and its worker",
    "create": "import and open a campaign",
    "update": "make a running campaign match its file",
    "report": "print a campaign's report",
    "compare": "test whether a new system is no worse than a baseline",
    "export": "write a campaign's judgments or gold",
    "release": "write everything for a paper, without names",
    "backup": "write everything to one archive",
    "restore": "read an archive back",
    "account": "add a researcher, or print a sign-in link or an API token",
    "key": "say where a model's API key may go, and who may use it",
    "worker": "run background jobs beside a separate web server",
}
_IN_OTHER_APPS = {"release": "annotations.handover.command"}


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evalhub",
        description="Human evaluation of generated text.",
        epilog="`evalhub COMMAND --help` describes a command. New here? Try `evalhub demo`.",
    )
    parser.add_argument("--version", action="version", version=f"evalhub {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in (SERVER_COMMANDS | LIBRARY_COMMANDS).items():
        commands.add_parser(name, help=summary)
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


def module_of(name: str, needs_site: bool) -> str:
    package = "annotations.studio.commands" if needs_site else "evalhub.commands"
    return _IN_OTHER_APPS.get(name, f"{package}.{name}")


def _run(name: str, arguments: Sequence[str]) -> int | None:
    is_remote = name == "compare" and any(one.startswith("--u") for one in arguments)
    needs_site = name in SERVER_COMMANDS and not is_remote
    if needs_site:
        _start_django(arguments)
    command = import_module(module_of(name, needs_site))
    summary = (SERVER_COMMANDS | LIBRARY_COMMANDS)[name]
    parser = argparse.ArgumentParser(prog=f"evalhub {name}", description=summary)
    command.add_arguments(parser)
    # A question about a file ends in the same command, with its answer added.
    parser.set_defaults(command_line=[name, *arguments])
    args = parser.parse_args(arguments)
    if needs_site:
        import_module("annotations.studio.commands.database").prepare()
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
        if name in SERVER_COMMANDS | LIBRARY_COMMANDS:
            return _run(name, arguments[1:]) or 0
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
        if name != "compare":
            raise
        # Python would exit 1, which tells a build that the new system is worse.
        traceback.print_exc()
        return 2
    return 0
