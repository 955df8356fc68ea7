"""The example on each rule's page draws that rule's finding, and the fix that it shows cures it.

An example is a whole program, as a diff from the faulty one to the right one. The comment before it,
`<!-- example: check run -->`, names the checkers that must find the fault. In it, a line `// NAME.cu`
begins a file, and lines after "$ " build it in place of `nvcc main.cu -o app`. The sentence "It should
print `TEXT`" gives the output.
"""

import re
import unittest

import workshop

PAGES = {path.stem: path.read_text() for path in sorted(workshop.SOURCE.glob("docs/rules/*.md"))}
EXAMPLE = re.compile(r"^<!-- example: ([a-z ]+) -->\n```diff\n(.*?)^```", re.DOTALL | re.MULTILINE)


def build(diff, sign):
    """Gives the folder, and the file in it to check."""
    folder, name, commands = workshop.new_folder(), "main.cu", []
    for line in (line[1:] for line in diff.splitlines() if line[:1] in (sign, " ", "")):
        if line.startswith("$ "):
            commands.append(line.removeprefix("$ "))
        elif begun := re.fullmatch(r"// (\w+\.cuh?)", line):
            name = begun[1]
        else:
            with (folder / name).open("a") as file:
                file.write(line + "\n")
    workshop.build("\n".join(commands or ["nvcc *.cu -o app"]), folder)
    return folder, "app" if (folder / "app").exists() else "*.o"


def rules_in(report):
    return {found["rule"] for found in report["findings"]}


class WithoutGpu(unittest.TestCase):
    def require_found_by_run(self, rule, folder):
        pass

    def require_right(self, folder, output):
        pass

    def follow(self, rule):
        checkers, diff = EXAMPLE.search(PAGES[rule]).groups()
        output = re.search(r"It should\sprint\s`([^`]*)`", PAGES[rule])[1]
        folder, built = build(diff, "-")
        if "check" in checkers:
            self.assertIn(rule, rules_in(workshop.check(built, folder)))
        if "run" in checkers:
            self.require_found_by_run(rule, folder)
        folder, built = build(diff, "+")
        self.assertEqual(workshop.check(built, folder)["findings"], [])
        self.require_right(folder, output)

    def test_every_rule_has_a_page(self):
        listed = workshop.shell("cbank explain", workshop.SCRATCH).stdout
        self.assertEqual({line.split()[0] for line in listed.splitlines()}, set(PAGES))

    def test_each_example_is_found_and_cured(self):
        workshop.for_each(self, {rule: rule for rule in PAGES}, self.follow)


class OnGpu(WithoutGpu):
    def require_found_by_run(self, rule, folder):
        report, done = workshop.watch("./app", folder)
        self.assertIn(rule, {found["rule"] for found in workshop.above_notes(report)}, done)
        self.assertEqual(done.returncode, 1, done)

    def require_right(self, folder, output):
        workshop.require_right("./app", folder, output)


if __name__ == "__main__":
    unittest.main()
