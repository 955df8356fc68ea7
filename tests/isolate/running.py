"""Runs programs with and without the layer."""

import os
import subprocess

CBANK = os.environ["CBANK"]
PROGRAMS = os.environ["PROGRAMS"]
SUBJECT = os.environ["SUBJECT"]
ON_GPU = "SIMULATOR" not in os.environ


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False,
                          timeout=1800, **options)


def isolated(*command, options=(), **more):
    return run(CBANK, "isolate", *options, "--", *command, **more)


def output_of(done):
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout
