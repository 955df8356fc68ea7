"""Each faulty case is cured by what a checker prints for it: by every alternative that is an edit.

Without a GPU, the findings of `cbank run` come from recorded traces, and the mended program must
build and pass `cbank check`. On a GPU it must also be right, and pass `cbank run`.
"""

import copy
import json
import unittest

import remedies
import workshop

CASES = {path.parent.name: (path.parent / "bug", json.loads(path.read_text()))
         for path in sorted(workshop.SOURCE.glob("tests/cases/*/case.json")) if any(path.parent.glob("bug/*.cu"))}
# Their fixes need the author's knowledge. The page of each one's rule has such a fix, which is run.
BY_HAND = {
    "float-sized-copy", "freed-buffer-in-constant", "graph-dead-stack-source", "graph-missing-edge",
    "graph-skipped-upload", "host-pointer-in-array", "host-pointer-in-struct", "host-writes-stand-in",
    "layout-host-device", "mask-outgrew-array", "memcpy-to-stand-in", "pinned-source-reused", "read-past-end",
    "upload-before-main", "upload-once-then-reset", "vtable-in-constant"}


def build(program, case, links=True):
    """Gives the folder, and the files in it to check."""
    sources, folder = workshop.new_folder(), workshop.new_folder()
    for name, text in program.files.items():
        (sources / name).write_text(text)
    flags = " ".join(["-w -g", *program.flags])
    includes = f"$(pkg-config --cflags {program.package})" if program.package else ""
    libraries = f"$(pkg-config --libs {program.package})" if program.package else ""
    command = program.files.get("build.sh") or (
        f"nvcc -std=c++17 -arch=sm_90 {case['nvcc_flags']} $SRC/*.cu {'-o app' if links else '-c'}")
    workshop.build(f'SRC={sources}; export NVCC_APPEND_FLAGS="{flags} {includes} {libraries}"\n'
                   f'c++() {{ command c++ "$@" {includes} {libraries.replace("-banks", "")}; }}\n{command}', folder)
    return folder, " ".join(path.name for path in folder.iterdir())


def with_fixes(faulty, report):
    """A program for each alternative of the fixes that are edits."""
    fixes = [(found, found["fix"].split("\nOr ")) for found in workshop.above_notes(report)]
    for choice in range(max((len(ways) for _, ways in fixes), default=0)):
        program = copy.deepcopy(faulty)
        # Every one is tried, and `any` would stop at the first.
        followed = [remedies.follow(program, found, ways[min(choice, len(ways) - 1)]) for found, ways in fixes]
        if any(followed):
            yield program


def mended(faulty, report):
    """A program for each way of following the whole report."""
    fixed = list(with_fixes(faulty, report))
    if not report["cures"]:
        return fixed
    (cure,) = report["cures"]
    ways = []
    for program in fixed or [faulty]:
        as_user, as_maintainer = copy.deepcopy(program), copy.deepcopy(program)
        as_user.command = cure["command"].replace("PROGRAM", faulty.command)
        remedies.add_line(as_maintainer, cure)
        ways += [as_user, as_maintainer]
    return ways


class WithoutGpu(unittest.TestCase):
    def watch(self, name, _folder):
        return workshop.check(workshop.SOURCE / f"tests/watch/traces/{name}.bug.jsonl", workshop.SCRATCH)

    def require_right(self, program, folder, case):
        pass

    def follow(self, name):
        source, case = CASES[name]
        faulty = remedies.Program({path.name: path.read_text() for path in source.iterdir()})
        needs_build = "check" in case["found_by"] or isinstance(self, OnGpu)
        folder, built = build(faulty, case, case.get("bug_links", True)) if needs_build else (None, None)
        programs = []
        for checker in case["found_by"]:
            report = workshop.check(built, folder) if checker == "check" else self.watch(name, folder)
            ways = mended(faulty, report)
            self.assertEqual(bool(ways), name not in BY_HAND, [found["fix"] for found in report["findings"]])
            programs += [way for way in ways if way not in programs]
        for program in programs:
            if program.files == faulty.files:  # It is run under `cbank isolate`.
                self.require_right(program, folder, case)
                continue
            place, rebuilt = build(program, case)
            left = [found["message"] for found in workshop.above_notes(workshop.check(rebuilt, place))
                    if found["symbol"] not in case.get("not_reentrant", []) or found["rule"] == case["rule"]]
            self.assertEqual(left, [], program)
            self.require_right(program, place, case)

    def test_the_printed_fix_cures(self):
        workshop.for_each(self, {name: name for name in CASES}, self.follow)


class OnGpu(WithoutGpu):
    def watch(self, _name, folder):
        report, done = workshop.watch("./app", folder)
        self.assertEqual(done.returncode, 1, done)
        return report

    def require_right(self, program, folder, case):
        workshop.require_right(program.command, folder, case["right_output"])


if __name__ == "__main__":
    unittest.main()
