"""A binary that links cbank::static exports nothing that leads to its runtime."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from compiling import CXX, TOOLKIT, UMBRELLA, run

TOUR = UMBRELLA + """
#include <cbank/bank.hpp>
#include <string>
#include <vector>
struct node { node* next; };
CBANK_POINTERS(node, next);
CBANK_CONSTANT(int, scalar);
CBANK_CONSTANT(int[2], pair);
CBANK_CONSTANT(node, head);
CBANK_TABLE(int, rows);

__attribute__((used)) static void tour(std::vector<int>& ints, std::vector<node>& nodes) {
  const auto to = cbank::host;
  cbank::set(scalar, 1, to);
  cbank::set(scalar, 1L, to);
  cbank::batch named(to);
  named.set(scalar, 1).set(scalar, 1L).set(rows, ints).set(pair, {1, 2}).discard();
  cbank::set(rows, ints, to);
  cbank::set(rows, {1, 2}, to);
  cbank::set(rows, {ints.data(), 1}, to);
  cbank::batch(to).set(scalar, 1).set(scalar, 1L).set(rows, ints).set(pair, {1, 2})
      .set(cbank::slice(pair, 0, 1), {ints.data(), 1}).commit();
  cbank::get(scalar, to);
  cbank::get(rows, ints, to);
  cbank::reserve(rows, 1, to);
  cbank::release(rows, to);
  auto root = cbank::deep_copy(nodes[0], to);
  auto all = cbank::deep_copy(nodes, to);
  root = cbank::deep_copy(nodes[0], to);
  all = cbank::deep_copy(nodes, to);
  CBANK_REF(pair) first = cbank::ref_to(pair, 0);
  cbank::handle_of(scalar).name();
  cbank::find("scalar").size();
  cbank::find(std::string("scalar")).copies();
  cbank::list();
  cbank::last_error();
#if CBANK_HAS_CUDA
  const void* symbol = &scalar;
  cbank::preload();
  cbank::address(scalar);
  cbank::copy_to_sync(symbol, &ints, 1);
  cbank::copy_from(&ints, scalar, 1);
  cbank::lease(nullptr, scalar, symbol).release();
  cbank::attachment link = cbank::attach(scalar, static_cast<CUlib_st*>(nullptr));
  link = cbank::attach(rows, static_cast<CUmod_st*>(nullptr));
  link.release();
  cbank::bank own(scalar, symbol, cbank::matching("*"));
  own = cbank::bank();
  cbank::bank::scope in(own);
#endif
}
"""


def output(*command):
    return subprocess.check_output(list(map(str, command)), text=True)


def defined_symbols(path):
    """The visibility of each global function."""
    rows = [line.split() for line in output("readelf", "-sW", path).splitlines()]
    return {row[7]: row[5] for row in rows
            if len(row) == 8 and row[4] in ("GLOBAL", "WEAK", "UNIQUE") and row[6] != "UND"}


class Hiding(unittest.TestCase):
    def test_the_archive_has_only_the_hidden_c_interface(self):
        symbols = defined_symbols(os.environ["STATIC_LIBRARY"])
        self.assertIn("cbank_constant_find", symbols)
        self.assertEqual({name: seen for name, seen in symbols.items()
                          if seen != "HIDDEN" or not name.startswith("cbank_")}, {})

    def test_no_function_of_the_headers_that_reaches_it_can_be_exported(self):
        flags = TOOLKIT or ["-DCBANK_HOST_ONLY"]
        compiled, messages, code = run([CXX, "-c", "-fPIC", "-w", *flags, "-x", "c++"], TOUR)
        self.assertTrue(compiled, messages)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "tour.o")
            path.write_bytes(code)
            symbols = defined_symbols(path)
            sections = output("readelf", "-rW", path).split("Relocation section '.rela.text.")[1:]
        hidden = {name for name, seen in symbols.items() if seen == "HIDDEN" and "cbank" in name}
        callers = {text.split("'")[0] for text in (section.split("\n\n")[0] for section in sections)
                   if any(name in hidden or name.startswith("cbank_")
                          for name in re.findall(r" (\w+) [-+] \w+$", text, re.MULTILINE))}
        self.assertGreater(len(callers), 25)
        self.assertEqual({name for name in callers if symbols.get(name) == "DEFAULT"}, set())
