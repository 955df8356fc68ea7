"""The C++ in the manual compiles without a warning. A page's blocks are one file, in order."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"<!-- compiled -->\n```cpp\n(.*?)```", re.DOTALL)


class Docs(unittest.TestCase):
    def test_snippets_compile(self):
        pages = {page.name: BLOCK.findall(page.read_text())
                 for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")]}
        self.assertTrue(pages["README.md"] and pages["reference.md"])
        for name, blocks in pages.items():
            if not blocks:
                continue
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                Path(folder, "page.cu").write_text("\n".join(blocks))
                done = subprocess.run(
                    [os.environ["NVCC"], "-std=c++14", "-arch=sm_90", "-Xcompiler=-Wall,-Wextra",
                     f"-I{SOURCE}/include", "-c", "page.cu"],
                    cwd=folder, capture_output=True, text=True, check=False)
                self.assertEqual((done.returncode, done.stderr), (0, ""))
