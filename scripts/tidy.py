"""Runs clang-tidy on the given files, with the flags of a configured build.

clang-tidy cannot read nvcc's command line, so each one is cut down to what clang needs.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def parsing_flags(command: str) -> list[str]:
    flags: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-I", "-D", "-std=", "-isystem")):
            flags.append(word.replace("-isystem=", "-isystem"))
        elif word in ("-rdc=true", "-dc"):
            flags.append("-fgpu-rdc")
    return flags


def compilations(build: Path) -> dict[Path, tuple[Path, str]]:
    """For each source, the file that the compiler is given, and the command."""
    found: dict[Path, tuple[Path, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiled = Path(entry["file"])
        found[compiled] = compiled, entry["command"]
        if compiled.parent.name == "Unity":  # CMake's list of the sources that it compiles as one.
            for source in re.findall(r'^#include "(.*)"$', compiled.read_text(), re.MULTILINE):
                found[Path(source).resolve()] = found[compiled]
    return found


def settings_for(source: Path) -> Path:
    """The nearest .clang-tidy, which clang-tidy would not find from a unity file."""
    return next(found for folder in source.parents if (found := folder / ".clang-tidy").exists())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch", required=True, help="PyTorch's headers, for its example")
    parser.add_argument("--each-file", action="store_true",
                        help="read the files of a unity build one by one")
    parser.add_argument("clang_tidy")
    parser.add_argument("build", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    compiled = compilations(arguments.build)
    toolkit = Path(shutil.which("nvcc") or "").resolve().parent.parent
    # For files that only a test or another configuration compiles.
    usual = (f"-std=c++20 -I{ROOT}/include -I{ROOT}/src -I{ROOT}/tests/runtime "
             f"-I{ROOT}/examples -isystem {toolkit}/include -isystem {arguments.torch} "
             "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE")
    commands: dict[Path, str] = {}
    settings: dict[Path, Path] = {}
    for source in map(Path.resolve, arguments.files):
        unit, command = compiled.get(source, (source, usual))
        read = source if arguments.each_file else unit
        commands[read], settings[read] = command, settings_for(source)

    def passes(path: Path) -> bool:
        # A conda-forge clang would otherwise look only in its own system headers.
        flags = ["--sysroot=/", "--gcc-toolchain=/usr", "-Wno-deprecated-declarations"]
        flags += parsing_flags(commands[path])
        if path.suffix == ".cu":
            flags += ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}",
                      "-Wno-unknown-cuda-version", "-isystem", f"{toolkit}/include/cccl"]
        joined = []
        if path.parent.name == "Unity":
            joined = [f"--config-file={settings[path]}", "--checks=-bugprone-suspicious-include"]
        done = subprocess.run([arguments.clang_tidy, "--quiet", *joined, path, "--", *flags],
                              capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        longest_first = sorted(commands, key=lambda path: path.parent.name != "Unity")
        failed = list(pool.map(passes, longest_first)).count(False)
    print(f"clang-tidy: findings in {failed} of {len(commands)} files")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
