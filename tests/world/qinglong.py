"""Qinglong's `task`, as far as a trigger can tell."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.world.programs import require

_SCRIPTS = Path(__file__).parents[2] / "deploy/qinglong"
# Python runs without site-packages, because the panel has none of ours.
_TASK = """#!/bin/sh
cd {scripts}
case "$1" in
    *.py) exec env {variables} {python} -S "$@" ;;
    *.sh) exec env {variables} sh "$@" ;;
    *) exec "$@" ;;
esac
"""


def run_task(line, folder, variables=None):
    """Give the line to a shell, as the panel does. Its `variables` reach script files only.

    Programs in `folder` come first on the path. The scripts are those of deploy/qinglong.
    """
    require("curl")
    task = folder / "task"
    task.write_text(
        _TASK.format(
            scripts=shlex.quote(str(_SCRIPTS)),
            variables=shlex.join(f"{name}={value}" for name, value in (variables or {}).items()),
            python=shlex.quote(sys.executable),
        )
    )
    task.chmod(0o755)
    environ = {"HOME": str(folder), "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    command = [require("bash"), "-c", line if line.startswith("task ") else f"task {line}"]
    return subprocess.run(command, env=environ, capture_output=True, text=True, timeout=120)
