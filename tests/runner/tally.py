"""Runs each argument as a test command, and ends with one line that adds up their results."""

import re
import subprocess
import sys
import time

SUMMARY = re.compile(r"(\d+) passed, (\d+) failed(?:, (\d+) skipped)?")
CMOCKA_PROGRESS = re.compile(r"\[(=+| RUN +| +OK |  PASSED  )\]")


def count(output: str) -> tuple[int, int, int]:
    """Reads the report of cmocka, of unittest, or a summary line."""
    if summaries := SUMMARY.findall(output):
        passed, failed, skipped = summaries[-1]
        return int(passed), int(failed), int(skipped or 0)

    def total(pattern: str) -> int:
        return sum(map(int, re.findall(pattern, output, re.MULTILINE)))

    if ran := total(r"^Ran (\d+) tests? in"):
        failed, skipped = total(r"[( ](?:failures|errors)=(\d+)"), total(r"[( ]skipped=(\d+)")
        return max(ran - failed - skipped, 0), failed, skipped
    return (
        total(r"^\[  PASSED  \] (\d+) test"),
        total(r"^\[  FAILED  \] (?:\S+: )?(\d+) test"),
        total(r"^\[  SKIPPED \] (?:\S+: )?(\d+) test"),
    )


def summarize(passed: int, failed: int, skipped: int) -> str:
    return f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else "")


def run(command: str) -> tuple[int, int, int]:
    start = time.monotonic()
    lines = []
    # The descriptors stay open for make's job server.
    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", close_fds=False) as process:
        for line in process.stdout:
            lines.append(line)
            if not CMOCKA_PROGRESS.match(line) and not SUMMARY.fullmatch(line.strip()):
                print(line, end="", flush=True)
    passed, failed, skipped = count("".join(lines))
    # A crash, a broken build or a suite that ran nothing counts as a failure.
    if not failed and (process.returncode or not passed + skipped):
        failed = 1
    print(f"{command}: {summarize(passed, failed, skipped)} ({time.monotonic() - start:.0f} s)", flush=True)
    return passed, failed, skipped


if __name__ == "__main__":
    totals = [sum(column) for column in zip(*map(run, sys.argv[1:]))]
    print(summarize(*totals))
    sys.exit(totals[1] != 0)
