"""EvalHub: human evaluation of generated text."""

from typing import TYPE_CHECKING, Any

from evalhub.core.version import __version__

if TYPE_CHECKING:
    from evalhub.client import Client
    from evalhub.report.analysis import analyze

__all__ = ["Client", "__version__", "analyze"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `evalhub --help` does not wait for scipy.
    if name == "analyze":
        from evalhub.report.analysis import analyze

        return analyze
    if name == "Client":
        from evalhub.client import Client

        return Client
    raise AttributeError(f"module 'evalhub' has no attribute {name!r}")
