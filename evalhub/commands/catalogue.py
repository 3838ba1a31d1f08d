"""Every command, with what must be known of it before its module is imported."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

_LIBRARY, _SERVER = "evalhub.commands", "annotations.commands"


@dataclass(frozen=True)
class Command:
    module: str
    """Has `add_arguments(parser)` and `run(args)`, which may return an exit code."""
    summary: str
    remote_module: str = ""
    """Runs in its place where `--url` names a server."""
    crash_code: int | None = None
    """The exit code after a crash, where Python's own 1 would pass for a result."""
    one_thread: bool = False
    """Whether its matrices are so small that OpenBLAS's other threads would only spin."""

    def module_for(self, arguments: Sequence[str]) -> str:
        if not self.remote_module:
            return self.module
        parser = argparse.ArgumentParser(add_help=False)
        parser.add_argument("--url", nargs="?", const="")
        is_remote = parser.parse_known_args(arguments)[0].url is not None
        return self.remote_module if is_remote else self.module


def needs_site(module: str) -> bool:
    return not module.startswith(_LIBRARY)


COMMANDS = {
    "demo": Command(f"{_SERVER}.demo", "start the server with example campaigns"),
    "serve": Command(f"{_SERVER}.serve", "start the web server and its worker"),
    "create": Command(f"{_SERVER}.create", "import and open a campaign"),
    "update": Command(f"{_SERVER}.update", "make a running campaign match its file"),
    "report": Command(f"{_SERVER}.report", "print a campaign's report", one_thread=True),
    "compare": Command(
        f"{_SERVER}.compare",
        "test whether a new system is no worse than a baseline",
        remote_module=f"{_LIBRARY}.compare",
        crash_code=2,
    ),
    "export": Command(f"{_SERVER}.export", "write a campaign's judgments or gold"),
    "release": Command(
        "annotations.handover.command", "write everything for a paper, without names"
    ),
    "backup": Command(f"{_SERVER}.backup", "write everything to one archive"),
    "restore": Command(f"{_SERVER}.restore", "read an archive back"),
    "account": Command(
        f"{_SERVER}.account", "add a researcher, or print a sign-in link or an API token"
    ),
    "key": Command(f"{_SERVER}.key", "say where a model's API key may go, and who may use it"),
    "worker": Command(f"{_SERVER}.worker", "run background jobs beside a separate web server"),
    "protocols": Command(
        f"{_LIBRARY}.protocols", "list the protocols, each with an example campaign"
    ),
    "analyze": Command(f"{_LIBRARY}.analyze", "report on a file of judgments", one_thread=True),
    "score": Command(f"{_LIBRARY}.score", "score system outputs with automatic metrics"),
    "plan": Command(f"{_LIBRARY}.plan", "work out how large a study must be"),
    "simulate": Command(f"{_LIBRARY}.simulate", "replay a design on past judgments"),
    "converse": Command(f"{_LIBRARY}.converse", "let a simulated user try each goal on each bot"),
}
