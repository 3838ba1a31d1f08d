"""The files that a campaign names, where a folder or a glob may stand for those of outputs."""

import glob
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

from evalhub.core.i18n import _
from evalhub.errors import InputError
from evalhub.formats.campaign_file import Data
from evalhub.formats.items.known_files import reader_of
from evalhub.formats.items.logs.harness import holds_likelihoods
from evalhub.formats.items.mapped_table import DataFile
from evalhub.formats.items.reader import Candidate
from evalhub.formats.text import locate

_NO_OUTPUTS = re.compile(r"(?i)(readme|licen[cs]e).*|.*\.(ya?ml|md|zip|py|sh|log)")


def data_files(data: Data, folder: Path, confined: bool) -> list[DataFile]:
    def file(role: str, name: str, system: str = "") -> DataFile:
        path = locate(name, folder, confined)
        return DataFile(name, path, role, system, data.own_mapping(name, system))

    roles = [
        ("source", data.source),
        *(("reference", name) for name in data.references),
        ("context", data.context),
        ("document", data.documents),
        *((f"tag:{tag}", name) for tag, name in data.tags.items()),
    ]
    shared = [file(role, name) for role, name in roles if name]
    items = [file("", data.items)] if data.items else []
    found = partial(
        _files_in, folder=folder, confined=confined, taken=[one.path for one in shared + items]
    )
    outputs = [file("output", data.table)] if data.table else []
    for system, pattern in data.systems.items():
        outputs += [file("output", name, system) for name in found(pattern)]
    names = list(dict.fromkeys(chain.from_iterable(map(found, data.system_files))))
    for name, system in zip(names, _names_from_paths(names), strict=True):
        own = file("output", name, system)
        outputs.append(replace(own, may_name_systems=True, is_named_by_path=True))
    if unknown := data.system_files and data.mappings.keys() - {
        name for one in shared + outputs + items for name in (one.name, one.system)
    }:
        message = _("%(name)s has a mapping, but is no system or file.")
        raise InputError(message % {"name": min(unknown)})
    return shared + outputs + items


def is_pattern(name: str, folder: Path, confined: bool) -> bool:
    path = locate(name, folder, confined)
    return path.is_dir() or (not path.exists() and any(sign in name for sign in "*?["))


def _files_in(pattern: str, folder: Path, confined: bool, taken: Collection[Path]) -> list[str]:
    """Names from `folder` on. Beside logs, a tool keeps indexes and totals, which are left out."""
    if not is_pattern(pattern, folder, confined):
        return [pattern]
    pattern = pattern.strip().replace("\\", "/")
    # `**` may stand for no folder at all, and so lead further up.
    locate(pattern.replace("**", "."), folder, confined)
    tops = [pattern] if (folder / pattern).is_dir() else _matches(pattern, folder)
    inner = (name for top in tops for name in _matches(f"{glob.escape(top)}/**", folder))
    paths = {name: locate(name, folder, confined) for name in sorted({*tops, *inner})}
    readers, others = {}, {path.resolve() for path in taken}
    for name, path in paths.items():
        if path.is_file() and path.resolve() not in others and not _NO_OUTPUTS.fullmatch(path.name):
            file = Candidate(path)
            reader = reader_of(file)
            readers[name] = reader and (reader.holds_outputs and not holds_likelihoods(file))
    has_logs = any(holds is not None for holds in readers.values())
    if found := [name for name, holds in readers.items() if holds or not has_logs]:
        return found
    raise InputError(_("No file of outputs is there. Check the name and its folder."), file=pattern)


def _matches(pattern: str, folder: Path) -> list[str]:
    # `Path.glob` takes no absolute pattern, and finds hidden files.
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    return [Path(name).as_posix() for name in names]


def _names_from_paths(names: Sequence[str]) -> list[str]:
    """What tells the files apart: `oak` and `elm` for `runs/oak/out.txt` and `runs/elm/out.txt`."""
    paths = [PurePosixPath(name.replace("\\", "/").removesuffix(".gz")) for name in names]
    for parts in ([(*path.parent.parts, path.stem) for path in paths], [p.parts for p in paths]):
        stems = [one[-1] for one in parts]
        if len(set(stems)) == len(stems):
            return stems
        shared = set.intersection(*map(set, parts))
        own = ["/".join(step for step in one if step not in shared) for one in parts]
        if all(own) and len(set(own)) == len(own):
            return own
    return list(names)
