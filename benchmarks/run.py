"""Run the benchmarks and print Markdown tables: `python -m benchmarks.run [WORD]`.

Every measurement has a process of its own, so that thread limits and peak memory are its own too.
"""

import argparse
import os
import resource
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from . import growth, races

_ROUNDS = 5


def _apart(threads: int, function: Callable[..., Any], *arguments: Any) -> Any:
    for library in "OMP", "OPENBLAS", "MKL", "NUMBA":
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    os.environ["PYTHONWARNINGS"] = "ignore"  # runs of a fixed length do not converge
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def _race(name: str, threads: int) -> tuple[str, float, float, float]:
    """The peer's fastest setting among those that match our quality, both times, and the ratio."""
    race = races.RACES[name]
    entrants = race.prepare(threads)
    warnings.simplefilter("ignore")
    quality = {entrant: run()() for entrant, run in entrants.items()}  # warms up, too
    ours = quality[races.OURS]
    equal = [entrant for entrant, q in quality.items() if abs(q / ours - 1) <= race.tolerance]
    if equal == [races.OURS]:
        raise AssertionError(f"{name}: the results differ in quality: {quality}")
    rounds = [{entrant: _seconds(entrants[entrant]) for entrant in equal} for _ in range(_ROUNDS)]
    median = {entrant: statistics.median(times[entrant] for times in rounds) for entrant in equal}
    best = min(equal[1:], key=median.__getitem__)
    ratio = statistics.median(times[best] / times[races.OURS] for times in rounds)
    return best, median[races.OURS], median[best], ratio


def _once(name: str, entrant: str) -> tuple[float, float]:
    """The process's peak memory, and how much longer the first call takes than the second."""
    run = races.RACES[name].prepare(1)[entrant]
    warnings.simplefilter("ignore")
    first, peak = _seconds(run), _peak_megabytes()
    return peak, first - _seconds(run)


def _grow(name: str, scale: int) -> tuple[float, float]:
    job = growth.JOBS[name](scale)
    job()
    return statistics.median(_seconds(job) for _ in range(3)), _peak_megabytes()


def _print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _print_head(*cells: str) -> None:
    print()
    _print_row(*cells)
    _print_row(*["---"] * len(cells))


def _print_race(name: str) -> None:
    try:
        best, ours, theirs, ratio = _apart(1, _race, name, 1)
    except FileNotFoundError as error:
        print(f"{name} is skipped: {error}", file=sys.stderr)
        return
    best_of_two, *_, ratio_of_two = _apart(2, _race, name, 2)
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["NUMBA_CACHE_DIR"] = empty_cache
        _, compiling = _apart(1, _once, name, races.OURS)
        del os.environ["NUMBA_CACHE_DIR"]
    peaks = [_apart(1, _once, name, entrant)[0] for entrant in (races.OURS, best)]
    _print_row(
        name,
        f"{races.RACES[name].peer} ({', '.join(dict.fromkeys([best, best_of_two]))})",
        f"{ours:.3f} / {theirs:.3f}",
        f"{ratio:.1f}×",
        f"{ratio_of_two:.1f}×",
        "{:.0f} / {:.0f}".format(*peaks),
        f"{max(compiling, 0):.1f}",
    )


def main() -> None:
    """Print the table of races, and then the table of growth."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="run only names that contain this")
    word = parser.parse_args().word.lower()
    _print_head(
        *("Work", "Peer (fastest setting)", "Seconds, ours / peer", "1 thread", "2 threads"),
        *("Peak MB, ours / peer", "Compiling, s"),
    )
    for name in (name for name in races.RACES if word in name.lower()):
        _print_race(name)
    _print_head("Work", "Seconds", "At 10× the size", "Peak MB", "At 10× the size")
    for name in (name for name in growth.JOBS if word in name.lower()):
        (time_1, peak_1), (time_10, peak_10) = (_apart(1, _grow, name, s) for s in (1, 10))
        _print_row(name, f"{time_1:.3f}", f"{time_10:.3f}", f"{peak_1:.0f}", f"{peak_10:.0f}")


if __name__ == "__main__":
    main()
