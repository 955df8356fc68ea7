"""The manual is true: its links lead somewhere, its C++ compiles, and its guides can be followed.

A comment on the line before a code block says what the test does with it:

  <!-- compiled -->     a page's blocks are one file, in order, which must draw no warning
  <!-- file: NAME -->   saves the block as NAME; or, for a `diff` block, edits NAME as it shows
  <!-- run -->          runs each line after "$ ", and compares the output; "..." stands for any text
  <!-- run on a GPU -->
"""

import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/**/*.md")])
BLOCK = re.compile(r"^<!-- ([^\n]*) -->\n```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# tests/examples/test_port.py follows the other guide.
FOLLOWED = [SOURCE / "README.md", *sorted(set(SOURCE.glob("docs/guides/*.md")) - {SOURCE / "docs/guides/zeros.md"})]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", re.sub(r"`[^`\n]*`", "x", prose(page))):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings])


class Snippets(unittest.TestCase):
    def test_they_compile(self):
        pages = {page.name: [text for mark, _, text in BLOCK.findall(page.read_text()) if mark == "compiled"]
                 for page in PAGES}
        self.assertTrue(pages["banks.md"] and pages["reference.md"])
        for name, blocks in pages.items():
            if not blocks:
                continue
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                Path(folder, "page.cu").write_text("\n".join(blocks))
                done = subprocess.run(
                    ["nvcc", "-std=c++14", "-arch=sm_90", "-Xcompiler=-Wall,-Wextra",
                     f"-I{SOURCE}/include", f"-I{SOURCE}/examples", "-c", "page.cu"],
                    cwd=folder, capture_output=True, text=True, check=False)
                self.assertEqual((done.returncode, done.stderr), (0, ""))


class Guides(unittest.TestCase):
    """Each in an empty folder, with an install outside the checkout."""

    marks = ("run",)

    def edit(self, path, diff):
        text = path.read_text()
        for hunk in diff.split("@@\n"):
            old, new = ("".join(line[1:] or "\n" for line in hunk.splitlines(True) if line[0] != sign) for sign in "+-")
            self.assertEqual(text.count(old), 1, old)
            text = text.replace(old, new)
        path.write_text(text)

    def follow(self, page, folder, environment):
        folder.mkdir()
        (folder / "examples").symlink_to(SOURCE / "examples")
        commands = 0
        for mark, language, text in BLOCK.findall(page.read_text()):
            if mark.startswith("file: "):
                path = folder / mark.removeprefix("file: ")
                self.edit(path, text) if language == "diff" else path.write_text(text)
            elif mark in self.marks:
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                    output = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, text=True, check=False,
                                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
                    pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)))
                    self.assertTrue(re.fullmatch(pattern, output, re.DOTALL), f"{page.name}\n$ {command}\n{output}")
                    commands += 1
        self.assertGreater(commands, 0, page.name)

    def test_each_gives_the_output_that_it_shows(self):
        with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
            prefix = Path(name, "install")
            subprocess.run(["cmake", "--install", os.environ["CBANK_BUILD"], "--prefix", prefix],
                           stdout=subprocess.DEVNULL, check=True)
            environment = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}",
                                        "PKG_CONFIG_PATH": str(next(prefix.glob("lib*/**/pkgconfig")))}
            for outcome in [pool.submit(self.follow, page, Path(name, page.stem), environment) for page in FOLLOWED]:
                with self.subTest():
                    outcome.result()


class GuidesOnGpu(Guides):
    marks = ("run", "run on a GPU")


if __name__ == "__main__":
    unittest.main()
