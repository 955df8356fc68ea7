"""libcbank.so.0 exports exactly these names. A name may be added, and none may ever go."""

import os
import subprocess
import unittest

RELEASED = """
batch_add batch_commit batch_destroy block_release check_index check_same check_slice close_module
copies deep_copy enrol find get handle_of last_failure list measure name release reserve set size
withdraw"""
RELEASED_WITH_CUDA = "address copy_from copy_to lease_acquire lease_release preload"
ADDED = "enrol_in withdraw_all"
ADDED_WITH_CUDA = """
begin_blocking download end_blocking is_enrolled lease_acquire_any note_plain_failure upload
bank_create bank_destroy scope_enter scope_leave close_binary open_binary register_entity
register_module route_attribute route_get_node route_handle route_kernel route_launch route_set_node
route_symbol"""


def output(*command):
    return subprocess.check_output([*command, os.environ["LIBRARY"]], text=True)


class Symbols(unittest.TestCase):
    def test_the_exports(self):
        groups = [RELEASED, ADDED]
        if os.environ["WITH_CUDA"] == "1":
            groups += [RELEASED_WITH_CUDA, ADDED_WITH_CUDA]
        exported = output("nm", "--dynamic", "--defined-only", "--format=just-symbols").split()
        self.assertCountEqual(exported, [f"cbank_{name}" for name in " ".join(groups).split()])

    def test_the_soname(self):
        self.assertIn("Library soname: [libcbank.so.0]", output("readelf", "--dynamic"))
