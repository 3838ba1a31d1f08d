"""Installs the project into empty environments, from a wheel and from git, and runs the main job.

python -m benchmarks.install python3.11 python3.13
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.site.test_wheel import main_job
from tests.support.needs import ROOT
from tests.support.site import Site


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def check(python, source, folder):
    run(python, "-m", "venv", folder / "venv")
    programs = folder / "venv" / "bin"
    run(programs / "pip", "install", source)
    installed = run(programs / "pip", "freeze")
    assert "torch" not in installed
    assert "onnxruntime" not in installed
    main_job(Site(folder, [programs / "evalhub"], PYTHONPATH=""))
    started = time.perf_counter()
    run(programs / "evalhub", "--help")
    return time.perf_counter() - started


def main(*pythons):
    with tempfile.TemporaryDirectory() as built:
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", built, ROOT)
        sources = {"wheel": next(Path(built).glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}
        for python in pythons:
            for name, source in sources.items():
                with tempfile.TemporaryDirectory() as folder:
                    seconds = check(python, source, Path(folder))
                print(
                    f"{python}, {name}: the main job runs; --help takes {seconds:.2f} s", flush=True
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
