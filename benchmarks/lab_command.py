"""Running `lab run` as a user does, from this checkout or from an earlier commit."""

import io
import os
import resource
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "a22d803"


def unpack(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def environment(folder):
    """An installed lab has its bytecode compiled, so these runs keep theirs too."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return kept | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}


def lab_run(script, *options):
    return [sys.executable, "-m", "lab", "run", str(script), *map(str, options)]


def cpu_s(command, root, folder):
    """Of the whole process, from start to exit. `python -m` takes the lab from `root`."""

    def used_s():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used_s()
    env = environment(folder)
    subprocess.run(command, cwd=root, env=env, check=True, stdout=subprocess.DEVNULL)
    return used_s() - before
