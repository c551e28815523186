"""Times each recipe of the cookbook beside its C++ solution, whole process against whole process.

Usage: python3 benches/peers/cookbook.py PATH_TO_COOKBOOK. It needs `g++`. The inputs are random,
and have the largest sizes that the contest allows.
"""

import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter

#: The lines of an input, each as its words.
Lines = list[Iterable[object]]

RUNS = 7
#: Seconds that are added to both times, so that the tasks which take next to none count little.
ALLOWANCE = 0.01
rng = random.Random(1)


def some(count: int, low: int, high: int) -> list[int]:
    return [rng.randint(low, high) for _ in range(count)]


def columns(count: int, *highs: int) -> Lines:
    """So many lines, with a number from 1 up to each of the `highs`."""
    return [[rng.randint(1, high) for high in highs] for _ in range(count)]


def word(letters: str, length: int) -> list[str]:
    return ["".join(rng.choices(letters, k=length))]


def adjacency(side: int) -> Lines:
    return [[int(i != j and rng.random() < 0.7) for j in range(side)] for i in range(side)]


def tree(nodes: int) -> Lines:
    names = rng.sample(range(1, nodes + 1), nodes)
    return [[names[node], names[rng.randrange(node)]] for node in range(1, nodes)]


def acyclic_graph(nodes: int) -> Lines:
    names = rng.sample(range(1, nodes + 1), nodes)
    tails = rng.choices(range(nodes - 1), k=nodes)
    edges = {
        (names[tail], names[rng.randint(tail + 1, min(nodes - 1, tail + 50))]) for tail in tails
    }
    return [[nodes, len(edges)], *sorted(edges)]


def maze(side: int) -> Lines:
    rows = [word("." * 9 + "#", side)[0] for _ in range(side)]
    rows[0], rows[-1] = "." + rows[0][1:], rows[-1][:-1] + "."
    return [[side, side], *([row] for row in rows)]


def affinities(side: int) -> Lines:
    upper = [some(side, -(10**9), 10**9) for _ in range(side)]
    rows = [[upper[min(i, j)][max(i, j)] * (i != j) for j in range(side)] for i in range(side)]
    return [[side], *rows]


def intervals(count: int) -> Lines:
    def interval(start: int) -> list[int]:
        length = rng.randrange(rng.choice([3, 300, count]))
        return [start, min(count, start + length), rng.randint(-(10**9), 10**9)]

    return [[count, count], *map(interval, some(count, 1, count))]


def walls(side: int, count: int) -> Lines:
    cells = rng.sample(range(1, side * side - 1), count)
    return [[side, side, count], *([cell // side + 1, cell % side + 1] for cell in cells)]


INPUTS: dict[str, Callable[[], Lines]] = {
    "A": lambda: [[10**5], some(10**5, 1, 10**4)],
    "B": lambda: [[10**5, 100], some(10**5, 1, 10**4)],
    "C": lambda: [[10**5], *columns(10**5, 10**4, 10**4, 10**4)],
    "D": lambda: [[100, 10**5], *columns(100, 5000, 10**9)],
    "E": lambda: [[100, 10**9], *columns(100, 5 * 10**7, 1000)],
    "F": lambda: [word("abcd", 3000), word("abcd", 3000)],
    "G": lambda: acyclic_graph(10**5),
    "H": lambda: maze(1000),
    "I": lambda: [[2999], [f"0.{chance:02}" for chance in some(2999, 1, 99)]],
    "J": lambda: [[300], rng.choices([1, 2, 3], [1, 1, 8], k=300)],
    "K": lambda: [[100, 10**5], sorted(rng.sample(range(1, 2001), 100))],
    "L": lambda: [[3000], some(3000, 1, 10**9)],
    "M": lambda: [[100, 10**5], some(100, 0, 10**4)],
    "N": lambda: [[400], some(400, 1, 10**9)],
    "O": lambda: [[21], *adjacency(21)],
    "P": lambda: [[10**5], *tree(10**5)],
    "Q": lambda: [[200_000], rng.sample(range(1, 200_001), 200_000), some(200_000, 1, 10**9)],
    "R": lambda: [[50, 10**18 - 1], *adjacency(50)],
    "S": lambda: [["7" + word("0123456789", 9999)[0]], [100]],
    "T": lambda: [[3000], word("<>", 2999)],
    "U": lambda: affinities(16),
    "V": lambda: [[10**5, 10**9], *tree(10**5)],
    "W": lambda: intervals(200_000),
    "X": lambda: [[1000], *columns(1000, 1000, 10**4, 10**9)],
    "Y": lambda: walls(10**5, 3000),
    "Z": lambda: [[200_000, 10**7], sorted(rng.sample(range(1, 10**6), 200_000))],
}


def timed(program: Path, letter: str, file: Path) -> tuple[float, str]:
    with file.open() as text:
        started = perf_counter()
        answer = subprocess.check_output([program, letter], stdin=text, text=True)
        return perf_counter() - started, answer.strip()


def agree(letter: str, ours: str, theirs: str) -> bool:
    """Task F may have several longest subsequences, and I and J have real answers."""
    if letter == "F":
        return len(ours) == len(theirs)
    if letter in "IJ":
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9)
    return ours.split() == theirs.split()


def main(cookbook: Path, folder: Path) -> None:
    source, rival = Path(__file__).parent / "baselines/cookbook.cpp", folder / "rival"
    flags = ["-std=c++20", "-O3", "-march=native", "-w"]
    subprocess.run(["g++", *flags, source, "-o", rival], check=True)
    file, ratios = folder / "input", []
    print("| Task | Recipe (ms) | C++ (ms) | Ratio |\n|---|---|---|---|")
    for letter, make in INPUTS.items():
        file.write_text("".join(" ".join(map(str, line)) + "\n" for line in make()))
        ours = theirs = math.inf
        for _ in range(RUNS):
            own_seconds, answer = timed(cookbook, letter, file)
            rival_seconds, expected = timed(rival, letter, file)
            if not agree(letter, answer, expected):
                sys.exit(f"the answers to task {letter} differ")
            ours, theirs = min(ours, own_seconds), min(theirs, rival_seconds)
        ratios.append((ours + ALLOWANCE) / (theirs + ALLOWANCE))
        print(
            f"| {letter} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {ratios[-1]:.2f} |", flush=True
        )
    print(f"\ngeometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
