"""Packages and archives as they are shipped, whole and broken. Needs no CUDA toolkit."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import struct
import subprocess
import tarfile
import unittest
import zipfile

from support import cbank, fresh, main, ptx, report, run, tool, write

CODE = ptx(".const .u32 gain = 2;", "ld.const.u32 %r1, [gain];").encode()
MIB = 1 << 20


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as package:
        for name, contents in members.items():
            package.writestr(name, contents)
    return out.getvalue()


def tar_of(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as package:
        for name, contents in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            package.addfile(entry, io.BytesIO(contents))
    return out.getvalue()


def ar_of(*members):
    """Takes each member's name as its header spells it."""
    return b"!<arch>\n" + b"".join(
        f"{name:<48}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2) for name, data in members)


def zstd_of(contents):
    """One frame of one stored block."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(contents)) + \
        struct.pack("<I", len(contents) << 3 | 1)[:3] + contents


def members_of(path):
    listing = report("ls", path)
    assert not listing["failures"], listing["failures"]
    return [module["member"] for module in listing["modules"]]


def peak_mib(*arguments):
    """The command's own peak: a forked child's would start from this process's."""
    if not shutil.which("time"):
        raise unittest.SkipTest("needs GNU time")
    done = subprocess.run(["time", "-f", "%M", tool("COMMAND"), *arguments], capture_output=True,
                          text=True, check=False)
    return int(done.stderr.split()[-1]) / 1024


class Kinds(unittest.TestCase):
    def test_each_gives_the_path_inside(self):
        members = {"README": b"hello", "./lib/größe.ptx": CODE}
        tar = tar_of(members)
        for name, contents in {
            "a.whl": zip_of(members),
            "a.tar": tar,
            "a.tar.gz": gzip.compress(tar),
            "a.tar.bz2": bz2.compress(tar),
            "a.tar.xz": lzma.compress(tar),
            "a.tar.zst": zstd_of(tar),
            "a.conda": zip_of({"pkg-a-1-0.tar.zst": zstd_of(tar)}, zipfile.ZIP_STORED),
            "a.deb": ar_of(("debian-binary", b"2.0\n"), ("data.tar.xz", lzma.compress(tar))),
        }.items():
            with self.subTest(name):
                path = write(name, contents)
                self.assertEqual(members_of(path), ["lib/größe.ptx"])
                self.assertEqual(members_of(path.parent), ["lib/größe.ptx"])

    def test_a_zip_with_a_long_comment(self):
        for comment in (b"x" * 30000, b"x" * 65535, b"PK\5\6" * 100):
            package = zip_of({"k.ptx": CODE})[:-2] + struct.pack("<H", len(comment)) + comment
            self.assertEqual(members_of(write("a.zip", package)), ["k.ptx"])

    def test_zstd_as_its_tools_write_it(self):
        tar = tar_of({"k.ptx": CODE})
        skippable = b"\x50\x2a\x4d\x18" + struct.pack("<II", 4, 0)
        window_of_2_gib = b"\x28\xb5\x2f\xfd\x00\xa8" + zstd_of(tar)[9:]
        for name, contents in {
            "pzstd": skippable + zstd_of(tar[:600]) + skippable + zstd_of(tar[600:]),
            "zstd --long=31": window_of_2_gib,
        }.items():
            self.assertEqual(members_of(write("a.tar.zst", contents).parent), ["k.ptx"], name)

    def test_joined_and_padded_streams(self):
        for compress in (bytes, gzip.compress, bz2.compress, lzma.compress, zstd_of):
            joined = compress(tar_of({"a.ptx": CODE})) + compress(tar_of({"b.ptx": CODE})) + bytes(512)
            self.assertEqual(members_of(write("both", joined)), ["a.ptx", "b.ptx"])

    def test_a_lone_compressed_file(self):
        self.assertEqual(members_of(write("k.ptx.gz", gzip.compress(CODE))), [None])

    def test_nested(self):
        wheel = zip_of({"lib/libk.a": ar_of(("inner.a/", ar_of(("k.ptx/", CODE))))})
        self.assertEqual(members_of(write("all.tar", tar_of({"a.whl": wheel}))),
                         ["a.whl(lib/libk.a(inner.a(k.ptx)))"])

    def test_long_names_in_each_kind_of_archive(self):
        name = b"a_rather_long_name.ptx"
        for kind, members in {
            "GNU": [("/", b"\0" * 4), ("//", name + b"/\n"), ("/0", CODE)],
            "Windows": [("/", b""), ("/", b""), ("//", b"other\0" + name + b"\0"), ("/6", CODE)],
            "BSD": [("#1/12", b"__.SYMDEF\0\0\0"), ("#1/24", name + b"\0\0" + CODE)],
        }.items():
            self.assertEqual(members_of(write("k.a", ar_of(*members))), [name.decode()], kind)

    def test_a_thin_archive_is_followed_only_on_disk(self):
        code = write("k.ptx", CODE)
        run(tool("AR"), "rcST", "thin.a", code.name, cwd=code.parent)
        thin = code.with_name("thin.a")
        self.assertEqual(members_of(thin), ["k.ptx"])

        packed = code.with_name("a.zip")
        packed.write_bytes(zip_of({"thin.a": thin.read_bytes()}))
        self.assertEqual(members_of(packed), [])
        self.assertEqual(cbank("check", packed).returncode, 2)

        code.unlink()
        self.assertRegex(cbank("check", thin).stderr, r"thin.a\(k.ptx\): No such file")


class Unchecked(unittest.TestCase):
    def assert_not_passed(self, path, content):
        done = cbank("check", path)
        self.assertEqual(done.returncode, 2)
        self.assertIn(content, done.stdout)

    def test_a_package_without_binaries(self):
        self.assert_not_passed(write("a.whl", zip_of({"k.cu": b"__constant__ int x;"})), "only source")
        self.assert_not_passed(write("a.deb", ar_of(("debian-binary", b"2.0\n"))), "only source")

    def test_a_form_that_cannot_be_opened(self):
        self.assert_not_passed(write("a.7z", b"7z\xbc\xaf\x27\x1c").parent, "7-Zip")

    def test_bitcode_for_the_device(self):
        def bitcode(target):
            out = fresh("k.bc")
            run(tool("CLANG"), f"--target={target}", "-nostdinc", "-emit-llvm", "-c",
                write("k.cpp", "int f() { return 1; }"), "-o", out)
            return out

        self.assert_not_passed(bitcode("nvptx64-nvidia-cuda"), "LLVM bitcode")
        self.assertEqual(cbank("check", bitcode("x86_64-linux-gnu")).returncode, 0)


class BadInput(unittest.TestCase):
    def assert_refused(self, name, contents, cause, **options):
        done = cbank("check", write(name, contents), timeout=60, **options)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, f"{name}.*: .*{cause}")

    def test_cut(self):
        members = {"k.ptx": CODE, "noise": os.urandom(20480)}
        tar = tar_of(members)
        for name, whole in {"a.whl": zip_of(members), "a.tar.gz": gzip.compress(tar),
                            "a.tar.xz": lzma.compress(tar), "a.a": ar_of(*members.items())}.items():
            self.assert_refused(name, whole[:-9000], "cut or damaged")
        self.assert_refused("a.tar", tar_of({"k.ptx": CODE.ljust(512), "b.ptx": CODE})[:1024], "has no end")

    def test_a_wrong_checksum(self):
        whole = zip_of({"k.ptx": CODE}, zipfile.ZIP_STORED)
        self.assert_refused("a.whl", whole.replace(b"= 2;", b"= 3;"), "CRC.*k.ptx")

    def test_a_wrong_checksum_at_the_end_of_a_stream(self):
        def flipped(contents, place):
            return contents[:place] + bytes([contents[place] ^ 0xFF]) + contents[place + 1:]

        for contents in (CODE, tar_of({"k.ptx": CODE}) + bytes(3 * MIB)):
            self.assert_refused("a.gz", flipped(gzip.compress(contents), -8), "damaged: gzip: incorrect data check")
            self.assert_refused("a.bz2", flipped(bz2.compress(contents), -3), "damaged: bzip2")
            self.assert_refused("a.xz", flipped(lzma.compress(contents), -12), "damaged: xz")
            self.assert_refused("a.gz", gzip.compress(contents)[:-4], "has no end")
        promises_a_checksum = b"\x28\xb5\x2f\xfd\xa4" + zstd_of(tar_of({"k.ptx": CODE}))[5:]
        self.assert_refused("a.zst", promises_a_checksum + bytes(4), "damaged: zstd: .*checksum")

    def test_zeros_after_the_last_member_count_towards_the_limit(self):
        zeros = bz2.compress(bytes(32 * MIB))
        self.assert_refused("a.tar.bz2", bz2.compress(tar_of({"k.ptx": CODE})) + zeros * 40, "unpacks past")

    def test_ptx_with_a_zeroed_tail(self):
        self.assert_refused("k.ptx", CODE[:CODE.index(b".const")].ljust(len(CODE), b"\0"), "zeros in place of text")
        self.assertEqual(members_of(write("from_nvrtc.ptx", CODE + b"\0")), [None])

    def test_a_trace_in_utf_16(self):
        header = '{"format":"cbank-trace","version":2}\n'
        self.assert_refused("run.jsonl", header.encode("utf-16"), "the text is in UTF-16; save it as UTF-8")

    def test_encrypted(self):
        package = bytearray(zip_of({"k.ptx": CODE}))
        package[6] |= 1
        package[package.index(b"PK\1\2") + 8] |= 1
        self.assert_refused("a.zip", package, "k.ptx is encrypted")

    def test_a_bad_member_does_not_hide_the_others(self):
        path = write("a.whl", zip_of({"cut.ptx": CODE[:-9], "k.ptx": CODE}))
        listing = report("ls", path)
        self.assertEqual([failure["file"] for failure in listing["failures"]], [f"{path}(cut.ptx)"])
        self.assertEqual([module["member"] for module in listing["modules"]], ["k.ptx"])

    def test_depth(self):
        contents = CODE
        for _ in range(6):
            contents = zip_of({"n": contents})
        self.assertEqual(members_of(write("six.zip", contents)), ["n(n(n(n(n(n)))))"])
        self.assert_refused("seven.zip", zip_of({"n": contents}), "limit of 6 levels")
        contents = CODE
        for _ in range(7):
            contents = gzip.compress(contents)
        self.assert_refused("seven.gz", contents, "limit of 6 levels")

    def test_a_declared_size_past_the_limit(self):
        entry = tarfile.TarInfo("huge.so")
        entry.size = 2048 * MIB
        self.assert_refused("a.tar.gz", gzip.compress(entry.tobuf() + CODE), "unpacks past 1024 MiB")

    def test_small_parts_that_add_up_past_the_limit(self):
        inner = zip_of({"zeros": bytes(40 * MIB)})
        self.assert_refused("a.zip", zip_of({f"{i}.zip": inner for i in range(30)}), "unpacks past")

    def test_no_name_reaches_the_file_system(self):
        scratch = fresh("tmp") / "deep"
        scratch.mkdir(parents=True)
        names = ["../up.ptx", str(scratch / "absolute.ptx"), "plain.ptx"]
        path = write("a.tar", tar_of(dict.fromkeys(names, CODE.ljust(2 * MIB))))
        done = cbank("ls", path, cwd=scratch, env={**os.environ, "TMPDIR": str(scratch)})
        self.assertIn("3 of 3 modules", done.stdout)
        self.assertEqual(list(scratch.parent.rglob("*")), [scratch])

    def test_no_room_to_unpack(self):
        self.assert_refused("a.zip", zip_of({"k.ptx": CODE.ljust(2 * MIB)}), "cannot unpack into TMPDIR",
                            env={**os.environ, "TMPDIR": str(fresh("missing"))})

    def test_a_deep_or_wide_baseline_takes_little_memory(self):
        for text in ("[" * 30 * MIB, "[" + "{}," * 4 * MIB + "0]"):
            self.assertLess(peak_mib("check", write("k.ptx", CODE), "--baseline", write("b.json", text)), 80)

    def test_memory_does_not_grow_with_the_package(self):
        with open(tool("CMAKE"), "rb") as program:
            large = program.read() + bytes(150 * MIB)
        self.assertLess(peak_mib("ls", write("a.whl", zip_of({"big": large}, zipfile.ZIP_STORED))), 80)


if __name__ == "__main__":
    main()
