"""What cbank finds in device code, from PTX and from machine code alone, and at which line."""

import functools
import unittest

from support import (
    PROGRAMS,
    expected,
    findings,
    main,
    nvcc,
    report,
    run,
    tool,
    write,
)

RULES = {"divergent-index", "out-of-bounds", "misaligned-read", "kernel-write"}
GENERATIONS = ("sm_75", "sm_80", "sm_89", "sm_90", "sm_100", "sm_120")


@functools.cache
def known(*targets):
    codes = run(tool("NVCC"), "--list-gpu-code").split()
    return [target for target in targets if target in codes]


def ptx_of(source, *flags):
    return nvcc("main.ptx", "-ptx", "-arch=sm_75", *flags, source)


def cubin_of(text, target, *flags):
    return nvcc("main.cubin", "-cubin", f"-arch={target}", *flags, text)


def program(name):
    return PROGRAMS / name / "main.cu"


def faults(path):
    return {finding for finding in findings(path) if finding[1] in RULES}


def images(path):
    return [image for module in report("ls", path)["modules"] for image in module["images"]]


def readers(path):
    (image,) = images(path)
    return {
        constant["name"]: [name.split("(")[0] for name in constant["readers"] + constant["possible_readers"]]
        for constant in image["constants"]
    }


class Indices(unittest.TestCase):
    def test_ptx(self):
        self.assertEqual(faults(ptx_of(program("indices"))), expected("indices"))

    def test_machine_code_alone(self):
        for target in known(*GENERATIONS):
            for flags in ((), ("-rdc=true",)):
                with self.subTest(target=target, flags=flags):
                    cubin = cubin_of(ptx_of(program("indices")), target, *flags)
                    self.assertEqual(faults(cubin), expected("indices"))

    def test_through_calls(self):
        for flags in (("-rdc=true",), ("-G",)):
            text = ptx_of(program("calls"), *flags)
            cubins = [cubin_of(text, arch, *flags) for arch in known("sm_75", "sm_90", "sm_120")]
            for path in (text, *cubins):
                with self.subTest(flags=flags, path=path):
                    self.assertEqual(faults(path), expected("calls"))

    def test_through_calls_after_a_device_link(self):
        text = ptx_of(program("calls"), "-rdc=true")
        for target in known("sm_75", "sm_90", "sm_120"):
            with self.subTest(target):
                unit = cubin_of(text, target, "-rdc=true")
                linked = nvcc("linked.cubin", "-dlink", "-cubin", f"-arch={target}", unit)
                self.assertEqual(faults(linked), expected("calls"))


class Accesses(unittest.TestCase):
    def test_with_ptx(self):
        built = nvcc("main.o", "-c", "-arch=sm_90", program("accesses"))
        self.assertEqual(faults(built), expected("accesses"))

    def test_ptx_alone_cannot_know_the_layout(self):
        wanted = {
            ("warning" if rule == "misaligned-read" else level, rule, name)
            for level, rule, name in expected("accesses")
        }
        self.assertEqual(faults(ptx_of(program("accesses"))), wanted)

    def test_machine_code_alone(self):
        # A read of padding need not be meant for the constant before it, and the store that nvcc
        # recognises leaves only a trap.
        wanted = {
            ("warning" if rule == "out-of-bounds" else level, rule, name)
            for level, rule, name in expected("accesses")
            if name != "clamped"
        }
        for target in known(*GENERATIONS):
            with self.subTest(target):
                self.assertEqual(faults(cubin_of(ptx_of(program("accesses")), target)), wanted)

    def test_a_relocation_names_the_constant_that_is_overrun(self):
        text = ptx_of(program("accesses"), "-rdc=true")
        for target in known("sm_75", "sm_90", "sm_120"):
            with self.subTest(target):
                self.assertEqual(
                    {fault for fault in faults(cubin_of(text, target, "-rdc=true")) if "out" in fault[1]},
                    {fault for fault in expected("accesses") if "out" in fault[1]},
                )


class Readers(unittest.TestCase):
    def assert_readers(self, source, wanted):
        text = ptx_of(write("main.cu", source))
        for path in (text, *(cubin_of(text, target) for target in known(*GENERATIONS))):
            with self.subTest(path):
                self.assertEqual(readers(path), wanted)

    def test_a_backwards_loop_stays_in_its_array(self):
        self.assert_readers(
            """__constant__ float before[256], taps[64], ramp[64], after[64];
            __global__ void fir(float* x, int n) {
              float sum = 0;
              for (int j = n; j > 0; --j) sum += taps[j - 1] * x[j];
              x[threadIdx.x] = sum;
            }
            __global__ void from_the_end(float* x, int n) {
              float sum = 0;
              for (int j = 0; j < n; ++j) sum += ramp[63 - j] * x[j];
              x[threadIdx.x] = sum;
            }""",
            {"before": [], "taps": ["fir"], "ramp": ["from_the_end"], "after": []},
        )

    def test_a_choice_of_tables_reads_each(self):
        self.assert_readers(
            """__constant__ float idle[16], a[16], b[16], c[16];
            __global__ void two(float* x, int i, int k) { *x = k ? a[i] : b[i]; }
            __global__ void three(float* x, int i, int k) { *x = (k < 0 ? a : k > 9 ? b : c)[i]; }""",
            {"idle": [], "a": ["three", "two"], "b": ["three", "two"], "c": ["three"]},
        )

    def test_a_lone_cubin_keeps_its_suffix(self):
        text = ptx_of(write("main.cu", "__constant__ int c;"))
        for target in ("sm_90", "sm_90a"):
            self.assertEqual([image["arch"] for image in images(cubin_of(text, target))], [target])

    def test_a_device_link_may_leave_constants_past_its_bank_section(self):
        header = "static __constant__ int fares[8];"
        sources = (header, header + "__global__ void k(int* x) { *x = fares[*x]; }")
        units = [cubin_of(write(f"unit{i}.cu", text), "sm_90", "-rdc=true") for i, text in enumerate(sources)]
        for order in (units, units[::-1]):
            (image,) = images(nvcc("linked.cubin", "-dlink", "-cubin", "-arch=sm_90", *order))
            self.assertEqual(image["bank_bytes"], 64)
            self.assertEqual(
                sorted(constant["readers"] for constant in image["constants"]), [[], ["k(int*)"]]
            )


class Lines(unittest.TestCase):
    SOURCE = """#include <cuda/std/utility>
    using cuda::std::exchange;
    __constant__ int first[32] = {1}, second[32] = {1}, wrapped[32] = {1}, more[32] = {2};
    __device__ inline int helper(int i) {
      return second[i];
    }
    __global__ void a(int* x) {
      x[threadIdx.x] = first[threadIdx.x];
    }
    __global__ void b(int* x) {
      x[threadIdx.x] = helper(threadIdx.x);
    }
    __global__ void c(int* x) {
      x[0] = x[1] / x[2];
      x[threadIdx.x] = exchange(x[3], wrapped[threadIdx.x]);
    }
    __global__ void d(int* x) {
      x[4] = helper(x[5]);
      x[threadIdx.x] = exchange(x[3], more[threadIdx.x]);
    }"""

    def test_the_users_line_of_each_read(self):
        source = write("lines.cu", self.SOURCE)
        wanted = {"first": 8, "second": 5, "wrapped": 15, "more": 19}
        for flag in ("-lineinfo", "-G"):
            text = ptx_of(source, flag)
            paths = [text]
            for target in known("sm_75", "sm_120"):
                unit = cubin_of(text, target, flag, "-rdc=true")
                linked = nvcc("linked.cubin", "-dlink", "-cubin", f"-arch={target}", unit)
                paths += [cubin_of(text, target, flag), unit, linked]
            for path in paths:
                with self.subTest(flag=flag, path=path):
                    found = report("check", path)["findings"]
                    self.assertEqual(
                        {finding["symbol"]: (finding["file"], finding["line"])
                         for finding in found if finding["rule"] in RULES},
                        {name: (str(source), line) for name, line in wanted.items()},
                    )


if __name__ == "__main__":
    main()
