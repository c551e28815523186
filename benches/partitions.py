"""Times a tour on disk and in two processes, beside the same tour in memory.

Usage: python3 benches/partitions.py DP [CITIES], where DP was built with the feature `cluster`.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Measured:
    """What some processes took together, and what they printed."""

    seconds: float
    mebibytes: float
    answers: set[str]
    stats: str

    def bytes_per_state(self, what: str) -> float:
        """The bytes that all processes have `written` or `sent`, over the states."""
        total = sum(map(int, re.findall(rf"(\d+)(?: bytes)? {what}", self.stats)))
        return total / int(re.findall(r"(\d+) states", self.stats)[0])


def measure(commands: list[list[str]]) -> Measured:
    """Runs the commands at once. The memory is the most that one of them had resident."""
    started = time.perf_counter()
    children = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for command in commands
    ]
    measured = Measured(0, 0, set(), "")
    for child in children:
        assert child.stdout and child.stderr
        measured.answers.add(child.stdout.read())
        measured.stats += child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(measured.stats)
        resident = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        measured.mebibytes = max(measured.mebibytes, resident)
    measured.seconds = time.perf_counter() - started
    return measured


def write_hosts(path: Path, processes: int) -> None:
    """Writes a free loopback address for each process."""
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(processes)]
    path.write_text("".join(f"127.0.0.1:{own.getsockname()[1]}\n" for own in listeners))
    for listener in listeners:
        listener.close()


def main(dp: str, cities: str = "22") -> None:
    """Prints a row for each way to run, with its ratios to the run in memory."""
    with tempfile.TemporaryDirectory() as folder:
        tour, hosts, work = (Path(folder) / name for name in ["tour", "hosts", "work"])
        tour.write_bytes(subprocess.check_output([dp, "generate", "tsp", "--size", cities]))
        solve = [dp, "solve", "tsp", str(tour), "--no-prune", "--backend", "hash", "--stats"]
        print("question  run           seconds  ratio     MiB  ratio  written   sent")
        for question, flags in [("value", []), ("witness", ["--witness"])]:
            alone = [*solve, *flags, "--threads", "1"]
            write_hosts(hosts, 2)
            runs = {
                "in memory": [alone],
                "on disk": [[*alone, "--memory-limit", "64M", "--work-dir", str(work)]],
                "two processes": [[*alone, "--hosts", str(hosts), "--process", i] for i in "01"],
            }
            first = None
            for name, commands in runs.items():
                run = measure(commands)
                first = first or run
                if run.answers != first.answers:
                    sys.exit(f"{name} gives {run.answers}, not {first.answers}")
                print(
                    f"{question:9} {name:13} {run.seconds:7.1f} {run.seconds / first.seconds:6.2f}"
                    f" {run.mebibytes:7.0f} {run.mebibytes / first.mebibytes:6.2f}"
                    f" {run.bytes_per_state('written'):8.1f} {run.bytes_per_state('sent'):6.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
