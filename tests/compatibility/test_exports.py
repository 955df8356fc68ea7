"""libcbank.so exports only cbank's names, and a binary of another minor release can use none that
takes a private struct."""

import os
import re
import subprocess
import unittest
from pathlib import Path

RELEASE = os.environ["RELEASE"]
C_HEADER = Path(__file__).resolve().parents[2] / "include/cbank/cbank.h"


def output(*command):
    return subprocess.check_output([*command, os.environ["LIBRARY"]], text=True)


class Exports(unittest.TestCase):
    def test_each_is_in_the_c_header_or_has_the_release_in_its_name(self):
        exported = set(output("nm", "--dynamic", "--defined-only", "--format=just-symbols").split())
        suffix = "_v" + RELEASE.replace(".", "_")
        private = {name for name in exported if name.startswith("cbank_") and name.endswith(suffix)}
        self.assertIn("cbank_set" + suffix, private)
        self.assertEqual(exported - private,
                         set(re.findall(r"^\w.* (cbank_\w+)\(", C_HEADER.read_text(), re.MULTILINE)))

    def test_the_soname_has_the_minor_release(self):
        self.assertIn(f"Library soname: [libcbank.so.{RELEASE}]", output("readelf", "--dynamic"))
