"""Wraps a fatbin in the forms that the installed nvcc may not write. As a program, it writes
one of each beside the fatbin that it is given, for the fuzzer."""

import struct
import subprocess
import sys
from pathlib import Path


def entries_of(fatbin):
    """(header, payload) for each entry of one container."""
    at = 16
    while at < len(fatbin):
        header_size, size = struct.unpack_from("<IQ", fatbin, at + 4)
        yield fatbin[at : at + header_size], fatbin[at + header_size : at + header_size + size]
        at += header_size + size


def stored_zstd(contents):
    """One frame of stored blocks."""
    frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(contents))
    for at in range(0, len(contents), 1 << 17):
        block = contents[at : at + (1 << 17)]
        is_last = at + len(block) == len(contents)
        frame += struct.pack("<I", len(block) << 3 | is_last)[:3] + block
    return frame


def concatenated(fatbin):
    """An uncompressed fatbin as `nvcc --concat` would have written it."""
    entries = list(entries_of(fatbin))
    table = data = b""
    for header, payload in entries:
        table += header[:4] + struct.pack("<I", len(data)) + header[8:]
        data += payload
    table = struct.pack("<II", len(entries), len(table) + 8) + table
    frame = stored_zstd(data)
    padded = frame + bytes(-len(frame) % 8)
    entry = struct.pack("<HHIQIII12xQ8xQ", 0x100, 0x101, 64 + len(table), len(padded), len(frame),
                        64, 1, 0x8011, len(data)) + table + padded
    return fatbin[:8] + struct.pack("<Q", len(entry)) + entry


def windows_object(output, sections):
    """Needs clang. `sections` maps names to assembly."""
    text = "".join(f'.section {name},"dr"\n.balign 8\n{body}\n' for name, body in sections.items())
    subprocess.run(["clang", "--target=x86_64-windows-msvc", "-c", "-xassembler", "-", "-o", output],
                   input=text.encode(), check=True)
    return output


def windows_library(output, *inputs):
    """Needs lld-link."""
    subprocess.run(["lld-link", "-dll", "-noentry", f"-out:{output}", *inputs], check=True)
    return output


def importing_from_the_driver(folder):
    """The section and the import library that make a DLL call cuModuleLoadData."""
    stub = windows_object(folder / "stub.obj", {".data": ".globl cuModuleLoadData\ncuModuleLoadData: .quad 0"})
    windows_library(folder / "nvcuda.dll", stub, "-export:cuModuleLoadData")
    return {".rdata": ".quad __imp_cuModuleLoadData"}, folder / "nvcuda.lib"


if __name__ == "__main__":
    source = Path(sys.argv[1])
    source.with_name("concatenated.fatbin").write_bytes(concatenated(source.read_bytes()))
    imports, driver = importing_from_the_driver(source.parent)
    unit = windows_object(source.with_name("windows.obj"), {".nv_fatbin": f'.incbin "{source}"', **imports})
    windows_library(source.with_name("windows.dll"), unit, driver)
