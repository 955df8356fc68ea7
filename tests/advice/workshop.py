"""Builds, checks and runs small programs as a user would, with an install outside the checkout."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SCRATCH = Path(tempfile.mkdtemp(prefix="cbank-advice-"))
atexit.register(shutil.rmtree, SCRATCH)


@functools.cache
def environment():
    prefix = SCRATCH / "install"
    subprocess.run(["cmake", "--install", os.environ["CBANK_BUILD"], "--prefix", prefix],
                   stdout=subprocess.DEVNULL, check=True)
    packages = next(prefix.glob("lib*/**/pkgconfig"))
    return os.environ | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}", "PKG_CONFIG_PATH": str(packages),
        "LD_LIBRARY_PATH": f"{packages.parent}:{os.environ.get('LD_LIBRARY_PATH', '')}"}


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def shell(command, folder):
    return subprocess.run(["bash", "-ec", command], cwd=folder, env=environment(), text=True,
                          capture_output=True, timeout=300, check=False)


def build(command, folder):
    done = shell(command, folder)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


def check(paths, folder):
    """The report of `cbank check`."""
    report = json.loads(shell(f"cbank check --format json {paths}", folder).stdout)
    assert not report["failures"], report["failures"]
    return report


def watch(command, folder):
    """The report of `cbank run`, and how it ended."""
    done = shell(f"cbank run --report report.json -- {command}", folder)
    return json.loads((folder / "report.json").read_text()), done


def above_notes(report):
    return [found for found in report["findings"] if found["severity"] != "note"]


def require_right(command, folder, output):
    """Under `cbank run` too, which must find nothing."""
    done = shell(command, folder)
    assert (done.returncode, done.stdout.strip()) == (0, output), done
    _, done = watch(command, folder)
    assert (done.returncode, done.stdout.strip()) == (0, output), done


def for_each(test, named, step):
    """Runs `step` on all values at once, each as a subtest of its name."""
    environment()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, outcome in {name: pool.submit(step, value) for name, value in named.items()}.items():
            with test.subTest(name):
                outcome.result()
