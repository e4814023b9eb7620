"""Runs code in a new interpreter, to see what an import does when nothing is loaded yet."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]

# The package's own __init__ loads the public API, and with it the whole simulator.
WITHOUT_THE_API = """
import sys, types
sys.modules["lab"] = types.ModuleType("lab")
sys.modules["lab"].__path__ = ["lab"]
"""


def output_of(code):
    command = [sys.executable, "-c", WITHOUT_THE_API + code]
    return subprocess.check_output(command, cwd=ROOT, text=True)
