#!/usr/bin/env bash
# overlaps.sh CBANK PROGRAM CHECKER: runs random programs on the GPU, and holds the model against them.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
# A kernel that is loaded at its first launch would wait for all the others.
CUDA_MODULE_LOADING=EAGER "$1" run --record "$scratch/trace" -- "$2" 1000 >"$scratch/times"
"$3" "$scratch/trace" "$scratch/times"
