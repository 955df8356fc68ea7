"""libcbank.so.0 exports exactly these names, with or without CUDA.

A name may be added, and none may ever go.
"""

import os
import subprocess
import unittest

RELEASED = """
address batch_add batch_commit batch_destroy block_release check_index check_same check_slice
close_module copies copy_from copy_to deep_copy enrol find get handle_of last_failure lease_acquire
lease_release list measure name preload release reserve set size withdraw"""
ADDED = """
abort begin_blocking download end_blocking enrol_in is_enrolled lease_acquire_any note_plain_failure
upload withdraw_all
bank_create bank_destroy scope_enter scope_leave close_binary open_binary register_entity
register_module route_attribute route_get_node route_handle route_kernel route_launch route_set_node
route_symbol
attach detach attachment_begin attachment_end constant_copy constant_release
constant_assign constant_declare constant_describe constant_find constant_forget constant_read
constant_write error_cuda_status error_message lease_begin lease_end"""


def output(*command):
    return subprocess.check_output([*command, os.environ["LIBRARY"]], text=True)


class Symbols(unittest.TestCase):
    def test_the_exports(self):
        exported = output("nm", "--dynamic", "--defined-only", "--format=just-symbols").split()
        self.assertCountEqual(exported, [f"cbank_{name}" for name in (RELEASED + ADDED).split()])

    def test_the_soname(self):
        self.assertIn("Library soname: [libcbank.so.0]", output("readelf", "--dynamic"))
