"""Follows a page of the manual as its reader would: block by block, in one shell's environment.

A comment on the line before each code block says what is done with it:

  <!-- file: NAME -->       saves the block as NAME; or, for a `diff` block, edits NAME as it shows
  <!-- run -->              runs each line after "$ ", and compares the output; "..." stands for any text
  <!-- run on a GPU -->
  <!-- install -->          runs each line, which may use the network; only the wheel's test does this
  <!-- compiled -->         a page's blocks are one file, in order, which must draw no warning
  <!-- excerpt of PATH -->  that file of the project has each line
  <!-- example: ... -->     see tests/advice/test_pages.py
"""

import re
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/**/*.md")])


def blocks(page):
    """The mark, the language and the text of each."""
    return re.findall(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def edit(path, diff):
    text = path.read_text()
    for hunk in diff.split("@@\n"):
        old, new = ("".join(line[1:] or "\n" for line in hunk.splitlines(True) if line[0] != sign) for sign in "+-")
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    path.write_text(text)


def follow(page, folder, environment, marks):
    """`folder` stands for the checkout, and gets its examples."""
    (folder / "examples").symlink_to(SOURCE / "examples")
    saved = folder / "environment"
    for mark, language, text in blocks(page):
        if mark.startswith("file: "):
            path = folder / mark.removeprefix("file: ")
            edit(path, text) if language == "diff" else path.write_text(text)
        if mark not in marks:
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
            done = subprocess.run(["bash", "-c", f"trap 'env -0 >\"{saved}\"' EXIT; {command}"], cwd=folder, env=environment,
                                  text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            environment = dict(entry.split("=", 1) for entry in saved.read_text().split("\0") if entry)
            folder = Path(environment["PWD"])
            pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)))
            is_as_shown = done.returncode == 0 if mark == "install" else re.fullmatch(pattern, done.stdout, re.DOTALL)
            assert is_as_shown, f"{page.name}\n$ {command}\n{done.stdout}"
