"""`cbank run` as a user meets it. A stand-in sends recorded events, so no GPU is needed."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

CBANK = Path(os.environ["CBANK"])
FAKE = os.environ["CBANK_FAKE_PROGRAM"]
TRACES = Path(__file__).resolve().parent / "traces"
RACY = [FAKE, TRACES / "two-objects-two-streams.bug.jsonl"]
CLEAN = [FAKE, TRACES / "two-objects-two-streams.fixed.jsonl"]
WARNED = [FAKE, TRACES / "float-sized-copy.bug.jsonl"]
# Prints how often a signal came. Python would merge two that come close together, but not its wake-up bytes.
COUNTER = """
import os, signal, sys, time
reader, writer = os.pipe2(os.O_NONBLOCK)
signal.set_wakeup_fd(writer)
signal.signal(int(sys.argv[1]), lambda *_: None)
print(os.getpid(), flush=True)
os.set_blocking(reader, True)
first = os.read(reader, 1)
time.sleep(0.3)
os.write(writer, b"\\0")
print(len(os.read(reader, 9)))
"""


def cbank(*words, program=CBANK, **options):
    return subprocess.run([program, *words], capture_output=True, text=True, timeout=60,
                          check=False, **options)


class Run(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.scratch)

    def expect(self, done, status, text):
        self.assertIn(text, done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)

    def test_the_program_keeps_its_input_output_and_arguments(self):
        words = ["[1,2]", "", "--", "--report", "check", "a b"]
        done = cbank("run", "--", *CLEAN, "sh", "-c", 'cat; printf "<%s>" "$@"', "sh", *words,
                     input="typed")
        self.assertEqual(done.stdout, "typed" + "".join(f"<{word}>" for word in words))
        self.expect(done, 0, "no findings")

    def test_the_mark_before_the_program_is_optional(self):
        for words in (["--", "echo", "a", "--", "b"], ["echo", "a", "--", "b"],
                      ["echo", "--", "a", "--", "b"]):
            self.assertEqual(cbank("run", *words).stdout, "a -- b\n", words)
        for words in [], ["--"]:
            self.expect(cbank("run", *words), 2, "PROGRAM is required")

    def test_the_status_follows_fail_on_and_ignore(self):
        self.expect(cbank("run", "--", *RACY), 1, "main.cu:23 in Lens::enqueue")
        self.expect(cbank("run", "--ignore", "race:lens_*", "--", *RACY), 0,
                    "--ignore hides 1 finding\nno findings")
        self.expect(cbank("run", "--", *WARNED), 1, "warning[partial-write]")
        self.expect(cbank("run", "--fail-on", "error", "--", *WARNED), 0, "1 warning")

    def test_a_failing_program_is_never_a_success(self):
        self.expect(cbank("run", "--", *CLEAN, "sh", "-c", "exit 7"), 7, "exited with status 7")
        self.expect(cbank("run", "--", *CLEAN, "sh", "-c", "kill -KILL $$"), 137, "signal 9")
        self.expect(cbank("run", "--", *RACY, "sh", "-c", "kill -KILL $$"), 1, "error[race]")

    def test_signals_reach_the_program(self):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1:
            script = f"trap 'exit 42' {int(number)}; echo ready; while :; do sleep 0.02; done"
            # A shell cannot trap a signal that it inherits as ignored.
            command = ["env", "--default-signal", CBANK, "run", "--", *CLEAN, "sh", "-c", script]
            with subprocess.Popen(command, text=True, stdout=subprocess.PIPE,
                                  stderr=subprocess.PIPE) as run:
                self.assertEqual(run.stdout.readline(), "ready\n")
                run.send_signal(number)
                self.assertEqual(run.wait(timeout=60), 42)

    def counter(self, number):
        return subprocess.Popen([CBANK, "run", "--", *CLEAN, sys.executable, "-c", COUNTER, str(int(number))],
                                text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                start_new_session=True)

    def test_each_signal_arrives_once(self):
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGXCPU, signal.SIGABRT, signal.SIGRTMIN + 1):
            for send in os.kill, os.killpg:
                with self.subTest(signal=number, by=send.__name__), self.counter(number) as run:
                    run.stdout.readline()
                    send(run.pid, number)
                    self.assertEqual((run.wait(timeout=60), run.stdout.read()), (0, "1\n"))

    def test_the_program_does_not_outlive_a_killed_cbank(self):
        with self.counter(signal.SIGUSR1) as run:
            run.stdout.readline()
            run.kill()
            # The pipe ends only when the program does.
            self.assertEqual(run.communicate(timeout=60)[0], "")

    def test_a_process_that_starts_late_is_watched_or_said(self):
        late = ["sh", "-c", '(sleep "$0"; "$@") >/dev/null 2>&1 &']
        self.expect(cbank("run", "--", *CLEAN, *late, "0.3", *RACY), 1, "in 2 processes")
        done = cbank("run", "--", *CLEAN, *late, "8", "true")
        self.expect(done, 2, "not checked: what outlived the program")

    def test_a_ring_that_is_given_up_after_the_program_has_ended_is_no_gap(self):
        # Here another process holds it. The kernel may also be late to free a dead program's memory.
        program = ["sh", "-c", 'echo "$CBANK_WATCH_DIRECTORY"; read -r _']
        with subprocess.Popen([CBANK, "run", "--", *program], text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
            outside = os.environ | {"CBANK_WATCH_DIRECTORY": run.stdout.readline().strip()}
            with subprocess.Popen([FAKE, "/dev/stdin"], env=outside, text=True, stdin=subprocess.PIPE) as holder:
                holder.stdin.write(RACY[1].read_text().partition('{"event":"process_end"')[0])
                holder.stdin.flush()
                self.assertIn("error[race]", run.stderr.readline())
                run.stdin.write("\n")
                run.stdin.flush()
                time.sleep(0.3)
            self.assertNotIn("outlived", run.communicate(timeout=60)[1])
            self.assertEqual(run.returncode, 1)

    def test_an_error_is_printed_while_the_program_runs(self):
        with subprocess.Popen([CBANK, "run", "--", *RACY, "cat"], text=True, stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE) as run:
            self.assertRegex(run.stderr.readline(), r"cbank: error\[race\]: .*lens_zoom.* \(main.cu:\d+\)")
            self.assertIsNone(run.poll())
            self.assertNotIn("cbank: error", run.communicate(timeout=60)[1])

    def test_the_report_is_saved_whatever_happens_to_standard_error(self):
        for redirection in "2>&1 | true", "2>&-", "2>/dev/full":
            with self.subTest(redirection):
                report, trace = self.scratch / f"{time.time_ns()}.json", self.scratch / "trace"
                cbank("-c", f'"$@" {redirection}', "sh", CBANK, "run", "--report", report, "--record", trace,
                      "--", *RACY, "sleep", "0.2", program="sh")
                self.assertEqual(len(json.loads(report.read_text())["findings"]), 1)
                self.assertEqual(cbank("check", trace).returncode, 1)

    def test_a_report_to_standard_output_appends(self):
        log = self.scratch / "log"
        log.write_text("earlier\n")
        cbank("-c", '"$@" >>"$0"', log, CBANK, "run", "--report", "/dev/stdout", "--", *CLEAN, program="sh")
        self.assertTrue(log.read_text().startswith("earlier\n{"))

    def test_a_baseline_hides_what_it_accepts(self):
        baseline = self.scratch / "baseline.json"
        self.expect(cbank("run", "--write-baseline", baseline, "--", *RACY), 0, "now accepts 1 finding\n")
        done = cbank("run", "--baseline", baseline, "--", *RACY)
        self.expect(done, 0, "the baseline hides 1 finding\n")
        self.assertNotIn("error", done.stderr)
        self.assertEqual(cbank("check", "--baseline", baseline, RACY[1]).returncode, 0)
        self.expect(cbank("run", "--fail-on", "warning", "--baseline", baseline, "--", *WARNED), 1, "partial-write")

    def test_each_sarif_result_has_a_place(self):
        done = cbank("run", "--format", "sarif", "--", FAKE, TRACES / "green-contexts.jsonl")
        results = json.loads(done.stderr)["runs"][0]["results"]
        self.assertIn("not-analysed", {result["ruleId"] for result in results})
        for result in results:
            self.assertTrue(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])

    def test_the_program_inherits_no_blocked_signal_and_no_file(self):
        # The last seven digits are signals 1 to 28; the C library keeps 32 and 33 for itself.
        probe = ["sh", "-c", "grep -E 'Sig(Blk|Ign)' /proc/self/status | cut -c18-; ls /proc/self/fd"]
        watched = cbank("run", "--record", self.scratch / "trace", "--", *probe)
        self.assertEqual(watched.stdout, cbank(*probe[1:], program="sh").stdout)

    def test_child_processes_add_to_one_finding(self):
        report = self.scratch / "report.json"
        done = cbank("run", "--report", report, "--", "sh", "-c", '"$@" & "$@"; wait', "sh", *WARNED)
        self.expect(done, 1, "in 2 processes")
        [finding] = json.loads(report.read_text())["findings"]
        self.assertEqual((finding["rule"], finding["symbol"], finding["count"]),
                         ("partial-write", "curve_terms", 2))

    def test_a_recording_gives_the_same_findings(self):
        report, trace = self.scratch / "report.json", self.scratch / "trace"
        cbank("run", "--report", report, "--record", trace, "--", *RACY)
        again = cbank("check", "--format", "json", trace)
        self.assertEqual(again.returncode, 1)
        self.assertEqual(json.loads(again.stdout)["findings"],
                         json.loads(report.read_text())["findings"])

    def test_format_chooses_the_form_of_the_report(self):
        report = self.scratch / "report.sarif"
        self.expect(cbank("run", "--format", "sarif", "--report", report, "--", *RACY), 1,
                    "error[race]")
        self.assertEqual(json.loads(report.read_text())["version"], "2.1.0")
        self.assertEqual(json.loads(cbank("run", "--format", "json", "--", *CLEAN).stderr)
                         ["findings"], [])

    def test_a_run_that_watched_nothing_is_not_clean(self):
        trace = self.scratch / "trace"
        done = cbank("run", "--record", trace, "--", "true")
        self.expect(done, 2, "nothing was watched")
        self.assertNotIn("no findings", done.stderr)
        self.expect(cbank("check", trace), 2, "nothing was watched")

    def test_bad_usage_is_refused_before_the_program_starts(self):
        touch = ["--", "touch", self.scratch / "ran"]
        same = self.scratch / "same"
        for words, message in [
            ([], "PROGRAM is required"),
            (["--repot", *touch], "--repot is not an option"),
            (["--", "./no-such-program"], "cannot run ./no-such-program: No such file"),
            (["--report", self.scratch / "no" / "r", *touch], "cannot write"),
            (["--report", self.scratch, *touch], "Is a directory"),
            (["--record", self.scratch / "no" / "t", *touch], "cannot write"),
            (["--baseline", same, *touch], "no such baseline"),
            (["--record", same, "--report", same, *touch], "name the same file"),
        ]:
            self.expect(cbank("run", *words), 2, message)
        self.expect(cbank("run", *touch, env=os.environ | {"CUDA_INJECTION64_PATH": "other.so"}),
                    2, "another tool is already injected")
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_it_leaves_no_temporary_files(self):
        self.expect(cbank("run", "--", *CLEAN, env=os.environ | {"TMPDIR": str(self.scratch)}), 0,
                    "no findings")
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_a_moved_command_looks_beside_itself_and_says_what_is_missing(self):
        moved = self.scratch / "prefix" / "bin" / "cbank"
        moved.parent.mkdir(parents=True)
        shutil.copy(CBANK, moved)
        done = cbank("run", "--", "printenv", "CUDA_INJECTION64_PATH", program=moved)
        self.expect(done, 2, "libcbank-watch.so is missing")
        watcher = Path(done.stdout.strip())
        self.assertTrue(watcher.is_relative_to(self.scratch.resolve()))
        watcher.parent.mkdir(parents=True)
        shutil.copy(os.environ["CBANK_WATCHER_WITHOUT_CUPTI"], watcher)
        self.expect(cbank("run", "--", "true", program=moved), 2, "no CUPTI")


if __name__ == "__main__":
    unittest.main()
