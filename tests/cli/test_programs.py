"""The programs with `// expect:` comments draw exactly those findings, however they are built."""

import unittest

from support import (
    CASES,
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
    run,
    stripped,
    tool,
    write,
)

OPTIMISED = ("-O2", "-arch=sm_90", "-Xcompiler=-fPIC")
HEADER_CASE = CASES / "static-in-header" / "bug"
PRIVATE_COPY = {("error", "private-copy", "amp_gain")}


class HostCode(unittest.TestCase):
    def assert_draws(self, path, wanted):
        self.assertEqual(findings(path), wanted)
        self.assertEqual(findings(stripped(path)), wanted)

    def test_optimised(self):
        for program in ("uploads", "copies"):
            with self.subTest(program):
                path = nvcc("app", "-arch=sm_90", *objects(PROGRAMS / program, *OPTIMISED))
                self.assert_draws(path, expected(program))

    def test_unoptimised_at_a_fixed_address(self):
        for program in ("uploads", "copies"):
            with self.subTest(program):
                built = objects(PROGRAMS / program, "-O0", "-arch=sm_75", "-Xcompiler=-fno-pie")
                self.assert_draws(link("app", "-no-pie", *built), expected(program))

    def test_link_time_optimisation(self):
        (built,) = objects(PROGRAMS / "uploads", *OPTIMISED, "-Xcompiler=-flto")
        self.assertEqual(findings(built), {("warning", "not-analysed", None)})
        self.assert_draws(link("app", "-O2", "-flto", built), expected("uploads"))

    def test_bytes_that_only_look_like_a_reference(self):
        # The number in this `movabs` ends with the distance to the stand-in.
        decoy = 'asm volatile(".byte 0x48, 0xb8; .long 0; .long _ZL4gain - . - 4" ::: "rax");'
        text = "__constant__ int gain; __global__ void k(int* out) { *out = gain; }"
        source = write("decoy.cu", f"{text} int main() {{ {decoy} k<<<1, 1>>>(nullptr); }}")
        program = link("app", *objects(source.parent, *OPTIMISED))
        self.assertEqual(findings(program), {("warning", "never-written", "gain")})

    def test_packed_relocations(self):
        built = objects(PROGRAMS / "uploads", *OPTIMISED)
        self.assert_draws(link("app", "-Wl,-z,pack-relative-relocs", *built), expected("uploads"))

    def test_a_library_exports_the_setter_that_a_program_never_calls(self):
        library = link("libuploads.so", "-shared", *objects(PROGRAMS / "uploads", *OPTIMISED))
        self.assert_draws(
            library, expected("uploads") - {("warning", "never-written", "never_called")}
        )

    def test_a_program_and_its_library(self):
        amp, main_object = objects(HEADER_CASE, *OPTIMISED)
        library = link("libamp.so", "-shared", "-Wl,-soname,libamp.so", amp)
        self.assertEqual(findings(link("app", main_object, library), library), PRIVATE_COPY)
        self.assertEqual(findings(library), {("warning", "never-written", "amp_gain")})

    def test_objects_and_archives_may_not_be_one_program(self):
        built = objects(HEADER_CASE, *OPTIMISED)
        archive = fresh("libamp.a")
        run(tool("AR"), "rcs", archive, *built)
        for inputs in (built, [archive]):
            self.assertEqual(findings(*inputs), {("warning", "private-copy", "amp_gain")})

    def test_the_finding_names_both_files(self):
        text = cbank("check", link("app", *objects(HEADER_CASE, *OPTIMISED))).stdout
        self.assertIn("amp_gain is read by amplify_kernel from a copy that nobody writes", text)
        self.assertRegex(text, r"amp.cu +read by amplify_kernel +never written")
        self.assertRegex(text, r"main.cu +no reader +written in main")

    def test_debug_device_code(self):
        built = objects(PROGRAMS / "copies", "-G", "-arch=sm_90")
        found = {finding[1:] for finding in findings(link("app", *built))}
        self.assertEqual(found, {finding[1:] for finding in expected("copies")})

    def test_clang(self):
        flags = ("-std=c++17", "-w", "--cuda-gpu-arch=sm_90", f"--cuda-path={tool('CUDA_ROOT')}")
        source = PROGRAMS / "uploads" / "main.cu"
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                path = link("app", make("main.o", "CLANG", level, *flags, "-c", source))
                self.assertEqual(above_notes(findings(stripped(path))), above_notes(expected("uploads")))


class DeviceLinks(unittest.TestCase):
    def test_one_link(self):
        for level in ("-O0", "-O2"):
            flags = ("-rdc=true", "-arch=sm_90", "-Xcompiler=-fPIC,-fvisibility=hidden", level)
            built = objects(PROGRAMS / "linked", *flags)
            device = nvcc("device.o", "-dlink", *flags, *built)
            for kind in ("-pie", "-shared"):
                with self.subTest(level=level, kind=kind):
                    path = stripped(link("app", kind, *built, device))
                    self.assertEqual(findings(path), expected("linked"))

    def test_a_link_for_each_file(self):
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                flags = ("-rdc=true", "-arch=sm_90", level)
                built = objects(PROGRAMS / "split", *flags)
                links = [nvcc(f"link_{unit.name}", "-dlink", *flags, unit) for unit in built]
                self.assertEqual(findings(stripped(link("app", *built, *links))), expected("split"))
                self.assertEqual(findings(nvcc("app", *flags, *built)), set())


if __name__ == "__main__":
    main()
