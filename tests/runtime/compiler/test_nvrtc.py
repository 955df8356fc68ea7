"""The umbrella header compiles under NVRTC, with no other header on the path."""

import ctypes
import os
import unittest

from compiling import INCLUDE, UMBRELLA

NVRTC = os.environ.get("NVRTC", "")

TOUR = UMBRELLA + """
struct node { const node* next; CBANK_FRIEND(node); };
CBANK_POINTERS(node, next);
enum class side { left, right };
__device__ inline float matte(float x) { return x; }
__device__ inline float glossy(float x) { return x * x; }

namespace sim {
struct settings { float dt = 0.5f; CBANK_REF(rates) rate{}; };
CBANK_CONSTANT(settings, params);
__align__(16) CBANK_CONSTANT(int[3], steps, {1, 2, 3});
CBANK_TABLE(double, rates);
CBANK_BUFFER(int, counts);
CBANK_DECLARE(node, head);
CBANK_FUNCTIONS(float(float), shaders, matte, glossy);
__constant__ int key[2];
CBANK_SHARE(key);
}
CBANK_LOCAL(short, taps);

extern "C" __global__ void tour(double* out, int i) {
  __shared__ cbank::staged<double, 8, 2> box;
  box.load(sim::rates);
  const CBANK_REF(sim::steps) step = cbank::ref_to(sim::steps, i);
  *out = cbank::value(sim::params).dt + *sim::params.rate + box[i] + *step + sim::key[i] + taps +
         sim::shaders[i](2) + (sim::head.next != nullptr);
  atomicAdd(&sim::counts[cbank::ref_to(sim::counts, side::right).index], 1);
}
"""


def nvrtc(source, *flags):
    """Whether it compiled, the compiler's messages, and the PTX."""
    library, program = ctypes.CDLL(NVRTC), ctypes.c_void_p()
    library.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"snippet.cu", 0, None, None)
    options = [flag.encode() for flag in (f"-I{INCLUDE}", "-arch=compute_75", *flags)]
    status = library.nvrtcCompileProgram(
        program, len(options), (ctypes.c_char_p * len(options))(*options))

    def fetch(what):
        size = ctypes.c_size_t()
        getattr(library, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(library, f"nvrtcGet{what}")(program, text)
        return text.value.decode()

    result = status == 0, fetch("ProgramLog"), fetch("PTX")
    library.nvrtcDestroyProgram(ctypes.byref(program))
    return result


@unittest.skipUnless(NVRTC, "no NVRTC")
class Nvrtc(unittest.TestCase):
    def test_every_declaration_compiles_without_a_warning_and_keeps_its_name(self):
        for flags in (["-std=c++14"], ["-std=c++17"], ["-std=c++20"], ["-default-device"],
                      ["-rdc=true"], ["-G"]):
            with self.subTest(flags):
                compiled, messages, ptx = nvrtc(TOUR, *flags)
                self.assertEqual((compiled, messages), (True, ""))
                self.assertIn(".const .align 16 .b8 _ZN3sim5stepsE[12] = {1, 0, 0, 0, 2", ptx)
                self.assertIn(".b8 _ZN3sim17rates_cbank_entryE[8];", ptx)
                for symbol in ("_ZN3sim6paramsE", "_ZN3sim5ratesE", "_ZN3sim4headE", "taps"):
                    self.assertRegex(ptx, rf"\.const .* {symbol}\b")

    def test_a_kernel_is_the_same_as_with_a_plain_constant(self):
        kernel = "__global__ void read(float* out, int i) { *out = gain[i]; }"
        plain, ours = (nvrtc(declaration + kernel)[2].partition(".entry")[2] for declaration in
                       ("__constant__ float gain[4];", UMBRELLA + "CBANK_CONSTANT(float[4], gain);"))
        self.assertIn("ld.const", plain)
        self.assertEqual(ours, plain)

    def test_mistakes_are_named(self):
        for source, cause in {
            "CBANK_CONSTANT(const int, x, 1);": "must not be const",
            "CBANK_CONSTANT(const int[2], x, {1, 2});": "must not be const",
            "struct s { __device__ virtual void f(); }; CBANK_TABLE(s, x);": "no virtual",
            "CBANK_TABLE(int[2], x);": "must not be arrays",
            "CBANK_DECLARE(int, x); CBANK_DEFINE(int, x, 1);": "not CBANK_DEFINE",
            "CBANK_TABLE(int, x); __global__ void k() { cbank::ref_to(x, 1.5); }": "is an integer",
            "#include <cbank/set.hpp>": "this header is for host code",
        }.items():
            with self.subTest(source):
                compiled, messages, _ = nvrtc(UMBRELLA + source)
                self.assertFalse(compiled)
                self.assertIn(cause, messages)
