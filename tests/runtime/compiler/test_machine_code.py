"""Reading costs nothing: kernels compile as they do with plain CUDA."""

import os
import re
import subprocess
import tempfile
import unittest

from compiling import UMBRELLA, needs_nvcc, nvcc, run

NOP = bytes.fromhex("1879")
CLANG = os.environ.get("CBANK_CUDA_CLANG", "")

TYPES = """
struct settings { float dt; int steps; };
struct material { float kd, ks; };
"""
PLAIN = TYPES + """
__constant__ settings params;
__constant__ float gravity[3] = {0, 0, -9.8f};
__constant__ float weights[64];
#define VALUE(name) name
"""
BANKED = UMBRELLA + TYPES + """
CBANK_CONSTANT(settings, params);
CBANK_CONSTANT(float[3], gravity, {0, 0, -9.8f});
CBANK_CONSTANT(float[64], weights);
#define VALUE(name) cbank::value(name)
"""
PRIVATE = PLAIN.replace("__constant__", "static __constant__")
LOCAL = BANKED.replace("CBANK_CONSTANT", "CBANK_LOCAL")
SHARING = "CBANK_SHARE(params); CBANK_SHARE(gravity); CBANK_SHARE(weights);"
ALIGNED = UMBRELLA + PLAIN.replace("__constant__ float weights[64]", "__align__(64) WEIGHTS")
KERNEL = """
extern "C" __global__ void kernel(float* out, int i) {
  float sum = VALUE(params).dt * gravity[2] + weights[i];
  for (int k = 0; k < 64; ++k) sum = sum * out[k] + weights[k];
  *out = powf(sum, params.dt) + params.steps;
}
"""


def section(cubin, name):
    with tempfile.NamedTemporaryFile() as file:
        file.write(cubin)
        file.flush()
        dump = subprocess.check_output(["readelf", "-x", name, file.name], text=True,
                                       stderr=subprocess.DEVNULL)
    return bytes.fromhex("".join(re.findall(r"^  0x\w{8} (.{35})", dump, re.MULTILINE)))


@needs_nvcc
class MachineCode(unittest.TestCase):
    def output(self, source, *flags):
        compiled, messages, output = nvcc(source, *flags)
        self.assertEqual((compiled, messages), (True, ""))
        return output

    def test_a_constant_has_the_code_and_bank_of_a_plain_one(self):
        pairs = {
            "CBANK_CONSTANT": (PLAIN, BANKED),
            "CBANK_LOCAL": (PRIVATE, LOCAL),
            "CBANK_SHARE": (PLAIN, UMBRELLA + PLAIN + SHARING),
            "static CBANK_SHARE": (PRIVATE, UMBRELLA + PRIVATE + SHARING),
            "aligned": (ALIGNED.replace("WEIGHTS", "__constant__ float weights[64]"),
                        ALIGNED.replace("WEIGHTS", "CBANK_CONSTANT(float[64], weights)")),
        }
        for macro, heads in pairs.items():
            for flags in (["-cubin"], ["-cubin", "-rdc=true"]):
                plain, banked = (self.output(head + KERNEL, *flags) for head in heads)
                for name in (".text.kernel", ".nv.constant3"):
                    with self.subTest(macro, flags=flags, section=name):
                        self.assertTrue(section(plain, name))
                        self.assertEqual(section(plain, name), section(banked, name))

    def test_a_ref_has_the_instructions_of_a_hand_written_index(self):
        def instructions(link, read):
            source = UMBRELLA + TYPES + f"""
            CBANK_CONSTANT(material[16], materials);
            struct sphere {{ float radius; {link} surface; }};
            CBANK_CONSTANT(sphere[16], spheres);
            extern "C" __global__ void kernel(float* out, int i) {{ *out = {read}; }}"""
            code = section(self.output(source, "-cubin"), ".text.kernel")
            words = [code[at:at + 16] for at in range(0, len(code), 16)]
            return [word for word in words if not word.startswith(NOP)]

        by_ref = instructions("CBANK_REF(materials)", "spheres[i].surface->ks")
        from_one = instructions("unsigned", "materials[size_t{spheres[i].surface} - 1].ks")
        from_zero = instructions("unsigned", "materials[spheres[i].surface].ks")
        self.assertEqual(by_ref, from_one)
        # Counting from 1 changes a base address and costs no instruction.
        self.assertEqual(len(by_ref), len(from_zero))

    def test_a_table_is_read_through_the_read_only_cache_in_wide_words(self):
        ptx = self.output(UMBRELLA + """
            struct entry { float a, b, c, d; };
            CBANK_TABLE(entry, entries);
            CBANK_BUFFER(entry, results);
            __global__ void kernel(int i) { results[0] = entries[i]; }""", "-ptx").decode()
        self.assertIn("ld.global.nc.v4", ptx)
        self.assertIn("st.global", ptx)

    def test_value_draws_no_warning_in_host_code(self):
        self.assertTrue(self.output(BANKED + "float f() { return VALUE(params).dt; }", "-c"))

    @unittest.skipUnless(CLANG, "CBANK_CUDA_CLANG names no clang that knows this toolkit")
    def test_clang_does_not_fold_the_initialiser(self):
        for head in (BANKED, LOCAL, UMBRELLA + PRIVATE + SHARING):
            compiled, messages, ptx = run(
                [CLANG, "-O2", "-S", "--cuda-device-only", "--cuda-gpu-arch=sm_90",
                 "-Wno-unknown-cuda-version"],
                head + "__global__ void kernel(float* out) { *out = gravity[2]; }")
            self.assertTrue(compiled, messages)
            self.assertRegex(ptx.decode(), r"ld\.const\S+\s+%\w+, \[\w*gravity")
