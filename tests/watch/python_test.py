"""The watcher reads the same frames as Python does, without the interpreter's lock."""

import ctypes
import os
import sys
import traceback
import unittest
from concurrent.futures import ThreadPoolExecutor

# ctypes releases the lock around the call, as CuPy and PyTorch do.
PROBE = ctypes.CDLL(os.environ["CBANK_PYTHON_PROBE"]).python_stack
PROBE.restype = ctypes.c_char_p


def both():
    seen, known = PROBE().decode().splitlines(), traceback.extract_stack()
    return ([line for line in seen if not line.startswith("<shim>")],
            [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in reversed(known)])


@unittest.skipUnless(sys.version_info < (3, 15), "cbank does not know this Python's frames")
class Stack(unittest.TestCase):
    def test_through_generators_and_c_code(self):
        for _ in range(200):  # Enough for the interpreter to specialise its instructions.
            self.assertEqual(*next(map(lambda pair: pair, (both() for _ in "x"))))  # noqa: C417

    def test_on_another_thread(self):
        with ThreadPoolExecutor() as pool:
            self.assertEqual(*pool.submit(both).result())

    def test_names_beyond_ascii(self):
        scope = {"both": both}
        exec(compile("def größe():\n  return both()", "模型/🙂.py", "exec"), scope)  # noqa: S102
        seen, known = scope["größe"]()
        self.assertEqual(seen[1], "模型/🙂.py:2 größe")
        self.assertEqual(seen, known)


if __name__ == "__main__":
    unittest.main()
