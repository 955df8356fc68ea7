"""The manual is true: its links lead somewhere, and each block works as reader.py describes."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from reader import PAGES, SOURCE, blocks, follow

README = SOURCE / "README.md"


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
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings])


class Marks(unittest.TestCase):
    def test_no_block_goes_untested(self):
        for page in PAGES:
            for mark, language, text in blocks(page):
                with self.subTest(page=page.name, block=text[:60]):
                    if language != "mermaid":
                        self.assertRegex(mark, "^(file: .+|run|run on a GPU|install|compiled|excerpt of .+|example: .+)$")
                    if mark.startswith("excerpt of "):
                        self.assertIn(text.strip(), (SOURCE / mark.removeprefix("excerpt of ")).read_text())


class Installed(unittest.TestCase):
    """Each page is tried in an empty folder, with an install outside the checkout."""

    marks = ("run",)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        build, prefix = os.environ["CBANK_BUILD"], self.scratch / "install"
        subprocess.run(["cmake", "--install", build, "--prefix", prefix], stdout=subprocess.DEVNULL, check=True)
        self.environment = os.environ | {
            "PATH": f"{prefix}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(next(prefix.glob("lib*/**/pkgconfig"))),
            "PYTHONPATH": os.pathsep.join([f"{build}/python", *filter(None, [os.environ.get("PYTHONPATH")])])}

    def folder_for(self, page):
        folder = self.scratch / page.name
        folder.mkdir()
        return folder

    def for_each(self, pages, step):
        self.assertTrue(pages)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for page, outcome in [(page, pool.submit(step, page, self.folder_for(page))) for page in pages]:
                with self.subTest(page.name):
                    outcome.result()


def pages_with(*marks):
    return [page for page in PAGES if any(mark in marks for mark, _, _ in blocks(page))]


class Snippets(Installed):
    def compile(self, page, folder):
        (folder / "page.cu").write_text("\n".join(text for mark, _, text in blocks(page) if mark == "compiled"))
        done = subprocess.run("nvcc -std=c++14 -Xcompiler=-Wall,-Wextra page.cu -shared -Xcompiler=-fPIC -Xlinker=-z,defs "
                              "$(pkg-config --cflags --libs cbank-banks)",
                              shell=True, cwd=folder, env=self.environment, capture_output=True, text=True, check=False)
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_they_compile_and_link(self):
        self.for_each(pages_with("compiled"), self.compile)


class Guides(Installed):
    def test_each_gives_the_output_that_it_shows(self):
        self.for_each([page for page in pages_with(self.marks[-1]) if page != README],
                      lambda page, folder: follow(page, folder, self.environment, self.marks))


class GuidesOnGpu(Guides):
    marks = ("run", "run on a GPU")


class Readme(Installed):
    """The wheel that CBANK_ASTRA_WHEEL names stands in for the download."""

    def test_it_gives_the_output_that_it_shows(self):
        if not os.environ.get("CBANK_ASTRA_WHEEL") or (len(self.marks) > 1 and not find_spec("astra")):
            self.skipTest("it needs CBANK_ASTRA_WHEEL, and on a GPU that package installed")
        folder, wheel = self.folder_for(README), Path(os.environ["CBANK_ASTRA_WHEEL"])
        (folder / wheel.name).symlink_to(wheel)
        follow(README, folder, self.environment, self.marks)


class ReadmeOnGpu(Readme):
    marks = GuidesOnGpu.marks


class Story(Installed):
    """What scripts/demo begins with."""

    ending = "== Cure: "

    def test_it_finds_and_proves_the_race(self):
        told = subprocess.run([SOURCE / "examples/filters/story.sh"], cwd=self.scratch, env=self.environment,
                              capture_output=True, text=True, check=False)
        self.assertEqual(told.returncode, 0, told.stdout)
        self.assertEqual(re.findall(r"^(?:error|warning)\[(.*?)\]", told.stdout, re.MULTILINE), ["not-reentrant", "race"])
        self.assertRegex(told.stdout, self.ending)


class StoryOnGpu(Story):
    ending = r"(?s)\n[1-9]\d* of 40 images wrong\n.*\n0 of 40 images wrong\n"


if __name__ == "__main__":
    unittest.main()
