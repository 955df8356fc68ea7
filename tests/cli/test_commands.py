"""The command line, on PTX that the tests write. Needs no CUDA toolkit."""

import json
import os
import pty
import subprocess
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

from support import HERE, cbank, findings, fresh, main, ptx, report, run, tool, write

TABLE = ".const .align 4 .b8 table[1024] = {1};"
SCALE = ".const .align 4 .u32 _ZN3sim5scaleE = 2;"
SPARE = ".const .align 8 .b8 spare[40000];"
READS = """
ld.const.u32 %r1, [_ZN3sim5scaleE];
mov.u32 %r2, %tid.x;
mov.u32 %r3, table;
add.u32 %r3, %r3, %r2;
ld.const.u8 %r1, [%r3];"""
TEXT = ptx(SCALE + TABLE + SPARE, READS)
SAMPLE = write("sample.ptx", TEXT)
DIVERGENT = ("warning", "divergent-index", "table")
UNUSED = ("note", "unused", "spare")
NO_HOST = ("note", "not-analysed", None)


def on_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    command = [tool("COMMAND"), *map(str, arguments)]
    subprocess.run(command, stdout=theirs, env={"TERM": "xterm", **environment}, check=False)
    text = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return text


class Ls(unittest.TestCase):
    def test_json(self):
        (module,) = report("ls", SAMPLE)["modules"]
        (image,) = module["images"]
        self.assertEqual((module["source"], image["arch"]), ("sample.ptx", "compute_90"))
        self.assertEqual(image["bank_bytes"], 41032)
        self.assertEqual(
            [(constant["name"], constant["offset"], constant["size"], constant["readers"])
             for constant in image["constants"]],
            [("sim::scale", 0, 4, ["k"]), ("table", 4, 1024, ["k"]), ("spare", 1032, 40000, [])],
        )

    def test_text_has_a_bar_and_the_largest_constant_first(self):
        text = cbank("ls", SAMPLE).stdout
        self.assertRegex(text, r"█{12}▌·{7} 41,032 B  62.6% +sample.ptx +compute_90")
        self.assertRegex(text, r"40,000 +1 +spare +none\n +1,024 +1 +table +k\n +4 +1 +sim::scale")

    def test_a_long_list_is_cut_unless_all_is_asked_for(self):
        path = write("many.ptx", ptx("".join(f".const .u32 c{i};" for i in range(500))))
        self.assertIn("and 480 more constants", cbank("ls", path).stdout)
        self.assertEqual(cbank("ls", "--all", path).stdout.count(" none\n"), 500)

    def test_svg(self):
        picture = fresh("map.svg")
        self.assertEqual(cbank("ls", SAMPLE, "--svg", picture).returncode, 0)
        tips = [title.text for title in xml.parse(picture).findall(".//{*}title")]
        self.assertIn("spare: 40,000 bytes at offset 1,032", tips)

    def test_an_svg_that_cannot_be_written(self):
        done = cbank("ls", SAMPLE, "--svg", fresh("missing") / "map.svg")
        self.assertEqual(done.returncode, 2)
        self.assertIn("map.svg: No such file or directory", done.stderr)

    def test_colour_only_on_a_terminal(self):
        for command in ("ls", "check"):
            self.assertIn("\x1b[", on_terminal(command, SAMPLE))
            self.assertNotIn("\x1b", on_terminal(command, SAMPLE, NO_COLOR="1"))
            self.assertNotIn("\x1b", cbank(command, SAMPLE).stdout)

    def test_names_stay_text(self):
        path = write("a\x1b[2J<b>&\u202e.ptx", TEXT)
        picture = fresh("map.svg")
        outputs = [cbank("ls", path, "--svg", picture).stdout, cbank("diff", path, write("e.ptx", ptx(""))).stdout]
        outputs += [cbank("check", path, "--format", form).stdout for form in ("text", "json", "sarif")]
        outputs.append("".join(xml.parse(picture).getroot().itertext()))
        for text in outputs:
            self.assertNotRegex(text, "[\x1b\u202e]")
        self.assertIn(r"a\x1b[2J<b>&", outputs[-1])
        self.assertEqual(report("ls", path)["modules"][0]["file"], str(path))


class Check(unittest.TestCase):
    def test_fail_on(self):
        self.assertEqual(findings(SAMPLE), {DIVERGENT, UNUSED, NO_HOST})
        for level, status in (("error", 0), ("warning", 1), ("note", 1)):
            self.assertEqual(cbank("check", SAMPLE, "--fail-on", level).returncode, status)

    def test_budget(self):
        for budget, status in (("41032", 0), ("41031", 1), ("41K", 0), ("40 KiB", 1), ("0", 1)):
            self.assertEqual(cbank("check", SAMPLE, "--budget", budget, "--fail-on", "error").returncode, status, budget)
        self.assertIn(("error", "bank-overflow", "spare"), findings(SAMPLE, "--budget", "1k"))

    def test_ptx_past_the_bank(self):
        path = write("big.ptx", ptx(".const .b8 big[65537];"))
        self.assertIn(("error", "bank-overflow", "big"), findings(path))

    def test_ignore(self):
        for pattern in ("divergent-index", "table", "divergent-index:tab*"):
            self.assertEqual(findings("--ignore", pattern, SAMPLE), {UNUSED, NO_HOST})

    def test_bad_usage(self):
        for arguments, cause in (
            (["--budget", "lots"], "'lots' is not a size"),
            (["--budget", "65K"], "from 0 to 64K"),
            (["--budget", "-1"], "--budget"),
            (["--ignore", "private-copies"], "there is no rule 'private-copies'"),
            (["--fail-on", "fatal"], "--fail-on"),
            (["--format", "yaml"], "--format"),
        ):
            done = cbank("check", SAMPLE, *arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(cause, done.stderr)

    def test_sarif_fits_its_schema(self):
        inputs = (write("a b#.ptx", TEXT), write("notes.txt", "hello"), tool("COMMAND"))
        document = json.loads(cbank("check", *inputs, "--format", "sarif").stdout)
        # One of the schema's patterns has a stray bracket, which JavaScript's dialect refuses.
        run(tool("CHECK_JSONSCHEMA"), "--regex-variant=python", "--schemafile", tool("SARIF_SCHEMA"),
            write("report.json", json.dumps(document)))
        self.assertEqual(len(document["runs"][0]["results"]), 3)


class Baseline(unittest.TestCase):
    def setUp(self):
        self.path = fresh("baseline.json")
        self.assertEqual(cbank("check", SAMPLE, "--write-baseline", self.path).returncode, 0)

    def test_only_new_findings_remain(self):
        grown = write("moved.ptx", ptx(SCALE + TABLE + SPARE + ".const .u32 extra;", READS))
        self.assertEqual(findings(grown, "--baseline", self.path), {("note", "unused", "extra")})

    def test_as_saved_on_windows(self):
        saved = write("saved.json", "\ufeff" + self.path.read_text().replace("\n", "\r\n"))
        self.assertEqual(findings(SAMPLE, "--baseline", saved), set())

    def test_a_bad_one_is_named(self):
        for path in (fresh("missing.json"), write("cut.json", self.path.read_text()[:60])):
            done = cbank("check", SAMPLE, "--baseline", path)
            self.assertEqual(done.returncode, 2)
            self.assertIn(str(path), done.stderr)

    def test_it_is_kept_when_an_input_fails(self):
        before = self.path.read_text()
        done = cbank("check", fresh("missing"), "--write-baseline", self.path)
        self.assertEqual((done.returncode, self.path.read_text()), (2, before))


class Diff(unittest.TestCase):
    def test_changes(self):
        after = write("sample.ptx", ptx(SCALE + TABLE.replace("1024", "2048") + ".const .u32 fresh;"))
        (change,) = report("diff", SAMPLE, after)["changes"]
        self.assertEqual((change["change"], change["old_bytes"], change["new_bytes"]), ("shrank", 41032, 2056))
        self.assertEqual(
            [tuple(constant.values()) for constant in change["constants"]],
            [("spare", "removed", 40000, None), ("table", "grew", 1024, 2048), ("fresh", "added", None, 4)],
        )
        self.assertRegex(cbank("diff", SAMPLE, after).stdout, r"grew +\+1,024 B +table +1,024 -> 2,048")
        self.assertEqual(cbank("diff", SAMPLE, after).returncode, 0)
        self.assertEqual(cbank("diff", SAMPLE, after, "--exit-code").returncode, 1)

    def test_no_change(self):
        done = cbank("diff", SAMPLE, write("renamed.ptx", TEXT), "--exit-code")
        self.assertEqual((done.returncode, done.stdout), (0, "no change in constant memory\n"))

    def test_an_unreadable_side_is_not_a_change(self):
        done = cbank("diff", SAMPLE, write("cut.ptx", TEXT[:-9]))
        self.assertEqual((done.returncode, done.stdout), (2, ""))


class Help(unittest.TestCase):
    SOURCES = HERE.parent.parent / "src" / "cli"

    def complete(self, *words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _cbank; echo "${COMPREPLY[@]}"'
        return run("bash", "-c", script, self.SOURCES / "completion.bash", tool("COMMAND"), *words).split()

    def test_completion(self):
        self.assertEqual(self.complete("ch"), ["check"])
        self.assertEqual(self.complete("check", "--b"), ["--budget", "--baseline"])
        self.assertEqual(self.complete("ls", "--format", ""), ["text", "json"])
        self.assertEqual(self.complete("explain", "priv"), ["private-copy"])
        self.assertEqual(self.complete("run", "--", "app", "--f"), [])

    def test_the_manual_has_every_option(self):
        manual = (self.SOURCES / "cbank.1").read_text().replace("\\-", "-")
        for command in ("ls", "check", "diff", "run", "isolate"):
            for option in set(self.complete(command, "--")) - {"--help"}:
                self.assertIn(option, manual)


class Inputs(unittest.TestCase):
    def test_ptx_as_saved_on_windows(self):
        saved = write("sample.ptx", "\ufeff" + TEXT.replace("\n", "\r\n"))
        images = [report("ls", path)["modules"][0]["images"] for path in (SAMPLE, saved)]
        self.assertEqual(images[0], images[1])

    def test_a_bad_file_is_named_and_the_rest_are_reported(self):
        program = Path(tool("COMMAND")).read_bytes()
        for path, cause in (
            (fresh("missing"), "No such file"),
            (write("empty", ""), "empty"),
            (write("notes.txt", "hello"), "not an executable"),
            (write("app.exe", "MZ"), "Windows"),
            (write("wide.ptx", TEXT.encode("utf-16")), "UTF-16"),
            (write("cut.ptx", TEXT[:-9]), "ends within a function"),
            (write("huge.ptx", ptx(".const .b64 x[99999999999][99999999999];")), "16 MiB limit"),
            (write("cut", program[: len(program) // 2]), "cut or damaged"),
            (Path(os.devnull), "not a regular file"),
            (fresh("none").parent, "no binaries"),
        ):
            for command in ("ls", "check"):
                done = cbank(command, path, SAMPLE)
                self.assertEqual(done.returncode, 2)
                self.assertRegex(done.stderr, f"^cbank: {path}: .*{cause}")
                self.assertIn("spare", done.stdout)

    def test_a_binary_without_cuda_code(self):
        for command in ("ls", "check"):
            done = cbank(command, tool("CMAKE"))
            self.assertEqual(done.returncode, 0)
            self.assertIn("has no CUDA code", done.stdout)

    def test_a_folder_gives_each_binary_once(self):
        folder = fresh("build")
        (folder / "sub").mkdir(parents=True)
        (folder / "sub" / "a.ptx").write_text(TEXT)
        (folder / "sub" / "same.ptx").symlink_to("a.ptx")
        (folder / "sub" / "loop").symlink_to(folder)
        (folder / "notes.txt").write_text("hello")
        listing = report("ls", folder)
        self.assertEqual(([module["source"] for module in listing["modules"]], listing["failures"]),
                         (["a.ptx"], []))

    def test_a_file_named_twice_is_read_once(self):
        self.assertEqual(report("check", SAMPLE, SAMPLE.parent, f"{SAMPLE.parent}/./sample.ptx"),
                         report("check", SAMPLE))

    def test_a_name_in_brackets_is_one_file(self):
        folder = write("[1,2]", TEXT).parent
        done = cbank("ls", "[1,2]", "--svg", "[3,4]", cwd=folder)
        self.assertEqual((done.returncode, done.stdout[:6]), (0, "[1,2]:"))
        self.assertTrue((folder / "[3,4]").exists())

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([tool("COMMAND"), "ls", SAMPLE], stdout=full, stderr=subprocess.PIPE,
                                  check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"No space left", done.stderr)


if __name__ == "__main__":
    main()
