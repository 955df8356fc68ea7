"""Runs the examples on real files: on the CPU, or with the argument --gpu on the GPU."""

import collections
import os
import random
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FOLDER = Path(os.environ["CBANK_EXAMPLES"])
LICENSE = Path(__file__).resolve().parents[2] / "LICENSE"
ON_GPU = "--gpu" in sys.argv
KEY = "2b7e151628aed2a6abf7158809cf4f3c"


def run(name, *arguments, stdin=b"", cpu=not ON_GPU):
    return subprocess.run([FOLDER / name, *map(str, arguments), *["--cpu"] * cpu],
                          input=stdin, capture_output=True, check=False)


class Example(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def output(self, name, *arguments, **options):
        done = run(name, *arguments, **options)
        self.assertEqual(done.returncode, 0, done.stderr + done.stdout[:200])
        self.assertIn(b"on the CPU" if options.get("cpu", not ON_GPU) else b"on the GPU", done.stderr)
        return done.stdout

    def refused(self, message, name, *arguments):
        done = run(name, *arguments)
        self.assertEqual(done.returncode, 2)
        self.assertIn(message, done.stderr.decode())


class Aes(Example):
    def test_passes_the_standard_vectors(self):
        self.assertEqual(self.output("aes", "--self-test").count(b": ok"), 4)

    def test_equals_openssl(self):
        several_chunks = random.Random(1).randbytes((24 << 20 if ON_GPU else 1 << 17) + 5)
        for text, iv in [(b"", "0" * 32), (LICENSE.read_bytes(), "F" * 30 + "F0"),
                         (several_chunks, "0" * 16 + "f" * 13 + "000")]:
            with self.subTest(len(text)):
                expected = subprocess.check_output(
                    ["openssl", "enc", "-aes-128-ctr", "-K", KEY, "-iv", iv], input=text)
                self.assertTrue(self.output("aes", "-K", KEY, "--iv", iv, stdin=text) == expected)

    def test_works_in_place_and_keeps_the_files_mode(self):
        path = self.scratch / "text"
        path.write_bytes(LICENSE.read_bytes())
        path.chmod(0o600)
        self.output("aes", "-K", KEY, "--iv", KEY, path, path)
        self.assertNotEqual(path.read_bytes(), LICENSE.read_bytes())
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.output("aes", "-K", KEY, "--iv", KEY, path), LICENSE.read_bytes())

    def test_leaves_the_output_alone_on_bad_input(self):
        path = self.scratch / "kept"
        path.write_text("old")
        self.refused("--key must be exactly 32", "aes", "-K", "0x" + KEY[2:], "--iv", KEY, LICENSE, path)
        self.refused("--iv must be exactly 32", "aes", "-K", KEY, LICENSE, path)
        self.refused("cannot open missing", "aes", "-K", KEY, "--iv", KEY, "missing", path)
        self.refused("Is a directory", "aes", "-K", KEY, "--iv", KEY, self.scratch, path)
        self.refused("No space left", "aes", "-K", KEY, "--iv", KEY, LICENSE, "/dev/full")
        self.assertEqual([(one.name, one.read_text()) for one in self.scratch.iterdir()],
                         [("kept", "old")])


class Markov(Example):
    SMALL = ("--walkers", 500, "--steps", 1100, "--warm-up", 100)

    def test_visits_follow_the_files_byte_frequencies(self):
        report = self.output("markov", LICENSE, *self.SMALL).decode()
        text = LICENSE.read_bytes()
        rows = re.findall(r"^0x(\w\w) . +(\S+) +(\S+)$", report, re.MULTILINE)
        self.assertEqual(len(rows), 8)
        for byte, stationary, visited in rows:
            share = collections.Counter(text)[int(byte, 16)] / len(text)
            self.assertAlmostEqual(float(stationary), share, places=4)
            self.assertAlmostEqual(float(visited), share, delta=0.005)
        self.assertIn("550000 visits", report)
        self.assertLess(float(report.split()[-1]), 0.01)

    def test_takes_one_byte_a_cycle_or_binary_data(self):
        for text in (b"x", b"ab" * 9, bytes(range(256)) * 2, random.Random(2).randbytes(70_000)):
            with self.subTest(len(text)):
                report = self.output("markov", "-", *self.SMALL, stdin=text)
                self.assertLess(float(report.split()[-1]), 0.03)

    def test_refuses_bad_input(self):
        self.refused("is empty", "markov", "/dev/null")
        self.refused("--walkers", "markov", LICENSE, "--walkers", 0)


class Raytracer(Example):
    def test_writes_a_different_png_for_each_frame(self):
        self.output("raytracer", self.scratch / "a.png", "--width", 48, "--height", 27, "--frames", 3)
        frames = [(self.scratch / f"a-000{i}.png").read_bytes() for i in range(3)]
        self.assertEqual(len(set(frames)), 3)
        self.assertEqual(struct.unpack(">x3s12xII", frames[0][:24]), (b"PNG", 48, 27))

    def test_refuses_an_output_that_it_cannot_create(self):
        self.refused("cannot write", "raytracer", self.scratch / "no" / "a.png", "--width", 1)


class Gain(Example):
    def test_c_sets_a_constant_of_cpp_code(self):
        self.assertRegex(run("gain", cpu=False).stdout,
                         rb"^10 on the GPU\n$" if ON_GPU else rb"^10 on the [CG]PU\n$")


class OnlyOnGpu(Example):
    def test_markov_walks_the_same_paths_as_the_cpu(self):
        arguments = ["markov", FOLDER / "markov", *Markov.SMALL]
        self.assertEqual(self.output(*arguments), self.output(*arguments, cpu=True))

    def test_the_raytracer_matches_the_cpu(self):
        for name in ("raytracer", "raytracer_rdc"):
            for spheres in (48, 300):
                with self.subTest(name=name, spheres=spheres):
                    report = self.output(name, self.scratch / "a.png", "--spheres", spheres,
                                         "--width", 160, "--height", 90, "--frames", 2, "--compare")
                    self.assertEqual(report, b"0 pixels differ from the CPU's\n")

    def test_filters_race_without_a_guard_and_are_right_with_each(self):
        report = run("filters").stdout.decode()
        wrong = dict(re.findall(r"(\w+) +(\d+) of 8000 images wrong +[\d.]+ ms\n", report))
        self.assertGreater(int(wrong.pop("none")), 0)
        self.assertEqual(wrong, {"mutex": "0", "lease": "0", "bank": "0"})

    def test_a_formula_shares_constants_with_a_compiled_kernel(self):
        if not (FOLDER / "formula").exists() or not (FOLDER.parent / "bin/cbank").exists():
            self.skipTest("it needs the command, NVRTC and CUDA 12.8")
        self.assertEqual(run("formula", "gain + x").stdout.decode().splitlines(), [
            "gain * x: 1 2 3 4", "gain + x: 2 3 4 5", "gain * x: 10 20 30 40", "gain + x: 11 12 13 14"])
        watched = run("../bin/cbank", "run", "--fail-on", "note", "--", FOLDER / "formula", "gain * x")
        self.assertIn(b"no findings", watched.stderr)
        self.refused('identifier "y" is undefined', "formula", "y")

    def test_cbank_run_finds_only_the_missing_guard(self):
        cbank = FOLDER.parent / "bin" / "cbank"
        if not cbank.exists():
            self.skipTest("the command was not built")
        picture = [self.scratch / "a.png", "--width", 64, "--height", 36, "--frames", 2]
        for status, name, *arguments in [
                (0, "aes", "--self-test"), (0, "markov", LICENSE),
                *((0, "filters", "--images", 50, "--guard", guard) for guard in ("lease", "bank")),
                (0, "raytracer", *picture), (0, "raytracer_rdc", *picture, "--spheres", 99),
                (1, "filters", "--images", 50, "--guard", "none")]:
            with self.subTest(name):
                done = subprocess.run(
                    [cbank, "run", "--fail-on", "warning", "--", FOLDER / name, *map(str, arguments)],
                    capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, status, done.stderr)
                self.assertEqual("error[race]" in done.stderr, status == 1)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], "-v", "Aes", "Markov", "Raytracer", "Gain",
                        *["OnlyOnGpu"] * ON_GPU])
