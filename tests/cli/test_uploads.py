"""The rules that follow host code from a stand-in to its upload and to the launch after it."""

import shutil
import unittest
from pathlib import Path

from support import (
    PROGRAMS,
    above_notes,
    cbank,
    expected,
    findings,
    fresh,
    link,
    main,
    make,
    nvcc,
    objects,
    report,
    run,
    stripped,
    tool,
    write,
)

LEVELS = ("-O0", "-O2")
PIC = ("-arch=sm_90", "-Xcompiler=-fPIC")
ARM = "aarch64-linux-gnu-g++"


def library(program, *flags):
    return link("libsample.so", "-shared", *objects(PROGRAMS / program, *PIC, *flags))


def with_cbank(program, *flags):
    return objects(PROGRAMS / program, *PIC, f"-I{tool('INCLUDE')}", *flags)


def faults(*paths):
    return {entry for entry in findings(*paths) if entry[1] != "not-analysed"}


def without_symbols(wanted):
    """Only the length of its upload then shows a constant's size on the host."""
    return {("warning" if rule == "layout-mismatch" else level, rule, name)
            for level, rule, name in wanted}


def finding(path, symbol):
    (match,) = (entry for entry in report("check", path)["findings"] if entry["symbol"] == symbol)
    return match


def line_of(source, text):
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line)


class NotReentrant(unittest.TestCase):
    def test_each_level_stripped_and_not(self):
        for level in LEVELS:
            path = library("entries", level)
            for binary in (path, stripped(path)):
                with self.subTest(level=level, path=binary):
                    self.assertEqual(faults(binary), expected("entries"))

    def test_a_static_runtime_without_symbols(self):
        built = objects(PROGRAMS / "entries", *PIC, "-O2")
        path = stripped(nvcc("libsample.so", "-shared", "-arch=sm_90", *built))
        self.assertEqual(faults(path), expected("entries"))

    def test_an_object(self):
        self.assertEqual(faults(*objects(PROGRAMS / "entries", *PIC, "-O2")), expected("entries"))

    def test_a_program_without_threads_is_not_a_library(self):
        start = nvcc("main.o", "-c", write("main.cpp", "int main() {}"))
        path = link("app", "-rdynamic", start, *objects(PROGRAMS / "entries", *PIC, "-O2"))
        self.assertEqual(faults(path), set())

    def test_leases_and_banks_cure_it(self):
        for level in LEVELS:
            with self.subTest(level):
                self.assertEqual(faults(*with_cbank("guards", level)), expected("guards"))

    def test_the_finding_has_both_lines(self):
        source = PROGRAMS / "entries" / "library.cu"
        flags = ("-O2", "-g", "-lineinfo")
        for path in (library("entries", *flags), *objects(source.parent, *PIC, *flags)):
            with self.subTest(path):
                found = finding(path, "pointed")
                self.assertIn("on_stream", found["message"])
                self.assertEqual(
                    [(place["file"], place["line"]) for place in (found, *found["related"])],
                    [(str(source), line_of(source, text)) for text in ("Async(", "READ(pointed)")],
                )
                text = cbank("check", "--all", path).stdout
                self.assertIn("| cudaMemcpyToSymbolAsync(pointed, gain", text)
                self.assertNotIn("-lineinfo", text)

    def assert_upload_has_its_line(self, compiler, *flags):
        source = write("scale.cu", """namespace outer::inner {
        static __constant__ float gain;
        static __global__ void read(float* x) { *x *= gain; }
        void scale(const float* by, float* x) {
          cudaMemcpyToSymbol(gain, by, sizeof *by);
          read<<<1, 1>>>(x);
        }}""")
        compiled = make("scale.o", compiler, "-std=c++17", "-w", "-O2", "-g", *flags, "-c", source)
        path = link("libscale.so", "-shared", "-O2", "-g", compiled)
        found = finding(path, "outer::inner::gain")
        self.assertEqual((found["file"], found["line"]), (str(source), 5))

    def test_an_upload_has_its_line_after_link_time_optimisation(self):
        self.assert_upload_has_its_line("NVCC", *PIC, "-Xcompiler=-flto")

    def test_an_upload_in_a_namespace_has_its_line_when_clang_compiles_it(self):
        flags = ("--cuda-gpu-arch=sm_90", f"--cuda-path={tool('CUDA_ROOT')}", "-fPIC")
        self.assert_upload_has_its_line("CLANG", *flags)

    def test_without_lines_it_says_once_how_to_get_them(self):
        self.assertEqual(cbank("check", library("entries", "-O2")).stdout.count("-lineinfo -g"), 1)

    def test_ls_shows_writers(self):
        self.assertRegex(cbank("ls", library("entries", "-O2")).stdout,
                         r"direct +read_direct +with_argument")


class StandIns(unittest.TestCase):
    def test_each_level_stripped_and_not(self):
        for level in LEVELS:
            path = link("app", *objects(PROGRAMS / "stand_ins", *PIC, level))
            with self.subTest(level):
                self.assertEqual(faults(path), expected("stand_ins"))
                self.assertEqual(faults(stripped(path)), without_symbols(expected("stand_ins")))

    def test_the_librarys_constants(self):
        for level in LEVELS:
            path = link("app", *with_cbank("ported", level), tool("LIBRARY"))
            for binary in (path, stripped(path)):
                with self.subTest(level=level, path=binary):
                    self.assertEqual(faults(binary), expected("ported"))

    def test_cbanks_constants_and_device_variables_on_the_host(self):
        for level in LEVELS:
            built = with_cbank("assigned", level)
            with self.subTest(level):
                self.assertEqual(faults(link("app", *built, tool("LIBRARY"))), expected("assigned"))
                with_static_cudart = nvcc("app", "-arch=sm_90", *built, "-Xlinker", tool("LIBRARY"))
                self.assertEqual(faults(stripped(with_static_cudart)), expected("assigned"))

    def test_a_constant_that_two_static_runtimes_split(self):
        header = write("gain.cuh", "#include <cbank/cbank.hpp>\nCBANK_CONSTANT(int, gain);")
        reader = write("lib.cu", f'''#include "{header}"
            __global__ void read(int* out) {{ *out = gain; }}
            void run() {{ read<<<1, 1>>>(nullptr); }}''')
        writer = write("main.cu", f'''#include "{header}"
            void run();
            int main() {{ cbank::set(gain, 7); run(); }}''')
        shared = Path(tool("LIBRARY"))
        for runtime, flags, wanted in [
                (shared, (), set()),
                (shared.with_name("libcbank.a"), ("-DCBANK_STATIC",), {("error", "private-copy", "gain")})]:
            with self.subTest(runtime.name):
                flags = ("-O2", f"-I{tool('INCLUDE')}", *PIC, *flags)
                library = link("libpart.so", "-shared", "-Wl,-soname,libpart.so",
                               *objects(reader.parent, *flags), runtime)
                program = link("app", *objects(writer.parent, *flags), library, runtime)
                self.assertEqual(above_notes(findings(program, library)), wanted)
                self.assertEqual("link both binaries with cbank::cbank" in
                                 cbank("check", program, library).stdout, bool(wanted))

    def test_an_initialiser_that_the_host_lacks(self):
        source = write("main.cu", """#include <cbank/cbank.hpp>
            static __constant__ int shared = 10; CBANK_SHARE(shared);
            static __constant__ int only_in_kernels = 10; CBANK_SHARE(only_in_kernels);
            CBANK_CONSTANT(int, declared, 10);
            __global__ void read(int* out) { *out = shared + declared + only_in_kernels; }
            int main() { read<<<1, 1>>>(nullptr); return cbank::value(shared) + cbank::value(declared); }""")
        for level in LEVELS:
            built = objects(source.parent, level, f"-I{tool('INCLUDE')}", *PIC)
            self.assertEqual(faults(link("app", *built, tool("LIBRARY"))),
                             {("warning", "host-access", "shared")})


class NothingPassesUnchecked(unittest.TestCase):
    SOURCE = "__constant__ float gain; __global__ void k(float* x) { *x *= gain; }\n"
    LAUNCH = "k<<<1, 1>>>(nullptr);"

    def test_unusual_builds_draw_the_usual_findings(self):
        for flag in ("-fsanitize=address", "-mcmodel=medium"):
            with self.subTest(flag):
                built = objects(PROGRAMS / "copies", *PIC, "-O2", f"-Xcompiler={flag}")
                self.assertEqual(faults(link("app", flag, *built)), expected("copies"))

    def test_a_stand_in_among_the_large_data(self):
        header = "static __device__ float field[100000];\n"
        reader = write("a.cu", f"{header} __global__ void k(float* x) {{ *x = field[1]; }}"
                               f"void go() {{ {self.LAUNCH} }}")
        writer = write("b.cu", f"{header} void go();"
                               "int main(int n, char**) { cudaMemcpyToSymbol(field, &n, 4); go(); }")
        flags = ("-arch=sm_90", "-O2", "-Xcompiler=-mcmodel=medium")
        path = link("app", *objects(reader.parent, *flags), *objects(writer.parent, *flags))
        self.assertEqual(faults(path), {("error", "private-copy", "field")})

    def test_an_exported_stand_in_is_counted(self):
        flags = ["-shared", "-rdc=true", *PIC]
        if "--device-entity-has-hidden-visibility" in run(tool("NVCC"), "--help"):
            flags.append("--device-entity-has-hidden-visibility=false")
        source = write("exported.cu", f"{self.SOURCE} void go() {{ {self.LAUNCH} }}")
        self.assertIn("not checked: uploads to 1 constant",
                      cbank("check", nvcc("libexported.so", *flags, source)).stdout)

    def test_a_fatbin_among_ordinary_data(self):
        fatbin = nvcc("k.fatbin", "-fatbin", "-arch=sm_90", write("k.cu", self.SOURCE))
        holder = write("holder.s", f'.section .rodata\n.byte 1\n.incbin "{fatbin}"\n')
        path = link("libholder.so", "-shared", "-Wl,-z,noexecstack", holder)
        self.assertEqual(report("ls", path)["modules"][0]["images"],
                         report("ls", fatbin)["modules"][0]["images"])
        self.assertIn("not checked: uploads to 1 module", cbank("check", path).stdout)


@unittest.skipUnless(shutil.which(ARM), f"needs {ARM}")
class AArch64(unittest.TestCase):
    def build(self, program, *flags):
        """Without the CUDA runtime, which the toolkit has only for its own processor."""
        target = run(tool("CXX"), "-dumpmachine").split("-")[0].replace("aarch64", "sbsa")
        built = objects(PROGRAMS / program, "-ccbin", ARM, f"-target-dir={target}-linux", *PIC, *flags)
        path = fresh("libsample.so")
        run(ARM, "-shared", "-s", *built, "-o", path)
        return path

    def test_the_same_findings(self):
        for level in LEVELS:
            for program in ("entries", "stand_ins", "copies"):
                # A library exports the setter that a program never calls.
                wanted = {("note", "not-reentrant", entry[2]) if entry[2] == "setter_never_called" else entry
                          for entry in expected(program)}
                with self.subTest(level=level, program=program):
                    self.assertEqual(faults(self.build(program, level)), without_symbols(wanted))


if __name__ == "__main__":
    main()
