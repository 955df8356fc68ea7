#!/usr/bin/env bash
# Finds, proves and cures the race of the filter library. It builds in the current folder, and needs
# nvcc and cbank on the PATH. Without a GPU, a recorded trace stands in for the run.
set -euo pipefail
ln -sfn "$(dirname "$(realpath "$0")")" filters

say() { printf '\n== %s\n' "$*"; }

# show STATUS COMMAND...: fails unless the command exits with that status.
show() {
  local status=0
  printf '\n$ %s\n' "${*:2}"
  "${@:2}" 2>&1 || status=$?
  [ $status = "$1" ]
}

say "A shared library uploads a filter to a constant and launches. A program calls it on two threads."
show 0 nvcc -g -lineinfo -I. -shared -Xcompiler -fPIC filters/convolve.cu -o libfilters.so
show 0 nvcc -g -I. filters/two_threads.cu -L. -lfilters -Xlinker '-rpath=$ORIGIN' -o two_threads

say "Find: cbank check reads the built library."
show 1 cbank check libfilters.so

if ./two_threads >/dev/null 2>&1; then
  say "Prove: cbank run watches the program."
  show 1 cbank run -- ./two_threads
  say "Cure: cbank isolate runs the same binaries."
  show 0 cbank isolate -- ./two_threads
else
  say "Prove: there is no GPU here, so this is a run that cbank run --record has saved."
  show 1 cbank check filters/two_threads.jsonl
  say "Cure: on a GPU, cbank isolate -- ./two_threads gives the right images from the same binaries."
fi
