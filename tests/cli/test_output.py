"""Where the command writes, and what people read. Needs no CUDA toolkit."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from support import HERE, cbank, findings, fresh, main, ptx, report, tool, write

SAMPLE = write("sample.ptx", ptx(".const .u32 spare;"))
PAGES = HERE.parent.parent / "docs" / "rules"


def folder_of(files):
    folder = fresh("build")
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def writers_to(path):
    return (["ls", SAMPLE, "--svg", path], ["check", SAMPLE, "--write-baseline", path],
            ["run", "--report", path, "--", "true"], ["run", "--record", path, "--", "true"])


class OutputOptions(unittest.TestCase):
    def assert_kept(self, path, arguments, cause):
        before = path.read_bytes()
        done = cbank(*arguments)
        self.assertEqual((done.returncode, done.stdout, path.read_bytes()), (2, "", before))
        self.assertRegex(done.stderr, f"would overwrite .*, which is {cause}")

    def test_what_could_have_been_an_input_is_kept(self):
        for path, cause in ((write("app", Path(tool("COMMAND")).read_bytes()[:9999]), "a binary"),
                            (write("k.ptx", ptx("")), "a binary or PTX"),
                            (write("go.sh", "#!/bin/sh\n"), "a script")):
            for arguments in writers_to(path):
                self.assert_kept(path, arguments, cause)
        trace = write("t.jsonl", '{"format":"cbank-trace","version":1}\n')
        self.assert_kept(trace, ["check", "--write-baseline", trace, SAMPLE], "a trace")

    def test_an_input_is_kept_under_any_name(self):
        script = write("app.py", "print(1)")
        link = fresh("other")
        os.link(script, link)
        self.assert_kept(script, ["ls", script, "--svg", link], "an input")
        self.assert_kept(script, ["run", "--report", link, "--", "true", script], "an input")

    def test_an_earlier_output_is_replaced(self):
        path = write("old", "{}")
        for arguments in writers_to(path)[:2]:
            self.assertEqual(cbank(*arguments).returncode, 0)
        self.assertIn("cbank_baseline", path.read_text())

    def test_a_path_that_cannot_be_written_is_refused_before_the_work(self):
        for arguments in writers_to(fresh("missing") / "out"):
            done = cbank(*arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertRegex(done.stderr, "^cbank: cannot write .*No such file or directory\n$")

    def test_a_descriptor_is_appended_to(self):
        for name in ("/dev/stdout", "/dev/fd/1"):
            log = write("log", "earlier\n")
            with log.open("a") as out:
                subprocess.run([tool("COMMAND"), "ls", SAMPLE, "--svg", name], stdout=out, check=True)
            self.assertRegex(log.read_text(), r"(?s)^earlier\n.*spare.*<svg.*</svg>\n$")
        self.assertIn("</svg>", cbank("ls", SAMPLE, "--svg", "/dev/stdout").stdout)


class Listing(unittest.TestCase):
    def test_files_without_cuda_code_are_one_count(self):
        folder = folder_of({"k.ptx": SAMPLE.read_text()})
        for name in "abc":
            shutil.copy(shutil.which("true"), folder / name)
        text = cbank("ls", folder).stdout
        self.assertTrue(text.endswith("\n3 files have no CUDA code\n"), text)
        self.assertEqual(text.count("no CUDA code"), 1)

    def test_the_toolkits_tables_are_not_the_users(self):
        path = write("k.ptx", ptx(".const .b8 __cr_lgamma_table[72] = {1}; .const .u32 _ZN4cuda4gainE;"))
        text = cbank("ls", path).stdout
        self.assertRegex(text, "cuda::gain.*\n  and 1 of the toolkit's own")
        self.assertNotIn("lgamma", text)
        self.assertIn("__cr_lgamma_table (the toolkit's)", cbank("ls", "--all", path).stdout)
        constants = report("ls", path)["modules"][0]["images"][0]["constants"]
        self.assertEqual([(constant["toolkit"], constant["writers"]) for constant in constants],
                         [(True, None), (False, None)])
        self.assertIn(("note", "unused", "cuda::gain"), findings(path))

    def test_different_variables_of_one_name_have_their_own_rows(self):
        folder = folder_of({f"{name}.ptx": ptx(f".const .b8 weights[{size}];")
                            for name, size in (("a", 16), ("b", 16), ("c", 64))})
        self.assertRegex(cbank("ls", folder).stdout, r"64 +1 +weights ")
        archive = shutil.make_archive(fresh("all"), "zip", folder)
        self.assertRegex(cbank("ls", archive).stdout, r"64 +1 +weights \(c.ptx\) .*\n +16 +2 +weights \([ab].ptx\)")


class LongNames(unittest.TestCase):
    def reading(self, kernel):
        return write("k.ptx", ptx(".const .u32 gain;", "ld.const.u32 %r1, [gain];").replace(" k(", f" {kernel}("))

    def reader_of(self, kernel):
        return report("ls", self.reading(kernel))["modules"][0]["images"][0]["constants"][0]["readers"][0]

    def test_a_symbol_of_4096_bytes_is_demangled(self):
        self.assertEqual(self.reader_of("_Z1k" + "5block" * 682), f"k({', '.join(['block'] * 682)})")
        self.assertEqual(self.reader_of("_Z1k" + "5block" * 682 + "i")[:5], "_Z1k5")

    def test_a_spelling_that_doubles_again_and_again_is_given_up(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        kernel = "_Z1k1pIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits) + "5block" * 170
        self.assertEqual(self.reader_of(kernel), kernel)

    def test_no_line_is_very_long(self):
        name = "n" * 6000
        path = write("k.ptx", ptx(f".const .u32 {name};", f"ld.const.u32 %r1, [{name}];").replace(" k(", f" k{name}("))
        for arguments in (["ls"], ["ls", "--all"], ["diff", SAMPLE], ["check", "--budget", "0"]):
            lines = [line for line in cbank(*arguments, path).stdout.splitlines() if "fix:" not in line]
            self.assertLess(max(map(len, lines)), 260, arguments)


class Explain(unittest.TestCase):
    def test_a_page_is_plain_text(self):
        done = cbank("explain", "private-copy")
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r"(?s)^private-copy\n\nCause\. .*\n    -static __constant__ .*Fix\. ")
        self.assertNotRegex(done.stdout, r"```|\*\*|\]\(")
        self.assertNotIn("|", cbank("explain", "not-analysed").stdout)

    def test_a_wrong_name_lists_the_rules(self):
        done = cbank("explain", "private-copies")
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertEqual(done.stderr.split("\n", 1),
                         ["cbank: there is no rule 'private-copies'; the rules are", cbank("explain").stdout])

    def test_every_rule_has_a_page_and_every_page_a_rule(self):
        rules = [line.split()[0] for line in cbank("explain").stdout.splitlines()]
        self.assertCountEqual(rules, [page.stem for page in PAGES.glob("*.md")])
        described = json.loads(cbank("check", SAMPLE, "--format", "sarif").stdout)["runs"][0]["tool"]["driver"]["rules"]
        for rule, help_ in zip(rules, described):
            text = cbank("explain", rule).stdout
            self.assertRegex(text, r"(?s)Cause\..*Example\..*Fix\.", rule)
            self.assertEqual(help_["help"]["text"], text)


if __name__ == "__main__":
    main()
