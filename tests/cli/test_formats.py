"""Containers and machine code, from the compiler's own output."""

import functools
import re
import runpy
import shutil
import struct
import unittest
from types import SimpleNamespace

from support import (
    HERE,
    PROGRAMS,
    cbank,
    findings,
    fresh,
    main,
    make,
    nvcc,
    report,
    run,
    tool,
    write,
)

SOURCE = PROGRAMS / "reads" / "main.cu"
FATBIN_ENTRY = 16
samples = SimpleNamespace(**runpy.run_path(HERE.parent / "binary" / "containers" / "samples.py"))


def known_targets():
    return [arch for arch in run(tool("NVCC"), "--list-gpu-code").split() if int(arch[3:]) >= 75]


def reads_ptx():
    return nvcc("reads.ptx", "-ptx", "-arch=sm_75", SOURCE)


def build(name, *flags):
    """Compiles from PTX, which is several times faster than from the source."""
    return nvcc(name, *flags, reads_ptx())


def images(path):
    return [image for module in report("ls", path)["modules"] for image in module["images"]]


def plain_fatbin():
    return build("reads.fatbin", "-fatbin", "-arch=sm_90", "-Xfatbin=-compress=false")


def changed(path, offset, layout, value):
    contents = bytearray(path.read_bytes())
    struct.pack_into(layout, contents, offset, value)
    return write(path.name, contents)


@functools.cache
def demangled(symbol):
    return run("c++filt", symbol).strip()


def reference_constants(cubin):
    """(symbol, offset, size) for each constant, and the size of the bank, from cuobjdump."""
    dump = run(tool("CUOBJDUMP"), "-elf", cubin)
    section = re.search(r"^ *(\w+) .* \.nv\.constant3$", dump, re.MULTILINE)[1]
    table = dump[dump.index(".section .symtab") :].split(".section")[1]
    rows = [line.split() for line in table.splitlines()]
    constants = {
        (row[6], int(row[1], 16), int(row[2], 16))
        for row in rows
        if len(row) == 7 and row[5] == "0x" + section and row[6] != ".nv.constant3"
    }
    usage = run(tool("CUOBJDUMP"), "-res-usage", cubin)
    return constants, int(re.search(r"CONSTANT\[3\]:(\d+)", usage)[1])


def reference_readers(cubin, constants):
    """(kernel, symbol) for each operand at a fixed place in bank 3, from nvdisasm."""
    readers = set()
    for section in run(tool("NVDISASM"), "-c", cubin).split("\n.text.")[1:]:
        kernel = demangled(section[: section.index(":")])
        for opcode, place in re.findall(r"\*/ +(?:@\S+ )?(\S+) .*c\[0x3\] ?\[(0x\w+|U?RZ)\]", section):
            start = int(place, 16) if place.startswith("0x") else 0
            # A vector load can cover several constants.
            bits = re.search(r"LDCU?\.(64|128)", opcode)
            end = start + (int(bits[1]) // 8 if bits else 1)
            readers |= {(kernel, name) for name, at, size in constants if at < end and start < at + size}
    return readers


class MachineCode(unittest.TestCase):
    def test_equals_cuobjdump_and_nvdisasm(self):
        tool("CUOBJDUMP"), tool("NVDISASM")
        for target in known_targets():
            with self.subTest(target):
                cubin = build("reads.cubin", "-cubin", f"-arch={target}")
                constants, bank = reference_constants(cubin)
                (image,) = images(cubin)
                ours = image["constants"]
                self.assertEqual((image["arch"], image["bank_bytes"]), (target, bank))
                self.assertEqual(
                    {(constant["symbol"], constant["offset"], constant["size"]) for constant in ours},
                    constants,
                )
                self.assertEqual(
                    {(kernel, constant["symbol"]) for constant in ours for kernel in constant["direct_readers"]},
                    reference_readers(cubin, constants),
                )

    def test_every_form_of_the_source_has_the_same_readers(self):
        def readers(image):
            return {constant["name"]: constant["readers"] for constant in image["constants"]}

        for flags in ((), ("-G",), ("-rdc=true",)):
            cubin, text = images(nvcc("reads.o", "-c", "-arch=sm_80", *flags, SOURCE))
            with self.subTest(flags):
                self.assertEqual(readers(cubin), readers(text))
                self.assertEqual(readers(cubin)["(anonymous namespace)::hidden"], ["compares(unsigned int*)"])
                self.assertIn("calls(float*)", readers(cubin)["factors"])
                self.assertEqual(readers(cubin)["unread"], [])


class Containers(unittest.TestCase):
    def packed(self, *flags):
        return build("reads.fatbin", "-fatbin", "-arch=sm_90", "-Xfatbin=-compress-all", *flags)

    def test_compression(self):
        plain = images(plain_fatbin())
        self.assertEqual({image["arch"] for image in plain}, {"sm_90", "compute_90"})
        self.assertEqual(images(self.packed()), plain)
        if "--compress-mode" in run(tool("NVCC"), "--help"):
            self.assertEqual(images(self.packed("--compress-mode=speed")), plain)

    def test_concatenated_entries(self):
        joined = write("joined.fatbin", samples.concatenated(plain_fatbin().read_bytes()))
        self.assertEqual(images(joined), images(plain_fatbin()))
        first_inner_size = FATBIN_ENTRY + 64 + 8 + 8
        done = cbank("check", changed(joined, first_inner_size, "<Q", 1 << 29))
        self.assertIn("damaged: a concatenated fatbin entry", done.stderr)

    def test_concatenated_entries_from_nvcc(self):
        both = [f"-gencode=arch=compute_{number},code=[sm_{number},compute_{number}]" for number in (80, 90)]
        joined, apart = (make("both.fatbin", "NEWEST_NVCC", "-fatbin", *flags, *both, reads_ptx())
                         for flags in (["--concat"], []))
        self.assertNotEqual(joined.read_bytes(), apart.read_bytes())
        self.assertCountEqual(images(joined), images(apart))

    def test_a_large_compressed_cubin_keeps_its_constants(self):
        source = write("large.cu", "__device__ char filler[600000] = {1}; __constant__ int late;")
        path = nvcc("large.fatbin", "-fatbin", "-gencode=arch=compute_90a,code=sm_90a", "-Xfatbin=-compress-all", source)
        self.assertEqual([(image["arch"], image["bank_bytes"]) for image in images(path)], [("sm_90a", 4)])

    def test_damage(self):
        whole = self.packed()
        size = whole.stat().st_size
        for path, cause in (
            (write("cut.fatbin", whole.read_bytes()[: size // 2]), "runs past the end"),
            (changed(whole, FATBIN_ENTRY + 56, "<Q", 1 << 40), "past the 1 GiB limit"),
            (changed(whole, FATBIN_ENTRY + 16, "<I", 20), "does not unpack"),
            (changed(whole, FATBIN_ENTRY + 4, "<I", 0), "entry's header"),
        ):
            done = cbank("check", path)
            self.assertEqual(done.returncode, 2)
            self.assertRegex(done.stderr, f"{path}: .*{cause}")

    def test_a_zeroed_tail(self):
        only_ptx = ("-fatbin", "-gencode=arch=compute_90,code=compute_90", "-Xfatbin=-compress=false")
        for path in (build("reads.cubin", "-cubin", "-arch=sm_90"), build("reads.fatbin", *only_ptx),
                     build("reads.cubin", "-cubin", "-arch=sm_90", "-rdc=true"),
                     nvcc("reads.o", "-c", "-arch=sm_80", SOURCE)):
            whole = path.read_bytes()
            for count in (*range(64, 2000, 88), len(whole) // 2):
                done = cbank("check", write(path.name, whole[:-count] + bytes(count)))
                self.assertEqual(done.returncode, 2, (path, count))
                self.assertIn("damaged", done.stderr)

    def test_tile_code_is_named_and_hides_no_constant(self):
        tile_kind = 0x80
        fatbin = build("reads.fatbin", "-fatbin", "-gencode=arch=compute_90,code=compute_90")
        path = changed(fatbin, FATBIN_ENTRY, "<H", tile_kind)
        self.assertEqual([(image["arch"], image["analysed"]) for image in images(path)], [("tile_90", False)])
        self.assertEqual(findings(path), set())

    def test_an_archive_with_a_damaged_member(self):
        good = nvcc("reads.o", "-c", "-arch=sm_80", SOURCE)
        archive = fresh("libreads.a")
        run(tool("AR"), "rcS", archive, write("a_member_with_a_long_name.o", good.read_bytes()[:999]), good)
        listing = report("ls", archive)
        self.assertEqual([failure["file"] for failure in listing["failures"]],
                         [f"{archive}(a_member_with_a_long_name.o)"])
        self.assertEqual([(module["member"], module["source"]) for module in listing["modules"]],
                         [("reads.o", "main.cu")])
        self.assertEqual(cbank("ls", write("cut.a", archive.read_bytes()[:-50])).returncode, 2)


@unittest.skipUnless(shutil.which("clang") and shutil.which("lld-link"), "needs clang and lld-link")
class Windows(unittest.TestCase):
    def setUp(self):
        self.fatbin = f'.incbin "{plain_fatbin()}"'

    def library(self, sections, *more):
        return samples.windows_library(fresh("k.pyd"), samples.windows_object(fresh("k.obj"), sections), *more)

    def test_each_kind_of_file(self):
        unit = samples.windows_object(fresh("k.obj"), {".nv_fatbin": self.fatbin})
        archive = fresh("k.lib")
        run("lld-link", "-lib", f"-out:{archive}", unit)
        for path in (unit, archive, samples.windows_library(fresh("k.dll"), unit),
                     self.library({".rdata": f".quad 1\n{self.fatbin}"})):
            self.assertEqual(images(path), images(plain_fatbin()), path)
            self.assertIn(("note", "unused", "unread"), findings(path))
            self.assertIn("Windows", cbank("check", path).stdout)

    def test_a_device_link_stands_for_its_units(self):
        path = self.library({".nv_fatbin": f"linked: {self.fatbin}", "__nv_relfatbin": self.fatbin,
                             ".nvFatBinSegment": ".long 0x466243b1, 2\n.quad linked, 0"})
        self.assertEqual([module["device_link"] for module in report("ls", path)["modules"]], [True])

    def test_a_library_that_loads_modules(self):
        path = self.library(*samples.importing_from_the_driver(fresh("driver").parent))
        self.assertIn("modules loaded at run time", cbank("ls", path).stdout)

    def test_cut(self):
        whole = self.library({".nv_fatbin": self.fatbin}).read_bytes()
        done = cbank("check", write("cut.dll", whole[:-2000]))
        self.assertEqual(done.returncode, 2)
        self.assertIn("cut or damaged", done.stderr)


class NotAnalysed(unittest.TestCase):
    def assert_not_passed(self, path, cause):
        done = cbank("check", path)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stdout, rf"warning\[not-analysed\].*{cause}")
        self.assertEqual(cbank("check", path, "--ignore", "not-analysed").returncode, 0)

    def test_lto_ir(self):
        self.assert_not_passed(nvcc("lto.o", "-dc", "-gencode=arch=compute_90,code=lto_90", SOURCE), "lto_90")

    def test_another_host(self):
        e_machine, power = 18, 21
        path = changed(nvcc("reads.o", "-c", "-arch=sm_80", SOURCE), e_machine, "<H", power)
        self.assert_not_passed(path, "POWER")
        self.assertIn(("note", "unused", "unread"), findings(path))

    def test_older_machine_code(self):
        cubin = build("reads.cubin", "-cubin", "-arch=sm_75")
        e_flags, abi_version = 48, cubin.read_bytes()[8]
        path = changed(cubin, e_flags + (abi_version >= 8), "<B", 70)
        self.assert_not_passed(path, "sm_70")
        self.assertEqual(images(path)[0]["bank_bytes"], images(cubin)[0]["bank_bytes"])
        self.assertIn("not analysed: readers on sm_70", cbank("ls", path).stdout)


if __name__ == "__main__":
    main()
