"""cbank trim marks the copies that nothing reads, and no other."""

import functools
import os
import re
import resource
import shutil
import signal
import unittest
from pathlib import Path

import reading_back
from support import HERE, PROGRAMS, cbank, fresh, main, nvcc, objects, run, stripped, tool, write

ROOT = HERE.parent.parent
INCLUDE = f"-I{ROOT}/include"
UNTRIMMED = "5 5 5 "
TRIMMED = "4 1 1 "


def runtime():
    folder = Path(tool("LIBRARY")).parent
    return (f"-L{folder}", "-lcbank-banks", "-lcbank", "-Xlinker", f"@{folder}/cbank-banks.flags",
            "-Xlinker", f"-rpath={folder}")


def copy_of(path):
    return Path(shutil.copy(path, fresh(path.name)))


def program(*flags, linking=()):
    parts = objects(PROGRAMS / "trim", INCLUDE, *flags)
    return copy_of(nvcc("app", *flags, *parts, *runtime(), *linking))


def trim(*arguments):
    done = cbank("trim", *arguments)
    assert (done.returncode, done.stderr) == (0, ""), done
    return done.stdout


@functools.cache
def reading_back_at(level):
    ways, start = reading_back_sources()
    flags = ("-c", "-arch=compute_75", INCLUDE)
    return nvcc("app", nvcc("ways.o", *flags, level, ways), nvcc("main.o", *flags, start), *runtime())


reading_back_sources = functools.cache(reading_back.sources)


class Trim(unittest.TestCase):
    def test_it_marks_what_nothing_reads_and_says_what_it_kept(self):
        app = program("-arch=sm_90", "-O2")
        self.assertEqual(run(app), UNTRIMMED)
        self.assertEqual(trim(app).splitlines(), [
            f"{app}: trimmed 9 of 15 copies",
            "  level: a set writes 4 of 5 copies",
            "    1 kept: host code may read it through CUDA's own calls",
            "    1 kept: its host address goes where cbank cannot follow",
            "  rows: a set writes 1 of 5 copies",
            "  unread: a set writes 1 of 5 copies",
            "    1 kept: its host address goes where cbank cannot follow"])
        self.assertEqual(run(app), TRIMMED)

    def test_it_keeps_every_copy_that_can_be_read_back(self):
        for level in ("-O0", "-O2"):
            built = reading_back_at(level)
            for app in (copy_of(built), stripped(built)):
                written = dict(re.findall(r"(\w+): a set writes (\d) of 2", trim(app)))
                with self.subTest(level=level, app=app):
                    self.assertEqual([way for n, way in enumerate(reading_back.WAYS)
                                      if written[f"way_{n}"] != "2"], [])
                    harmless = [written[f"harmless_{n}"] for n in range(len(reading_back.HARMLESS))]
                    self.assertEqual(harmless[level == "-O0":], ["1"] * len(harmless[level == "-O0":]))

    def test_every_kind_of_linked_file(self):
        optimised = ("-arch=sm_90", "-O2")
        apps = {"stripped": stripped(program(*optimised)),
                "PTX alone": program("-arch=compute_75", "-O2"),
                "not position-independent": program(*optimised, linking=("-Xcompiler=-no-pie",))}
        for linker in ("gold", "lld", "mold"):
            if shutil.which(f"ld.{linker}"):
                apps[linker] = program(*optimised, linking=(f"-Xcompiler=-fuse-ld={linker}",))
        for name, app in apps.items():
            with self.subTest(name):
                trim(app)
                self.assertEqual(run(app), TRIMMED)

    def test_unoptimised_code_leaves_more_doubt(self):
        app = program("-arch=sm_90")
        trim(app)
        self.assertEqual(run(app), "4 1 2 ")

    def test_without_evidence_every_copy_stays(self):
        mixed = ("-gencode=arch=compute_75,code=compute_75", "-gencode=arch=compute_90,code=sm_90")
        app = program(*mixed)
        before = app.read_bytes()
        self.assertIn("5 kept: the module has sm_90 without its PTX. Build for compute_90", trim(app))
        self.assertEqual(app.read_bytes(), before)
        self.assertIn("5 kept: the debug information of -G", trim(program("-arch=sm_90", "-G")))
        linked = program("-arch=sm_90", "-rdc=true")
        self.assertIn("trimmed 0 of 3 copies", trim(linked))

    def test_a_read_on_one_architecture_counts(self):
        source = write("sometimes.cu", f"""#include "{PROGRAMS}/trim/shared.cuh"
            __global__ void sometimes(int* out) {{
            #if __CUDA_ARCH__ == 750
              *out = unread;
            #endif
            }}""")
        both = [f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in (75, 90)]
        first, second = (nvcc(name, "-c", INCLUDE, *both, copy_of(source)) for name in ("a.o", "b.o"))
        app = program("-arch=sm_90", "-O2",
                      linking=(first, second, "-Xlinker", "--allow-multiple-definition"))
        self.assertIn("unread: a set writes 3 of 7", trim(app))

    def test_it_is_safe_to_repeat_and_a_dry_run_changes_nothing(self):
        app = program("-arch=sm_90", "-O2")
        app.chmod(0o750)
        link = app.with_name("link")
        link.symlink_to(app)
        before = app.read_bytes()
        self.assertIn("would trim 9 of 15", trim("--dry-run", app))
        self.assertEqual(app.read_bytes(), before)
        trim(link)
        once = app.stat()
        self.assertEqual(sum(a != b for a, b in zip(before, app.read_bytes())), 9)
        self.assertIn("already trimmed 9 of 15", trim(app))
        self.assertEqual((app.stat().st_ino, app.stat().st_mode), (once.st_ino, 0o100750))
        self.assertTrue(link.is_symlink())

    def test_a_failed_write_leaves_the_file_whole(self):
        def little_room():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        app = program("-arch=sm_90", "-O2")
        before = app.read_bytes()
        done = cbank("trim", app, preexec_fn=little_room)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn("File too large", done.stderr)
        self.assertEqual((app.read_bytes(), os.listdir(app.parent)), (before, ["app"]))

    def test_other_files_are_named_and_do_not_stop_the_rest(self):
        app = program("-arch=sm_90", "-O2")
        for path, cause in [(objects(PROGRAMS / "trim", INCLUDE, "-arch=sm_90", "-O2")[0], "linked"),
                            (write("text", "words"), "linked"), (write("empty", ""), "linked"),
                            (write("cut", app.read_bytes()[:50000]), "cut or damaged"),
                            (fresh("absent"), "No such file"), (app.parent, "")]:
            with self.subTest(path.name):
                done = cbank("trim", path, app)
                self.assertEqual(done.returncode, 2)
                self.assertRegex(done.stderr, f"{path.name}.*{cause}")
                self.assertIn("9 of 15", done.stdout)
        self.assertIn("skipped: it declares no cbank constant", trim(copy_of(Path(tool("COMMAND")))))

    def test_the_cmake_function(self):
        parts = " ".join(f'"{path}"' for path in objects(PROGRAMS / "trim", INCLUDE, "-arch=sm_90", "-O2"))
        source = write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.25)
            project(user LANGUAGES CXX)
            include("{ROOT}/cmake/cbank_trim.cmake")
            add_executable(cbank::cli IMPORTED)
            set_target_properties(cbank::cli PROPERTIES IMPORTED_LOCATION "{tool("COMMAND")}")
            add_executable(app {parts})
            set_target_properties(app PROPERTIES LINKER_LANGUAGE CXX)
            target_link_libraries(app PRIVATE "{" ".join(runtime())}" "{tool("CUDART")}")
            cbank_trim(app)""").parent
        run(tool("CMAKE"), "-S", source, "-B", source / "build", "-G", "Ninja")
        run(tool("CMAKE"), "--build", source / "build")
        self.assertEqual(run(source / "build/app"), TRIMMED)


class OnGpu(unittest.TestCase):
    def test_every_way_to_read_a_copy_back_gives_the_value(self):
        app = copy_of(reading_back_at("-O2"))
        trim(app)
        self.assertEqual(run(app, "on the GPU"), "")

    def test_no_result_changes(self):
        app = program("-arch=compute_75", "-O2")
        plugin = copy_of(nvcc("plugin.so", "-shared", "-Xcompiler=-fPIC", "-arch=compute_75", INCLUDE,
                              PROGRAMS / "trim/plugin/plugin.cu", *runtime()))
        results = "| 301 1 1 1 1 20 21 20 1 402 401\n"
        self.assertEqual(run(app, plugin), UNTRIMMED + results)
        trim(app, plugin)
        self.assertEqual(run(app, plugin), TRIMMED + results)


if __name__ == "__main__":
    main()
