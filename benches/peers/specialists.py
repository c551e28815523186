"""Times the whole `dp` process beside one call of a specialised library, on one thread.

Usage: specialists.py PATH_TO_DP [DIVISOR]. A divisor shortens every input, for a quick trial.
Each case gives dp's input and the library's variants. A variant returns its answers, or None if
its lanes are too narrow for them.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

# The libraries read these as they are imported.
# ruff: noqa: E402
for pool in ("OMP", "OPENBLAS", "RAYON"):
    os.environ[f"{pool}_NUM_THREADS"] = "1"

import ckmeans
import numpy as np
import parasail
import ruptures
from dtaidistance.dtw import distance_fast
from dtaidistance.subsequence.dtw import subsequence_search
from hmmlearn.hmm import CategoricalHMM
from rapidfuzz.distance import Levenshtein

#: The input of dp, and the library's variants.
Case = tuple[str, list[Callable[[], list[float] | None]]]

#: The text of a query, and the case of its database.
Search = tuple[str, Case]

RUNS = 3
DNA, PROTEIN = "ACGT", "ACDEFGHIKLMNPQRSTVWY"
random = np.random.default_rng(1)


def letters(alphabet: str, length: int) -> str:
    return "".join(random.choice(list(alphabet), length))


def lines(rows: Iterable[Iterable[float]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def align(length: int, function: str, alphabet: str) -> Case:
    pair = letters(alphabet, length), letters(alphabet, length)
    scores = (
        (5, 2, parasail.matrix_create(DNA, 2, -3))
        if alphabet == DNA
        else (11, 1, parasail.blosum62)
    )

    def variant(layout: str, bits: int) -> list[float] | None:
        found = getattr(parasail, f"{function}_{layout}_{bits}")(*pair, *scores)
        if found.saturated:
            return None
        if "trace" in function:
            _ = found.get_cigar().decode
        return [found.score]

    variants = [
        partial(variant, layout, bits) for layout in ("scan", "striped") for bits in (16, 32)
    ]
    return ">a\n{}\n>b\n{}\n".format(*pair), variants


def edit(length: int, changed: float | None = None) -> Case:
    first = letters(DNA, length)

    def mutate(old: str) -> str:
        return letters(DNA, random.integers(3)) if random.random() < changed else old

    second = "".join(map(mutate, first)) if changed else letters(DNA, length)

    def variant(hint: int | None) -> list[float]:
        return [Levenshtein.distance(first, second, score_hint=hint)]

    return f">a\n{first}\n>b\n{second}\n", [partial(variant, hint) for hint in (None, 64)]


def warp(length: int, pairs: int = 1, window: int | None = None) -> Case:
    walks = random.normal(size=(pairs, 2, length)).cumsum(axis=2).round(3)

    def variant() -> list[float]:
        return [distance_fast(*pair, window=window, use_pruning=False) for pair in walks]

    return lines(walks.reshape(-1, length)), [variant]


def markov(length: int, question: Callable[[CategoricalHMM, np.ndarray], float]) -> Case:
    def rows(count: int, width: int) -> np.ndarray:
        return random.dirichlet(np.ones(width), count)

    start, transition, emission = rows(1, 64)[0], rows(64, 64), rows(64, 20)
    seen = random.integers(20, size=length)

    def variant(implementation: str) -> list[float]:
        model = CategoricalHMM(64, n_features=20, implementation=implementation)
        model.startprob_, model.transmat_, model.emissionprob_ = start, transition, emission
        return [question(model, seen.reshape(-1, 1))]

    fields = dict(start=start, transition=transition, emission=emission, observations=seen)
    return json.dumps(fields, default=np.ndarray.tolist), [
        partial(variant, way) for way in ("log", "scaling")
    ]


def segment(length: int, cut: Callable[[np.ndarray], list[np.ndarray]], penalty: float = 0) -> Case:
    levels = random.uniform(-3, 3, length // 500 + 1).repeat(500)[:length]
    series = (levels + random.normal(size=length)).round(4)

    def variant() -> list[float]:
        pieces = cut(series)
        return [sum(piece.var() * piece.size for piece in pieces) + penalty * (len(pieces) - 1)]

    return lines(series.reshape(-1, 1)), [variant]


def changes(series: np.ndarray, **stop: float) -> list[np.ndarray]:
    return np.split(
        series, ruptures.KernelCPD("linear", min_size=1).fit_predict(series, **stop)[:-1]
    )


# The arguments of dp, the length of the input, and the case.
ROWS = [
    ("solve align", 20_000, partial(align, function="nw", alphabet=DNA)),
    (
        "solve align --mode local --matrix blosum62 --open 11 --extend 1",
        20_000,
        partial(align, function="sw", alphabet=PROTEIN),
    ),
    ("solve align --witness", 10_000, partial(align, function="nw_trace", alphabet=DNA)),
    ("solve edit-distance", 60_000, edit),
    ("solve edit-distance", 100_000, partial(edit, changed=0.02)),
    ("solve dtw", 10_000, warp),
    ("solve dtw --band 500", 100_000, partial(warp, window=501)),
    ("solve dtw", 200, partial(warp, pairs=2000)),
    (
        "solve hmm --witness",
        100_000,
        partial(markov, question=lambda model, seen: model.decode(seen)[0]),
    ),
    ("logsum hmm", 100_000, partial(markov, question=CategoricalHMM.score)),
    (
        "marginals hmm --temperature 1 --json",
        10_000,
        partial(markov, question=lambda model, seen: np.square(model.predict_proba(seen)).sum()),
    ),
    (
        "solve segment --penalty 20",
        200_000,
        partial(segment, cut=partial(changes, pen=20), penalty=20),
    ),
    ("solve segment --segments 20", 10_000, partial(segment, cut=partial(changes, n_bkps=19))),
    (
        "solve segment --segments 16 --sort",
        1_000_000,
        partial(segment, cut=lambda series: ckmeans.ckmeans(series, 16)),
    ),
]


def protein_search(records: int) -> Search:
    query = letters(PROTEIN, 300)
    database = [letters(PROTEIN, random.integers(50, 551)) for _ in range(records)]

    def variant(layout: str, bits: str) -> list[float] | None:
        profile = getattr(parasail, f"profile_create_{bits}")(query, parasail.blosum62)
        search = getattr(parasail, f"sw_{layout}_profile_{bits}")
        found = [search(profile, record, 11, 1) for record in database]
        return None if any(own.saturated for own in found) else [own.score for own in found]

    variants = [
        partial(variant, layout, bits)
        for layout in ("scan", "striped")
        for bits in ("8", "16", "sat")
    ]
    text = "".join(f">{number}\n{record}\n" for number, record in enumerate(database))
    return f">query\n{query}\n", (text, variants)


def nearest_series(records: int) -> Search:
    query, *database = random.normal(size=(records + 1, 256)).cumsum(axis=1).round(3)

    def loop() -> list[float]:
        best = np.inf
        for series in database:
            limit = best if best < np.inf else None
            best = min(
                best, distance_fast(series, query, window=26, max_dist=limit, use_pruning=False)
            )
        return [best]

    def search() -> list[float]:
        found = subsequence_search(query, database, dists_options={"window": 26}, use_c=True)
        return [found.kbest_matches(k=1)[0].distance]

    return lines([query]), (lines(database), [loop, search])


# The arguments of dp, the number of records, and the search.
SEARCHES = [
    ("solve align --mode local --matrix blosum62 --open 11 --extend 1", 20_000, protein_search),
    ("solve dtw --band 25 --best 1", 5_000, nearest_series),
]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    started = perf_counter()
    result = call()
    return perf_counter() - started, result


def run(command: list[str], text: str) -> tuple[float, list[Any]]:
    """Time dp and give its answers. Marginals are timed by their stats, and squared and summed."""
    seconds, printed = timed(lambda: subprocess.check_output(command, input=text, text=True))
    if "--query" in command:
        return seconds, printed.split()[1::2]
    if "marginals" not in command:
        return seconds, printed.split()
    report = json.loads(printed)
    return report["stats"]["seconds"], [
        sum(float(move["probability"]) ** 2 for move in report["marginals"])
    ]


def compare(dp: str, arguments: str, length: int, case: Case, *more: str) -> None:
    """Print one row. `more` are arguments that the row does not show."""
    text, variants = case
    ours = theirs = np.inf
    for _ in range(RUNS):
        seconds, answers = run([dp, *arguments.split(), *more, "--threads", "1"], text)
        call, expected = min(result for result in map(timed, variants) if result[1])
        np.testing.assert_allclose(
            np.array(answers[: len(expected)], float), expected, rtol=1e-7, err_msg=arguments
        )
        ours, theirs = min(ours, seconds), min(theirs, call)
    times = f"{1e3 * ours:.1f} | {1e3 * theirs:.1f} | {ours / theirs:.2f}"
    print(f"| `{arguments}` | {length} | {times} |", flush=True)


def main(dp: str, divisor: str = "1") -> None:
    print("| Command | Length | dp (ms) | Library (ms) | Ratio |\n|---|---|---|---|---|")
    for arguments, length, case in ROWS:
        length = max(1, length // int(divisor))
        compare(dp, arguments, length, case(length))
    with tempfile.TemporaryDirectory() as folder:
        query, database = Path(folder, "query"), Path(folder, "database")
        for arguments, records, search in SEARCHES:
            records = max(1, records // int(divisor))
            text, (records_text, variants) = search(records)
            query.write_text(text)
            database.write_text(records_text)
            compare(dp, f"{arguments} --query", records, ("", variants), str(query), str(database))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
