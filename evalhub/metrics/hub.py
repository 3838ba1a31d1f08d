"""Finding a pretrained model's files, in a folder or on the Hugging Face Hub."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalhub.core.i18n import _
from evalhub.errors import InputError


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs what is missing."""
    try:
        yield
    except ImportError as error:
        message = _(
            "It needs the `%(extra)s` extra (%(module)s is not installed). In EvalHub's folder, "
            "run: pip install '.[%(extra)s]'"
        )
        raise InputError(message % {"extra": extra, "module": error.name}) from error


def model_file(model: str, *names: str) -> Path:
    """The first of the named files that a model has. It is downloaded once, then cached."""
    from huggingface_hub import hf_hub_download

    folder = Path(model).expanduser()
    for name in names:
        if folder.is_dir():
            if (folder / name).is_file():
                return folder / name
            continue
        # Each version of the hub's client has another HTTP library, with errors of its own.
        with suppress(Exception):
            return Path(hf_hub_download(model, name))
    raise model_missing(model, " / ".join(names))


def model_missing(model: str, files: str) -> InputError:
    return InputError(
        _(
            "The model “%(model)s” could not be loaded (%(files)s). Check its name and the "
            "connection to the hub, or download it and name its folder: `METRIC:model=FOLDER`."
        )
        % {"model": model, "files": files}
    )
