"""Measures how `dp` scales: with the size of an instance, and with a database for `--query`.

Usage: python3 benches/scaling.py PATH_TO_DP.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

RUNS = 3
#: A problem, a size, and one that is ten times as large or has three more cities.
GROWTH = [
    ("card-game", 1000, 10_000),
    ("color-game", 300, 3000),
    ("knapsack", 500, 5000),
    ("matrix-chain", 200, 2000),
    ("rna-fold", 300, 3000),
    ("edit-distance", 5000, 50_000),
    ("tsp", 18, 21),
    ("tsptw", 20, 200),
    ("hmm", 100_000, 1_000_000),
]
#: A problem, and the length of each record of its database.
DATABASES = [("edit-distance", 150), ("align", 150), ("dtw", 200)]
RECORDS = 100_000


def dp(*arguments: object, text: str = "") -> str:
    return subprocess.check_output([sys.argv[1], *map(str, arguments)], input=text, text=True)


def least_costs(problem: str, size: int) -> tuple[float, int]:
    """The seconds and the peak bytes of the quickest run, as its statistics give them."""
    text = dp("generate", problem, "--size", size)
    solve = ["solve", problem, "--no-prune", "--threads", 1, "--json"]
    runs = [json.loads(dp(*solve, text=text))["stats"] for _ in range(RUNS)]
    return min((stats["seconds"], stats["peak_bytes"]) for stats in runs)


def records(problem: str, length: int) -> list[str]:
    """Cuts the two sequences of a generated instance into records."""
    text = dp("generate", problem, "--size", RECORDS * length // 2)
    starts = range(0, RECORDS * length, length)
    if problem == "dtw":
        points = text.split()
        return [" ".join(points[start : start + length]) + "\n" for start in starts]
    letters = "".join(line for line in text.splitlines() if not line.startswith(">"))
    return [f">{start}\n{letters[start : start + length]}\n" for start in starts]


def search(problem: str, database: list[str], threads: int, *flags: object) -> float:
    """The least seconds of comparing the first record with all."""
    with tempfile.TemporaryDirectory() as folder:
        query, others = Path(folder, "query"), Path(folder, "database")
        query.write_text(database[0])
        others.write_text("".join(database))
        limits = ["--memory-limit", "64M", "--threads", threads]
        times = []
        for _ in range(RUNS):
            started = perf_counter()
            dp("solve", problem, "--query", query, others, *limits, *flags)
            times.append(perf_counter() - started)
    return min(times)


def main() -> None:
    print("| Problem | Sizes | Time | Peak memory |\n|---|---|---|---|")
    for problem, *sizes in GROWTH:
        (seconds, peak), (more_seconds, more_peak) = (least_costs(problem, size) for size in sizes)
        print(f"| {problem} | {sizes} | {more_seconds / seconds:.0f} | {more_peak / peak:.0f} |")
    print(
        "\n| Problem | Seconds | A quarter | Two threads | Best 1 | Best 10 |" + "\n|" + "---|" * 6
    )
    for problem, length in DATABASES:
        database = records(problem, length)
        whole = search(problem, database, 1)
        others = [
            search(problem, database[: RECORDS // 4], 1),
            search(problem, database, 2),
            search(problem, database, 1, "--best", 1),
            search(problem, database, 1, "--best", 10),
        ]
        ratios = " | ".join(f"{seconds / whole:.2f}" for seconds in others)
        print(f"| {problem} | {whole:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main() if len(sys.argv) == 2 else sys.exit(__doc__)
