"""with_gpu.py COMMAND...: becomes the command if there is a GPU, and else reports a skip to CTest."""

import ctypes
import os
import sys

try:
    has_gpu = ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
except OSError:
    has_gpu = False
if not has_gpu:
    print("skipped: no GPU")
    sys.exit(77)
os.execvp(sys.argv[1], sys.argv[1:])
