"""Runs a command in a process of its own, forked from one that has done the imports."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from service.cli.main import main

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.world.warm"])


def run_command(*arguments):
    arguments = list(map(str, arguments))
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        surroundings = (dict(os.environ), Path.cwd(), outputs)
        process = FORKS.Process(target=_main, args=(arguments, *surroundings), daemon=True)
        process.start()
        process.join(120)
        process.kill()  # which spares one that has ended
        texts = (output.read_text("utf-8") for output in outputs)
        return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _main(arguments, environ, folder, outputs):
    os.environ.clear()
    os.environ.update(environ)
    os.chdir(folder)
    for stream, output in zip((sys.stdout, sys.stderr), outputs, strict=True):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), stream.fileno())
    main(arguments, "hotbrief")
