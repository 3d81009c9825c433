"""The time and memory that a command takes."""

import os
import subprocess
import time
from collections.abc import Callable


def run_once(command: list[str]) -> tuple[float, float]:
    """Seconds by the clock, and in processor time."""
    quiet = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0)
    if status:
        raise SystemExit(f"this failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def seconds(command: list[str]) -> float:
    """The best of 3 to 50 runs: as many as fit in a second."""
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 1 and len(times) < 50):
        times.append(run_once(command)[0])
    return min(times)


def processor_seconds(command: list[str]) -> float:
    """Of a second run. A virtual machine's host takes back memory that lies free, and to fault that in again costs over
    ten times as much. Without a run just before, large compiles would pay that and small ones would not."""
    run_once(command)
    return run_once(command)[1]


def middle_round(small: Callable[[], float], large: Callable[[], float], rounds: int) -> tuple[float, float]:
    """A round is ten small runs around one large one, so that a slow spell of the machine meets both alike.
    Gives the small runs' mean and the large one's time, from the round whose ratio is the median."""
    pairs = []
    for _ in range(rounds):
        before, middle, after = sum(small() for _ in range(5)), large(), sum(small() for _ in range(5))
        pairs.append(((before + after) / 10, middle))
    return sorted(pairs, key=lambda pair: pair[1] / pair[0])[rounds // 2]


def mebibytes(command: list[str]) -> float:
    """Peak resident memory. A child of Python itself would start with Python's."""
    report = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True).stderr
    return int(report.split()[-1]) / 1024
