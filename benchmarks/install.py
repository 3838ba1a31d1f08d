"""Installs the project into empty environments, without constraints.txt, and runs the main job.

python -m benchmarks.install python3.11 python3.13

Each Python gets the newest versions that pyproject.toml allows, from a wheel and from git. The
first also gets the lowest. The wheel's extras must then score as they do in this environment.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from benchmarks.validation.metric_models import SMALL_ENCODER
from evalhub.metrics import metric_names
from evalhub.metrics.registry import metric_class
from tests.site.test_wheel import main_job
from tests.support.needs import ROOT
from tests.support.site import Site

# Not `models`: torch alone is several gigabytes.
EXTRAS = ("container", "embeddings", "parquet")
LEARNED = ("lsa", "ruber", "adem", "discriminator", "blend")
TEXTS = {
    "output.txt": "The cats were sitting on a large mat.\nHe bought a new automobile yesterday.\n",
    "reference.txt": "A cat sat on the big mat.\nYesterday he purchased a car.\n",
}


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    if finished.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{finished.stderr[-4000:]}")
    return finished.stdout


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for extra in EXTRAS for line in project["optional-dependencies"][extra]]
    pins = []
    for wanted in map(Requirement, [*project["dependencies"], *extras]):
        bounds = [one.version for one in wanted.specifier if one.operator == ">="]
        assert bounds, f"pyproject.toml gives {wanted.name} no lowest version"
        pins.append(f"{wanted.name}=={bounds[0]}")
    return pins


def install(programs, folder, *requirements):
    # Fail rather than compile a library, or download torch because something has come to need it.
    (folder / "never.txt").write_text("torch<0\n")
    flags = ["--only-binary=:all:", "--constraint", folder / "never.txt"]
    run(programs / "pip", "install", *flags, *requirements)


def scores(site):
    for name, text in TEXTS.items():
        (site.folder / name).write_text(text)
    names = [
        f"{name}:model={SMALL_ENCODER}" if metric_class(name).extra else name
        for name in metric_names()
        if metric_class(name).extra != "models" and not name.startswith(LEARNED)
    ]
    given = ["--reference", "--source", "--knowledge"]
    flags = [part for flag in given for part in (flag, "reference.txt")]
    printed = site.output("score", "output.txt", *flags, "--metric", ",".join(names), "--json")
    found = json.loads(printed)["systems"]["output"]
    # Some metrics need more than these two lines, such as parses or several references.
    return {name: one["score"] for name, one in found.items() if one["score"] is not None}


def check(python, source, folder, pins=(), expected_scores=None):
    """Returns the seconds that `evalhub --help` takes."""
    run(python, "-m", "venv", folder / "venv")
    programs = folder / "venv" / "bin"
    constraints = folder / "lowest.txt"
    constraints.write_text("\n".join(pins))
    install(programs, folder, source, "--constraint", constraints)
    assert "onnxruntime" not in run(programs / "pip", "freeze")
    site = Site(folder, [programs / "evalhub"], PYTHONPATH="")
    main_job(site)
    assert "Traceback" not in site.log, site.log
    if expected_scores:
        install(programs, folder, f"{source}[{','.join(EXTRAS)}]", "--constraint", constraints)
        run(
            programs / "gunicorn",
            "--check-config",
            "evalhub.wsgi",
            env=site.environment,
            cwd=folder,
        )
        run(programs / "python", "-c", "import pyarrow.parquet")
        found = scores(site)
        for name, expected in expected_scores.items():
            assert math.isclose(found[name], expected, abs_tol=1e-4), (name, found[name])
    started = time.perf_counter()
    run(programs / "evalhub", "--help")
    return time.perf_counter() - started


def main(*pythons):
    with tempfile.TemporaryDirectory() as built:
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", built, ROOT)
        wheel, expected = next(Path(built).glob("*.whl")), scores(Site(Path(built)))
        trials = [(pythons[0], "lowest, wheel", wheel, lowest_versions(), expected)]
        for python in pythons:
            trials.append((python, "newest, wheel", wheel, (), expected))
            trials.append((python, "newest, git", f"git+{ROOT.as_uri()}", (), None))
        for python, name, source, pins, expected_scores in trials:
            with tempfile.TemporaryDirectory() as folder:
                seconds = check(python, source, Path(folder), pins, expected_scores)
            print(f"{python}, {name}: it runs; --help takes {seconds:.2f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
