"""Each public header stands alone in C++14, draws no warning and stays light."""

import unittest

from compiling import INCLUDE, TOOLKIT, UMBRELLA, host_compile, needs_nvcc, nvcc

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion"]


class Headers(unittest.TestCase):
    def test_each_compiles_alone(self):
        headers = sorted(INCLUDE.glob("cbank/**/*.hpp"))
        self.assertTrue(headers)
        for header in headers:
            with self.subTest(header.name):
                result = host_compile(f'#include "{header}"\n', *WARNINGS, *TOOLKIT)
                self.assertEqual(result[:2], (True, ""))

    def test_all_compile_without_rtti_and_exceptions(self):
        flags = ["-fno-rtti", "-fno-exceptions", *WARNINGS, *TOOLKIT]
        self.assertEqual(host_compile(UMBRELLA, *flags)[:2], (True, ""))

    @needs_nvcc
    def test_nvcc_takes_them_in_a_cpp_file_without_a_warning(self):
        self.assertEqual(nvcc(UMBRELLA, "-c", "-x", "c++", "-Xcompiler=-Wall")[:2], (True, ""))

    def test_none_includes_a_heavy_standard_header(self):
        _, included, _ = host_compile(UMBRELLA, "-H", *TOOLKIT)
        self.assertIn("/type_traits\n", included)
        for heavy in ("string", "vector", "stdexcept", "map", "memory", "functional"):
            self.assertNotIn(f"/{heavy}\n", included)
