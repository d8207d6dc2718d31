"""The algorithms of Worked ML: arrays in, results out.

Sections follow the notebooks, and docstrings cite the report's equations by number. Samples are
rows and logarithms are natural. Lists, arrays and data frames are accepted, and never changed.
`seed` is an integer or a `numpy.random.Generator`. Bad input raises `ValueError`; a result that is
usable but doubtful comes with a warning. Loops marked `@_compiled` trust their indices, so only
functions that have checked them call them.
"""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from graphlib import CycleError, TopologicalSorter
from typing import Any, Generic, NamedTuple, TypeVar

import numba
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, sparse
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csgraph
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import gammaln, xlogy
from tqdm.auto import tqdm

__all__ = [
    "HMM",
    "CasinoSample",
    "Comparison",
    "DiceFit",
    "Forest",
    "HMMFit",
    "ICAFit",
    "KMeansFit",
    "MixtureFit",
    "Posterior",
    "SpectralFit",
    "TopicModel",
    "Whitening",
    "baum_welch",
    "bic_forest",
    "chow_liu",
    "compare_queries",
    "fast_ica",
    "fit_dice",
    "fit_gmm",
    "fit_lda",
    "forward_backward",
    "infer_topics",
    "kmeans",
    "knn_classify",
    "knn_leave_one_out",
    "mutual_information",
    "naive_bayes_classify",
    "path_log_posterior",
    "query_probability",
    "random_hmm",
    "random_networks",
    "sample_casino",
    "sample_hmm",
    "sample_paths",
    "spectral_clustering",
    "suggest_sigma",
    "sum_distribution",
    "whiten",
]

# ==================================================================================================
# What all sections share: results, the conditions on input, and the EM loop
# ==================================================================================================

Array = NDArray[Any]
Seed = int | np.random.Generator
_Parameters = TypeVar("_Parameters")

_MAX_CELLS = 500_000_000  # in any one array: 4 GB of floats
_BLOCK_CELLS = 32_768  # a block of this many floats stays in the processor's cache

_compiled = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"}
)
_index = np.uint64  # in a compiled loop, an unsigned index skips Python's test for negative ones


class _ReadOnly:
    """Makes the arrays of a result read-only."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False


def _require(holds: Any, message: str) -> None:
    if not holds:
        raise ValueError(message)


def _require_each(holds: Array, values: Array, name: str, rule: str) -> None:
    """Name the first entry of `values` that breaks a rule, and its place."""
    if not holds.all():
        place = np.unravel_index(np.argmin(holds), holds.shape)
        index = f"[{', '.join(map(str, place))}]" if place else ""
        raise ValueError(f"{name}{index} is {values[place]}, but {rule}")


def _require_room(what: str, *shape: int) -> None:
    size = " × ".join(f"{n:,}" for n in shape)
    _require(math.prod(shape) <= _MAX_CELLS, f"{what} is {size}; the limit is {_MAX_CELLS:,}")


def _count(value: Any, name: str, least: int = 1) -> int:
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    _require(whole and value >= least, f"{name} must be an integer ≥ {least}, not {value!r}")
    return int(value)


def _number(value: Any, name: str, low: float, high: float) -> float:
    real = isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool)
    valid = real and low <= float(value) <= high
    _require(valid, f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def _rng(seed: Seed) -> np.random.Generator:
    given = isinstance(seed, np.random.Generator)
    return np.random.default_rng(seed if given else _count(seed, "seed", 0))


def _floats(values: Any, name: str, *ndim: int) -> Array:
    """Finite floats with one of the given numbers of axes (any number, if none is given)."""
    _require(not sparse.issparse(values), f"{name} must be dense: call its toarray()")
    _require(not np.ma.is_masked(values), f"{name} has masked entries: fill or remove them")
    try:
        array = np.asarray(values)
        array = array if array.dtype.kind in "cmM" else np.asarray(array, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold numbers, in rows of one length: {error}") from None
    _require(array.dtype == float, f"{name} must hold real numbers, not {array.dtype}")
    axes = " or ".join(map(str, ndim))
    _require(not ndim or array.ndim in ndim, f"{name} must have {axes} axes, not {array.ndim}")
    _require(array.size, f"{name} is empty")
    if not (array.min() >= -1e100 and array.max() <= 1e100):
        _require_each(abs(array) <= 1e100, array, name, "values must be finite, within ±1e100")
    return array


def _integers(values: Any, name: str, low: int, high: int, *ndim: int) -> Array:
    array = _floats(values, name, *ndim)
    valid = (low <= array) & (array <= high) & (array == np.floor(array))
    _require_each(valid, array, name, f"values must be whole numbers from {low} to {high}")
    return array.astype(np.int64, order="C")


def _distributions(values: Any, name: str, *ndim: int) -> Array:
    """A copy of `values`, whose last axis must hold probabilities that sum to 1."""
    array = _floats(values, name, *ndim)
    _require(array.ndim, f"{name} must be a list of probabilities")
    _require_each(array >= 0, array, name, "a probability cannot be negative")
    total = array.sum(axis=-1)
    _require_each(abs(total - 1) <= 1e-6, total, f"the sum of {name}", "it must be 1")
    return np.ascontiguousarray(array / total[..., None])


def _points(values: Any, name: str = "points") -> Array:
    array = _floats(values, name, 1, 2)
    return array.reshape(len(array), -1)


def _points_to_cluster(values: Any, k: int) -> Array:
    """Points of which at least `k` are distinct."""
    points, k = _points(values), _count(k, "k")
    sample = np.unique(points[: 10 * k], axis=0)  # nearly always enough, and spares a long sort
    distinct = sample if len(sample) >= k else np.unique(points, axis=0)
    _require(len(distinct) >= k, f"k is {k}, but only {len(distinct)} points are distinct")
    if k > 1 and np.ptp(distinct) < 1e-100:
        raise ValueError("points differ by less than the limit of 1e-100: use a smaller unit")
    return points


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


def _warn_unless(converged: bool, name: str, max_iter: int) -> None:
    if not converged:
        warnings.warn(f"{name} did not converge in max_iter={max_iter} iterations", stacklevel=3)


def _blocks(n: int, width: int, least: int = 1) -> Iterator[slice]:
    """Cut `n` items of `width` floats each into runs that fit the cache."""
    size = max(least, _BLOCK_CELLS // width)
    return (slice(start, start + size) for start in range(0, n, size))


def _totals(function: Callable[[Any], Sequence[Any]], parts: Iterable[Any]) -> Sequence[Any]:
    """Add up the results for all parts, on threads, in an order that their number cannot change."""
    parts = list(parts)
    n_threads = min(len(parts), numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    with ThreadPoolExecutor(n_threads) as pool:
        results = pool.map(function, parts) if n_threads > 1 else map(function, parts)
        return reduce(lambda total, result: [*map(np.add, total, result)], results)


def _normalised(counts: Array, otherwise: Array) -> Array:
    """Scale each row to sum to 1. A row without counts says nothing, and is left `otherwise`."""
    total = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, total, out=otherwise.copy(), where=total > 0)


def _draw(probabilities: Array, rng: np.random.Generator) -> Array:
    """One category from each distribution along the last axis."""
    cumulative = probabilities.cumsum(axis=-1)
    threshold = rng.random(cumulative.shape[:-1]) * cumulative[..., -1]
    return (cumulative <= threshold[..., None]).sum(axis=-1)


@dataclass(frozen=True)
class _Run(Generic[_Parameters]):
    parameters: _Parameters
    history: Array
    converged: bool


def _em(
    starts: Iterable[_Parameters],
    step: Callable[[_Parameters], tuple[float, _Parameters]],
    n_observations: int,
    max_iter: int,
    tol: float,
    sound: Callable[[_Parameters], bool] = lambda _: True,
) -> _Run[_Parameters]:
    """Climb from every start, and keep the likeliest end, among the `sound` ones if any are.

    `step` returns the log-likelihood of the parameters it is given, and their successors. A run
    has converged when an iteration gains less than `tol` for each observation.
    """
    max_iter, tol = _count(max_iter, "max_iter"), _number(tol, "tol", 0, 1e100)

    def climb(parameters: _Parameters) -> _Run[_Parameters]:
        log_likelihood, successors = step(parameters)
        history: list[float] = []
        converged = False
        while len(history) < max_iter and not converged:
            parameters, before = successors, log_likelihood
            log_likelihood, successors = step(parameters)
            history.append(log_likelihood)
            converged = tol > 0 and log_likelihood - before < tol * n_observations
        return _Run(parameters, np.array(history), bool(converged))

    def merit(run: _Run[_Parameters]) -> tuple[bool, float]:
        # Of ends that differ by rounding alone, the first wins, on any number of threads.
        return sound(run.parameters), round(run.history[-1] / n_observations, 9)

    return max(map(climb, starts), key=merit)


# ==================================================================================================
# 1. Structure learning
# ==================================================================================================

_MAX_CATEGORIES = 10_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Forest(_ReadOnly):
    """A Bayesian network in which no variable has two parents."""

    edges: Array  # pairs of column positions, the strongest first
    log_likelihood: float  # of all rows, at the maximum-likelihood parameters
    n_parameters: int
    bic: float  # log_likelihood − ½ n_parameters log M; larger is better


def mutual_information(data: Any) -> Array:
    """I(X; Y) in nats for every pair of columns, equation (1.1). The diagonal holds entropies."""
    return _information(*_categories(data))


def chow_liu(data: Any) -> Forest:
    """The tree of greatest likelihood: a maximum spanning tree of the mutual informations."""
    codes, sizes = _categories(data)
    information = _information(codes, sizes)
    return _scored(_spanning_forest(information, -np.inf), information, sizes, codes.shape[1])


def bic_forest(data: Any) -> Forest:
    """The forest of greatest BIC score: Chow-Liu on the edge gains (1.4), while they are > 0."""
    codes, sizes = _categories(data)
    information, m = _information(codes, sizes), codes.shape[1]
    gain_per_row = information - np.outer(sizes - 1, sizes - 1) * np.log(m) / (2 * m)
    return _scored(_spanning_forest(gain_per_row, 0), information, sizes, m)


def _categories(data: Any, name: str = "data") -> tuple[Array, Array]:
    """Each column's values as codes 0, 1, … (variables × rows), and how many each has."""
    _require(not sparse.issparse(data), f"{name} must be dense: call its toarray()")
    _require(not np.ma.is_masked(data), f"{name} has masked entries: fill or remove them")
    try:
        frame = pd.DataFrame(data)
        codes = np.empty(frame.shape[::-1], np.int32)
        for row, (_, column) in zip(codes, frame.items()):
            row[:] = pd.factorize(column, size_hint=64)[0]  # a small hash table stays in the cache
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table with a sample in each row: {error}") from None
    _require(frame.size, f"{name} is empty")
    if codes.min() < 0:
        _require_each(codes.T >= 0, frame.to_numpy(), name, "no value may be missing")
    return codes, codes.max(axis=1).astype(int) + 1


def _information(codes: Array, sizes: Array) -> Array:
    """I(X; Y) = H(X) + H(Y) − H(X, Y), with all pair counts from one product of one-hot rows."""
    m, width, first = codes.shape[1], sizes.sum(), sizes.cumsum() - sizes
    _require(
        width <= _MAX_CATEGORIES,
        f"data has {width:,} categories in all; the limit is {_MAX_CATEGORIES:,} "
        f"(column {sizes.argmax()} alone has {sizes.max():,})",
    )
    variable = np.repeat(np.arange(len(sizes)), sizes)
    codes, value = codes.astype(np.int16), (np.arange(width) - first[variable]).astype(np.int16)
    counts = np.zeros((width, width))
    for rows in _blocks(m, width, least=2048):
        one_hot = (codes[variable, rows] == value[:, None]).astype(np.float32)
        counts += one_hot @ one_hot.T
    counts /= m
    terms = xlogy(counts, counts, out=counts)
    joint_entropy = -np.add.reduceat(np.add.reduceat(terms, first, axis=0), first, axis=1)
    entropy = joint_entropy.diagonal()
    return np.maximum(entropy[:, None] + entropy - (joint_entropy + joint_entropy.T) / 2, 0)


def _spanning_forest(weights: Array, threshold: float) -> Array:
    """Kruskal's algorithm: take edges above `threshold`, heaviest first, that close no cycle."""
    pairs = np.transpose(np.triu_indices(len(weights), 1))
    weight = weights[*pairs.T].round(12)  # so that column order breaks ties, and rounding does not
    heaviest_first = np.argsort(-weight, kind="stable")[: np.sum(weight > threshold)]
    components = DisjointSet(range(len(weights)))
    edges = [pair for pair in pairs[heaviest_first].tolist() if components.merge(*pair)]
    return np.array(edges, dtype=int).reshape(-1, 2)


def _scored(edges: Array, information: Array, sizes: Array, m: int) -> Forest:
    """A forest's log-likelihood (1.2) and number of parameters (1.3)."""
    x, y = edges.T
    log_likelihood = float(m * (information[x, y].sum() - information.trace()))
    n_parameters = int((sizes[x] - 1) @ (sizes[y] - 1) + (sizes - 1).sum())
    bic = log_likelihood - n_parameters * math.log(m) / 2
    return Forest(edges=edges, log_likelihood=log_likelihood, n_parameters=n_parameters, bic=bic)


# ==================================================================================================
# 2. K-means and Gaussian mixtures
# ==================================================================================================

_VARIANCE_FLOOR = 1e-9  # as a share of the data's variance


@dataclass(frozen=True, kw_only=True, eq=False)
class KMeansFit(_ReadOnly):
    """Centres, with the labels and the inertia that belong to them."""

    labels: Array
    centers: Array
    inertia: float  # the sum of squared distances to the nearest centre
    history: Array  # steps × k × d: the starting centres, then those after each update
    converged: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class MixtureFit(_ReadOnly):
    """A mixture of k Gaussians in d dimensions."""

    weights: Array
    means: Array
    covariances: Array  # k × d × d, whatever their form
    labels: Array  # each point's most responsible component
    history: Array  # the log-likelihood after each iteration
    converged: bool
    floored: bool  # whether a component collapsed onto the variance floor
    bic: float  # log-likelihood − ½ parameters × log n; larger is better


class _Mixture(NamedTuple):
    weights: Array
    means: Array
    covariances: Array
    floored: bool


def kmeans(
    points: ArrayLike,
    k: int,
    *,
    centers: ArrayLike | None = None,
    restarts: int = 10,
    max_iter: int = 300,
    seed: Seed = 0,
) -> KMeansFit:
    """Lloyd's algorithm (2.1), once from `centers` or else from the best of k-means++ starts.

    A point halfway between two centres goes to the first. A centre with no points stays put.
    """
    x, rng = _points_to_cluster(points, k), _rng(seed)
    restarts, max_iter = _count(restarts, "restarts"), _count(max_iter, "max_iter")
    if centers is None:
        starts = [_spread_out(x, k, rng) for _ in range(restarts)]
    else:
        starts = [_starting_points(centers, "centers", k, x.shape[1])]
    fit = min((_lloyd(x, start, max_iter) for start in starts), key=lambda fit: fit.inertia)
    _warn_unless(fit.converged, "kmeans", max_iter)
    return fit


def _starting_points(values: ArrayLike, name: str, k: int, d: int) -> Array:
    start = _points(values, name)
    _require(start.shape == (k, d), f"{name} must have the shape {(k, d)}, not {start.shape}")
    return start.copy()


def _spread_out(x: Array, k: int, rng: np.random.Generator) -> Array:
    """k-means++: draw points with chances in proportion to squared distance from those drawn."""
    chosen, distance = [int(rng.integers(len(x)))], np.full(len(x), np.inf)
    while len(chosen) < k:
        distance = np.minimum(distance, cdist(x[chosen[-1:]], x, "sqeuclidean")[0])
        _require(distance.any(), f"k is {k}, but only {len(chosen)} points can be told apart")
        chosen.append(int(_draw(distance / distance.max(), rng)))
    return x[chosen]


def _lloyd(x: Array, centers: Array, max_iter: int) -> KMeansFit:
    x, history = np.require(x, requirements=["C", "W"]), [centers]
    labels, lead, moves = np.zeros(len(x), int), np.zeros(len(x)), np.zeros(len(centers))

    def assign(rows: slice) -> tuple[Array, Array, float, int]:
        return _assign(x[rows], history[-1], moves, labels[rows], lead[rows])

    while True:
        pulls, sizes, inertia, n_moved = _totals(assign, _blocks(len(x), 1))
        converged = bool(n_moved == 0) and len(history) > 1
        if converged or len(history) > max_iter:
            break
        history.append(history[-1] + pulls / np.maximum(sizes, 1)[:, None])
        moves = np.linalg.norm(history[-1] - history[-2], axis=1)
    return KMeansFit(
        labels=labels,
        centers=history[-1],
        inertia=float(inertia),
        history=np.array(history),
        converged=converged,
    )


@_compiled
def _assign(
    x: Array, centers: Array, moves: Array, labels: Array, lead: Array
) -> tuple[Array, Array, float, int]:
    """Label each point with its nearest centre.

    A point's `lead` is how much nearer its centre is than the next. It shrinks by at most its own
    centre's move plus the longest move, and until it is used up the label cannot change.

    Returns each centre's sum of differences from its points (which a large offset cannot spoil),
    its number of points, the inertia, and how many labels changed.
    """

    def sweep(d: int) -> tuple[Array, Array, float, int]:
        pulls, sizes, longest = np.zeros_like(centers), np.zeros(len(centers)), moves.max()
        inertia, n_moved = 0.0, 0
        for i in range(len(x)):
            own = _index(labels[i])
            margin = lead[i] - moves[own] - longest
            if margin <= 0:
                least, second = np.inf, np.inf
                for c in range(len(centers)):
                    distance = 0.0
                    for j in range(d):
                        distance += (x[i, j] - centers[c, j]) ** 2
                    own = _index(c) if distance < least else own
                    least, second = min(distance, least), min(max(distance, least), second)
                n_moved += own != _index(labels[i])
                labels[i] = own
                margin = 0.999999 * math.sqrt(second) - math.sqrt(least)  # with room for rounding
            lead[i] = margin
            sizes[own] += 1
            for j in range(d):
                inertia += (x[i, j] - centers[own, j]) ** 2
            for j in range(d):  # in one loop with the sum, its rounding would vary from run to run
                pulls[own, j] += x[i, j] - centers[own, j]
        return pulls, sizes, inertia, n_moved

    return sweep(2) if x.shape[1] == 2 else sweep(x.shape[1])  # a constant unrolls the loops


def fit_gmm(
    points: ArrayLike,
    k: int,
    *,
    covariance: str = "full",
    means: ArrayLike | None = None,
    restarts: int = 10,
    max_iter: int = 500,
    tol: float = 1e-6,
    seed: Seed = 0,
) -> MixtureFit:
    """EM for a mixture of Gaussians with "full", "diagonal" or "spherical" covariances.

    Restarts alternate between the clusters of k-means and k scattered points that each get the
    covariance of all the data. Given `means`, it runs once, from those, in the second way.
    """
    x, rng, restarts = _points_to_cluster(points, k), _rng(seed), _count(restarts, "restarts")
    n, d = x.shape
    free = {"full": d * (d + 1) // 2, "diagonal": d, "spherical": 1}
    _require(covariance in list(free), f"covariance must be in {list(free)}, not {covariance!r}")
    _require_room("components × dimensions²", k, d, d)
    mean = x[0] + (x - x[0]).mean(axis=0)  # exact for a constant column
    x = x - mean
    spread = x.T @ x / n
    constrain = partial(_constrained, form=covariance, variances=spread.diagonal())
    columns = x.T.copy()  # points along the fast axis
    pairs = np.triu_indices(d) if covariance == "full" else np.diag_indices(d)

    def start(restart: int) -> _Mixture:
        if means is not None:
            centers, scatter = _starting_points(means, "means", k, d) - mean, spread
        elif restart % 2:
            centers, scatter = _spread_out(x, k, rng), spread
        else:
            fit = _lloyd(x, _spread_out(x, k, rng), 100)
            residuals = x - fit.centers[fit.labels]
            centers, scatter = fit.centers, residuals.T @ residuals / n
        return _Mixture(np.full(k, 1 / k), centers, *constrain(np.tile(scatter, (k, 1, 1))))

    def step(mixture: _Mixture) -> tuple[float, _Mixture]:
        log_likelihood, moments = 0.0, np.zeros((k, 1 + d + len(pairs[0])))
        for features, r, block_log_likelihood in _responsibilities(columns, pairs, mixture):
            log_likelihood += block_log_likelihood
            moments += r @ features.T
        sizes, centers, products = np.split(moments, [1, 1 + d], axis=1)
        centers, second = centers / sizes, np.zeros((k, d, d))  # (2.4)
        second[:, *pairs] = second[:, *pairs[::-1]] = products / sizes
        scatter = second - centers[:, :, None] * centers[:, None, :]
        return log_likelihood, _Mixture(sizes.ravel() / n, centers, *constrain(scatter))

    starts = map(start, range(restarts if means is None else 1))
    run = _em(starts, step, n, max_iter, tol, sound=lambda mixture: not mixture.floored)
    best = run.parameters
    _warn_unless(run.converged or tol == 0, "fit_gmm", max_iter)
    if best.floored:
        _warn(
            f"a covariance is singular, and was held at the floor of {_VARIANCE_FLOOR:g} times "
            "the data's variance: the likelihood depends on that floor"
        )
    labels = [r.argmax(axis=0) for _, r, _ in _responsibilities(columns, pairs, best)]
    return MixtureFit(
        weights=best.weights,
        means=best.means + mean,
        covariances=best.covariances,
        labels=np.concatenate(labels),
        history=run.history,
        converged=run.converged,
        floored=best.floored,
        bic=float(run.history[-1] - (k * (1 + d + free[covariance]) - 1) * math.log(n) / 2),
    )


def _responsibilities(
    columns: Array, pairs: tuple[Array, ...], mixture: _Mixture
) -> Iterator[tuple[Array, Array, float]]:
    """The E-step (2.3), block by block: the features, r (k × n), and the log-likelihood.

    log π_c N(x; μ_c, Σ_c) is a quadratic in x, and so linear in the features (1, x_i, x_i x_j).
    One product gives it for all components, and the M-step needs only these features' means.
    """
    (i, j), precision = pairs, np.linalg.inv(mixture.covariances)
    linear = np.vecdot(precision, mixture.means[:, None])
    quadratic = precision[:, i, j] * np.where(i == j, -0.5, -1)
    log_volume = np.linalg.slogdet(2 * np.pi * mixture.covariances).logabsdet / 2
    constant = np.log(mixture.weights) - log_volume - np.vecdot(linear, mixture.means) / 2
    coefficients = np.column_stack([constant, linear, quadratic])
    for block in _blocks(columns.shape[1], sum(coefficients.shape), least=64):
        x = columns[:, block]
        features = np.vstack([np.ones(x.shape[1]), x, x[i] * x[j]])
        r = coefficients @ features
        peak = r.max(axis=0)
        r -= peak
        np.exp(r.clip(min=-600, out=r), out=r)  # smaller powers are slow, and count for nothing
        total = r.sum(axis=0)
        r *= 1 / total
        yield features, r, (np.log(total) + peak).sum()


def _constrained(scatter: Array, form: str, variances: Array) -> tuple[Array, bool]:
    """The likeliest covariances of a form (2.5) above the floor, and whether it binds."""
    d, typical = len(variances), variances.mean() or 1.0
    units = np.sqrt(np.where((variances > 0) & (form != "spherical"), variances, typical))
    if form == "diagonal":
        scatter = scatter * np.eye(d)
    elif form == "spherical":
        scatter = np.trace(scatter, axis1=1, axis2=2)[:, None, None] / d * np.eye(d)
    values, vectors = np.linalg.eigh(scatter / np.outer(units, units))
    shortfall = np.maximum(_VARIANCE_FLOOR - values, 0)
    raised = scatter + (vectors * shortfall[:, None]) @ vectors.mT * np.outer(units, units)
    return (raised + raised.mT) / 2, bool(shortfall.any())


# ==================================================================================================
# 3. Hidden Markov models
# ==================================================================================================

_NEGLIGIBLE = 1e-290  # a probability this small is dropped before it can underflow


@dataclass(frozen=True, eq=False)
class HMM(_ReadOnly):
    """start[i] = π(i), transition[i, j] = a_ij, and emission[j, o] = b_j(o)."""

    start: Array
    transition: Array
    emission: Array

    def __post_init__(self) -> None:
        for name, ndim in ("start", 1), ("transition", 2), ("emission", 2):
            object.__setattr__(self, name, _distributions(getattr(self, name), name, ndim))
        n = len(self.start)
        _require(
            self.transition.shape == (n, n) and len(self.emission) == n,
            f"start has {n} states, so transition must be {n} × {n} and emission must have "
            f"{n} rows, but their shapes are {self.transition.shape} and {self.emission.shape}",
        )
        super().__post_init__()


@dataclass(frozen=True, kw_only=True, eq=False)
class Posterior(_ReadOnly):
    """What one sequence says about its hidden states."""

    gamma: Array  # T × S: P(X_t = i | o)
    log_likelihood: float
    _factors: tuple[Array, Array, Array] = field(repr=False)

    @cached_property
    def xi(self) -> Array:
        """(T − 1) × S × S: P(X_t = i, X_t+1 = j | o), equation (3.5)."""
        alpha, transition, ahead = self._factors
        _require_room("xi, steps × states²,", len(alpha) - 1, *transition.shape)
        xi = alpha[:-1, :, None] * transition * ahead[1:, None, :]
        xi.flags.writeable = False
        return xi


@dataclass(frozen=True, kw_only=True, eq=False)
class HMMFit(_ReadOnly):
    """The model that Baum-Welch ends with."""

    hmm: HMM
    history: Array  # the log-likelihood of all sequences after each iteration
    converged: bool


class _Chain(NamedTuple):
    """A Markov chain whose step t has the likelihoods `likelihood[rows[t]]`, one for each state."""

    start: Array
    transition: Array
    likelihood: Array


def random_hmm(n_states: int, n_symbols: int, *, seed: Seed = 0) -> HMM:
    """A model whose rows are drawn uniformly from all distributions: a start for `baum_welch`."""
    s, v, rng = _count(n_states, "n_states"), _count(n_symbols, "n_symbols"), _rng(seed)
    _require_room("states × (states + symbols)", s, s + v)
    return HMM(rng.dirichlet(np.ones(s)), *(rng.dirichlet(np.ones(n), s) for n in (s, v)))


def sample_hmm(hmm: HMM, length: int, *, n_sequences: int = 1, seed: Seed = 0) -> Array:
    """Symbols drawn from the model: n_sequences × length."""
    chain, rng = _chain(hmm), _rng(seed)
    shape = _count(n_sequences, "n_sequences"), _count(length, "length")
    _require_room("sequences × length", *shape)
    _require_room("sequences × states", shape[0], len(chain.start))
    states = _walk(chain.start, chain.transition, shape, rng).ravel()
    blocks = _blocks(len(states), len(chain.likelihood))
    return np.concatenate([_draw(hmm.emission[states[b]], rng) for b in blocks]).reshape(shape)


def forward_backward(hmm: HMM, sequence: ArrayLike) -> Posterior:
    """The posterior over hidden states, given a sequence of symbols 0, 1, …"""
    chain = _chain(hmm)
    symbols = _integers(sequence, "sequence", 0, len(chain.likelihood) - 1, 1)
    alpha, scale = _filtered(chain, symbols, "sequence")
    gamma, ahead = _backward(chain.transition, chain.likelihood, symbols, alpha, scale)
    return Posterior(
        gamma=gamma,
        log_likelihood=float(np.log(scale).sum()),
        _factors=(alpha, chain.transition, ahead),
    )


def baum_welch(
    hmm: HMM,
    sequences: Iterable[ArrayLike],
    *,
    max_iter: int = 500,
    tol: float = 1e-7,
    fixed_emission: bool = False,
) -> HMMFit:
    """EM from `hmm`, by equations (3.6), (3.7) and (3.8). Lengths may differ."""
    first = _chain(hmm)
    _require(np.iterable(sequences), f"sequences must be a list of sequences, not {sequences!r}")
    listed = list(sequences.to_numpy() if isinstance(sequences, pd.DataFrame) else sequences)
    _require(listed, "sequences is empty")
    listed = [listed] if np.isscalar(listed[0]) else listed  # one bare sequence
    last = len(first.likelihood) - 1
    named = {f"sequences[{n}]": sequence for n, sequence in enumerate(listed)}
    checked = [_integers(sequence, name, 0, last, 1) for name, sequence in named.items()]
    if min(first.transition.min(), first.likelihood.min()) < 1e-100:
        for name, sequence in zip(named, checked):
            _filtered(first, sequence, name)  # only zeros can make a sequence impossible
    _require_room("steps × states", max(map(len, checked)), len(first.start))
    n_symbols, batches = sum(map(len, checked)), []
    for members in np.array_split(range(len(checked)), min(len(checked), n_symbols // 50_000 + 1)):
        batch = [checked[n] for n in members]
        batches.append((np.concatenate(batch), np.cumsum([0, *map(len, batch)])))

    def expect(chain: _Chain, batch: tuple[Array, Array]) -> tuple[Any, ...]:
        *counts, scales = _expected_counts(*chain, *batch)
        return *counts, np.log(scales).sum()

    def step(chain: _Chain) -> tuple[float, _Chain]:
        starts, moves, emitted, log_likelihood = _totals(partial(expect, chain), batches)
        emission = _normalised(emitted.T, chain.likelihood.T)
        return log_likelihood, _Chain(
            starts / starts.sum(),
            _normalised(moves * chain.transition, chain.transition),
            chain.likelihood if fixed_emission else emission.T.copy(),
        )

    run = _em([first], step, n_symbols, max_iter, tol)
    _warn_unless(run.converged or tol == 0, "baum_welch", max_iter)
    start, transition, likelihood = run.parameters
    fitted = HMM(start, transition, likelihood.T)
    return HMMFit(hmm=fitted, history=run.history, converged=run.converged)


def _chain(hmm: HMM) -> _Chain:
    _require(isinstance(hmm, HMM), f"hmm must be an HMM, not a {type(hmm).__name__}")
    return _Chain(hmm.start.copy(), hmm.transition.copy(), hmm.emission.T.copy())


def _walk(start: Array, transition: Array, shape: Sequence[int], rng: np.random.Generator) -> Array:
    """Independent runs of a Markov chain: runs × steps."""
    states = np.empty(shape, dtype=int)
    states[:, 0] = _draw(np.tile(start, (len(states), 1)), rng)
    for t in range(1, shape[1]):
        states[:, t] = _draw(transition[states[:, t - 1]], rng)
    return states


def _filtered(chain: _Chain, rows: Array, name: str) -> tuple[Array, Array]:
    """The forward pass, with an error at the first step that the model cannot produce."""
    _require_room("steps × states", len(rows), len(chain.start))
    alpha, scale = _forward(*chain, rows)
    if chain.transition.min() < 1e-100 and ((alpha > 0) & (alpha < 1e-250)).any():
        _warn(
            f"along {name}, a state that cannot be re-entered falls below probability 1e-250, "
            "and may be lost: the result is wrong if later symbols point back to that state"
        )
    t = np.argmin(scale > 0)
    _require(scale[t] > 0, f"{name} is impossible at step {t} (counting from 0): probability 0")
    return alpha, scale


@_compiled
def _forward(
    start: Array, transition: Array, likelihood: Array, rows: Array
) -> tuple[Array, Array]:
    """Equation (3.3): alpha[t, j] = P(X_t = j | o_1..t), scale[t] = P(o_t | o_1..t−1)."""
    n_steps, n_states = len(rows), len(start)
    alpha, scale = np.empty((n_steps, n_states)), np.empty(n_steps)
    arriving, joint = transition.T.copy(), start * likelihood[rows[0]]
    total = joint.sum()
    for t in range(n_steps):
        scale[t], shrink, total = total, 1 / total, 0.0
        for j in range(n_states):
            alpha[t, j] = joint[j] * shrink if joint[j] > _NEGLIGIBLE else 0.0
        if t + 1 < n_steps:
            row = _index(rows[t + 1])
            for j in range(n_states):
                inflow = 0.0
                for i in range(n_states):
                    inflow += alpha[t, i] * arriving[j, i]
                joint[j] = inflow * likelihood[row, j]
                total += joint[j]
    return alpha, scale


@_compiled
def _backward(
    transition: Array, likelihood: Array, rows: Array, alpha: Array, scale: Array
) -> tuple[Array, Array]:
    """Equation (3.4): gamma = alpha × beta, and ahead[t, j] = b_j(o_t) beta_t(j) / scale[t]."""
    n_steps, n_states = alpha.shape
    gamma, ahead = np.empty_like(alpha), np.empty_like(alpha)
    gamma[-1], ahead[-1] = alpha[-1], likelihood[rows[-1]] * (alpha[-1] > 0) / scale[-1]
    for step in range(n_steps - 2, -1, -1):
        t, following = _index(step), _index(step + 1)
        row, shrink = _index(rows[t]), 1 / scale[t]
        for i in range(n_states):
            beta = 0.0
            for j in range(n_states):
                beta += transition[i, j] * ahead[following, j]
            beta = beta if alpha[t, i] > 0 else 0.0  # not needed there, and it could overflow
            gamma[t, i] = alpha[t, i] * beta
            ahead[t, i] = likelihood[row, i] * shrink * beta
    return gamma, ahead


@_compiled
def _expected_counts(
    start: Array, transition: Array, likelihood: Array, symbols: Array, bounds: Array
) -> tuple[Array, Array, Array, Array]:
    """Over all sequences: Σ gamma_1, Σ xi / transition, Σ gamma for each symbol, and the scales."""
    starts, moves = np.zeros_like(start), np.zeros_like(transition)
    emitted, scales = np.zeros_like(likelihood), np.empty(len(symbols))
    for n in range(len(bounds) - 1):
        rows = symbols[bounds[n] : bounds[n + 1]]
        alpha, scale = _forward(start, transition, likelihood, rows)
        gamma, ahead = _backward(transition, likelihood, rows, alpha, scale)
        starts += gamma[0]
        moves += np.dot(alpha[:-1].T, ahead[1:])
        for j in range(len(start)):
            for t in range(len(rows)):
                emitted[_index(rows[t]), j] += gamma[t, j]
        for t in range(len(rows)):
            scales[_index(bounds[n] + t)] = scale[t]
    return starts, moves, emitted, scales


# ==================================================================================================
# 4. Spectral clustering
# ==================================================================================================

_LEAST_AFFINITY = 1e-12  # smaller affinities are left out
_MAX_PAIRS = 60_000_000  # of points whose affinity is kept


@dataclass(frozen=True, kw_only=True, eq=False)
class SpectralFit(_ReadOnly):
    """Clusters found in the leading eigenvectors of the normalised affinity."""

    labels: Array
    embedding: Array  # n × k, with unit rows
    eigenvalues: Array  # the largest max(10, k + 1), or all n if there are fewer; largest first


def suggest_sigma(points: ArrayLike) -> float:
    """A first σ to try: the median squared distance to the seventh nearest distinct point."""
    distinct = np.unique(_points(points), axis=0)
    _require(len(distinct) > 1, "points holds only 1 distinct point, so no σ suits it")
    rank = min(7, max(1, len(distinct) // 4))  # a handful of points has no room for seven
    return float(np.median(KDTree(distinct).query(distinct, [rank + 1])[0]) ** 2)


def spectral_clustering(points: ArrayLike, k: int, *, sigma: float, seed: Seed = 0) -> SpectralFit:
    """Ng, Jordan and Weiss's algorithm (4.3) with the affinity exp(−d²/σ), its diagonal kept."""
    x, rng = _points_to_cluster(points, k), _rng(seed)
    sigma = _number(sigma, "sigma", 1e-250, 1e250)
    affinity = _affinity(x, sigma)
    graph = affinity.tocsr()
    graph += graph.T
    n_components, component = csgraph.connected_components(graph, connection="strong")
    if n_components > k and n_components == len(np.unique(x, axis=0)):
        raise ValueError(
            f"sigma={sigma:g} is too small for these distances: no point has a neighbour. "
            f"Try sigma={suggest_sigma(x):.2g}"
        )
    order = csgraph.reverse_cuthill_mckee(graph, symmetric_mode=True)
    eigenvalues, vectors = _leading_eigenpairs(affinity, order, k, rng)
    if n_components >= k:  # eigenvalue 1 is repeated, and its eigenvectors are known exactly
        vectors = np.eye(k)[_merged(x, component, k)]
    if n_components > k:
        _warn(
            f"at sigma={sigma:g} the affinity graph has {n_components} components, more than "
            f"k={k}: the smaller ones join their nearest large one. Try a larger sigma"
        )
    elif n_components < k < len(x) and eigenvalues[k - 1] - eigenvalues[k] < 1e-10:
        _warn(
            f"at sigma={sigma:g} eigenvalues {k} and {k + 1} are equal, so the embedding is one "
            f"of many. Try another k, or a sigma near {suggest_sigma(x):.2g}"
        )
    vectors *= np.sign(vectors[abs(vectors).argmax(axis=0), range(k)])
    vectors[~vectors.any(axis=1), 0] = 1  # a point that a tie left out of all k eigenvectors
    embedding = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    labels, _ = pd.factorize(kmeans(embedding, k, seed=rng).labels)  # numbered as they appear
    return SpectralFit(labels=labels, embedding=embedding, eigenvalues=eigenvalues)


def _affinity(x: Array, sigma: float) -> sparse.coo_array:
    """exp(−d²/σ) for the pairs i < j that are close enough to reach `_LEAST_AFFINITY`."""
    n, tree, reach = len(x), KDTree(x), math.sqrt(-sigma * math.log(_LEAST_AFFINITY))
    if n * n / 2 > _MAX_PAIRS:
        n_pairs = (tree.count_neighbors(tree, reach) - n) // 2
        _require(
            n_pairs <= _MAX_PAIRS,
            f"at sigma={sigma:g}, {n_pairs:,} pairs of points are neighbours; the limit is "
            f"{_MAX_PAIRS:,}. Use fewer points or a smaller sigma",
        )
    i, j = tree.query_pairs(reach, output_type="ndarray").T.astype(np.int32, order="C")
    squared = sum((column[i] - column[j]) ** 2 for column in x.T)
    upper = sparse.coo_array((np.exp(squared / -sigma), (i, j)), shape=(n, n))
    upper.has_canonical_format = True  # no pair comes twice, so none need be sorted and merged
    return upper


def _merged(x: Array, component: Array, k: int) -> Array:
    """Labels that keep the k largest components, and join each other one to the nearest of them."""
    rank = np.argsort(np.argsort(-np.bincount(component), kind="stable"))[component]
    small = rank >= k
    if small.any():
        distance, neighbour = KDTree(x[~small]).query(x[small])
        closest = pd.Series(distance).groupby(rank[small]).transform("idxmin")
        rank[small] = rank[~small][neighbour[closest]]
    return rank


def _leading_eigenpairs(
    affinity: sparse.coo_array, order: Array, k: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The largest eigenvalues of N = D^−½ A D^−½, and the first k eigenvectors.

    They crowd together just under 1, so search with ((1 + shift) I − N)⁻¹, which pulls them apart.
    Its powers act on a block of as many vectors as there are eigenvalues to find, since powers of
    a single vector can find only one copy of a repeated eigenvalue.
    """
    n, shift = affinity.shape[0], 1e-6
    wanted = min(n, max(10, k + 1))
    root = _banded_cholesky(affinity, order, shift)
    basis, images = np.empty((n, 0)), np.empty((n, 0))
    block = rng.standard_normal((n, wanted))
    while True:
        for _ in range(2):  # twice, since rounding undoes once
            block = linalg.qr(block - basis @ (basis.T @ block), mode="economic")[0]
        image = _banded_solve(root.T, block.T.copy()).T
        basis, images = np.hstack([basis, block]), np.hstack([images, image])
        values, mix = np.linalg.eigh(basis.T @ images)
        values, mix = values[::-1][:wanted], mix[:, ::-1][:, :wanted]
        vectors = basis @ mix
        error = np.linalg.norm(images @ mix - vectors * values, axis=0) / values**2
        if basis.shape[1] == n or (error[:k].max() < 1e-9 and error.max() < 1e-6):
            return np.clip(1 + shift - 1 / values, 0, 1), vectors[np.argsort(order), :k]
        block = image[:, : n - basis.shape[1]]


def _banded_cholesky(affinity: sparse.coo_array, order: Array, shift: float) -> Array:
    """Factorise (1 + shift) I − N, with the points in an `order` that keeps neighbours close."""
    position = np.argsort(order).astype(np.int32)
    i, j = position[affinity.row], position[affinity.col]
    offset, n = abs(i - j), len(order)
    shape = offset.max(initial=0) + 1, n
    _require_room("the affinity's band (lower sigma to narrow it)", *shape)
    degree = 1 + np.bincount(i, affinity.data, n) + np.bincount(j, affinity.data, n)
    band = np.zeros(shape, order="F")
    band[offset, np.minimum(i, j)] = -affinity.data / np.sqrt(degree[i] * degree[j])
    band[0] = 1 + shift - 1 / degree
    return linalg.cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)


@_compiled
def _banded_solve(root: Array, b: Array) -> Array:
    """Turn each row of b into (L Lᵀ)⁻¹ times it, by substitution. root[j, i] is L[j + i, j].

    LAPACK would read all of L again for every row, which takes three times as long.
    """
    n, width = root.shape
    for j in range(n):
        for row in range(len(b)):
            known = b[row, j] = b[row, j] / root[j, 0]
            for i in range(1, min(width, n - j)):
                b[row, _index(j + i)] -= root[j, _index(i)] * known
    for j in range(n - 1, -1, -1):
        for row in range(len(b)):
            total = 0.0
            for i in range(1, min(width, n - j)):
                total += root[j, _index(i)] * b[row, _index(j + i)]
            b[row, j] = (b[row, j] - total) / root[j, 0]
    return b


# ==================================================================================================
# 5. Qualitative influence
# ==================================================================================================

_MAX_VARIABLES = 16

Edge = tuple[str, str, str]  # parent, child, and "+" or "-"
Query = tuple[Mapping[str, int], Mapping[str, int]]  # an event, and what it is conditioned on
# For each variable, its parents and P(variable = 1 | parents), with an axis for each parent. A
# further first axis holds many networks at once.
Networks = Mapping[str, tuple[Sequence[str], ArrayLike]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(_ReadOnly):
    """Two queries on sampled networks. This is evidence and not proof, unless "incomparable"."""

    differences: Array  # the first minus the second, in each network
    verdict: str  # "<", ">", "=" or "incomparable"

    def __str__(self) -> str:
        n = len(self.differences)
        return f"{self.verdict} on {n:,} random networks (sampling is evidence, not proof)"


def random_networks(edges: Iterable[Edge], n: int, *, seed: Seed = 0) -> Networks:
    """Draw `n` networks over binary variables whose tables obey the sign of every edge."""
    signs: dict[str, dict[str, str]] = {}
    for edge in edges:
        valid = isinstance(edge, Sequence) and len(edge) == 3 and edge[2] in ("+", "-", "−")
        _require(valid, f'an edge must be (parent, child, "+" or "-"), not {edge!r}')
        parent, child, sign = edge
        signs.setdefault(parent, {})
        _require(parent not in signs.setdefault(child, {}), f"{parent} → {child} is given twice")
        signs[child][parent] = sign
    _require_graph(signs)
    n, rng = _count(n, "n"), _rng(seed)
    _require_room("networks × table entries", n, sum(2 ** len(s) for s in signs.values()))
    networks = {}
    for child, sign_of in signs.items():
        negative = tuple(axis for axis, sign in enumerate(sign_of.values(), 1) if sign != "+")
        networks[child] = tuple(sign_of), np.flip(_rising_tables(len(sign_of), n, rng), negative)
    return networks


def query_probability(
    networks: Networks, event: Mapping[str, int], given: Mapping[str, int] | None = None
) -> Array:
    """P(event | given) in each network, exactly: products of tables, summed over the rest."""
    _require_graph({child: parents for child, (parents, _) in networks.items()})
    axis = {name: position for position, name in enumerate(networks)}
    factors: list[Any] = []
    for child, (parents, values) in networks.items():
        name, m = f"the table of {child}", len(parents)
        table = _floats(values, name, m, m + 1)
        _require(table.shape[table.ndim - m :] == (2,) * m, f"{name} needs 2 values a parent")
        _require_each((table >= 0) & (table <= 1), table, name, "it must be a probability")
        factors += [np.stack([1 - table, table], axis=-1), [..., *map(axis.get, [*parents, child])]]

    def probability(*conditions: Mapping[str, int]) -> Array:
        indicators: list[Any] = []
        for condition in conditions:
            _require(isinstance(condition, Mapping), f'write {condition!r} as in {{"A": 1}}')
            for name, value in condition.items():
                _require(name in axis, f"{name!r} is not in the graph, which has {list(axis)}")
                _require(value in (0, 1), f"{name} is {value!r}, but it must be 0 or 1")
                indicators += [np.eye(2)[int(value)], [axis[name]]]
        return np.einsum(*factors, *indicators, [...], optimize=("greedy", _MAX_CELLS))

    evidence = probability(given or {})
    _require(np.all(evidence > 0), f"the condition {given} has probability 0")
    return probability(event, given or {}) / evidence


def compare_queries(
    edges: Iterable[Edge], first: Query, second: Query, *, n: int = 10_000, seed: Seed = 0
) -> Comparison:
    """Compare two queries on `n` random networks that obey a signed graph of up to 16 variables.

    Sampling is evidence and not proof: a rare network may order the two the other way. Only the
    verdict "incomparable" is certain, since a network was found for each order.
    """
    for query in first, second:
        _require(isinstance(query, Sequence) and len(query) == 2, f"{query} is no (event, given)")
    networks = random_networks(edges, n, seed=seed)
    differences = query_probability(networks, *first) - query_probability(networks, *second)
    smaller, larger = (differences < -1e-12).any(), (differences > 1e-12).any()
    verdict = "incomparable" if smaller and larger else "<" if smaller else ">" if larger else "="
    return Comparison(differences=differences, verdict=verdict)


def _require_graph(parents: Mapping[str, Iterable[str]]) -> None:
    _require(parents, "the graph is empty")
    limit = f"the graph has {len(parents)} variables; the limit is {_MAX_VARIABLES}"
    _require(len(parents) <= _MAX_VARIABLES, limit)
    try:
        for name in TopologicalSorter(parents).static_order():
            _require(name in parents, f"the parent {name!r} has no table")
    except CycleError as error:
        raise ValueError(f"the graph has a cycle: {' → '.join(map(str, error.args[1]))}") from None


def _rising_tables(n_parents: int, n: int, rng: np.random.Generator) -> Array:
    """`n` tables that rise along every parent's axis; any such table can be drawn."""
    cells = np.arange(2**n_parents)  # a cell's binary digits are its parents' values
    height = rng.exponential(size=(n, len(cells)))
    for cell in cells:
        below = [cell - 2**p for p in range(n_parents) if cell & 2**p]
        height[:, cell] += height[:, below].max(axis=1, initial=0)
    rank = height.argsort(axis=1).argsort(axis=1)
    tables = np.take_along_axis(np.sort(rng.random(rank.shape)), rank, axis=1)
    return tables.reshape(n, *[2] * n_parents)


# ==================================================================================================
# 6 and 7. The casino, and its tables given the sums
# ==================================================================================================


@dataclass(frozen=True, kw_only=True, eq=False)
class CasinoSample(_ReadOnly):
    """One evening in the casino. Every array is players × steps."""

    rows: Array  # 0 at an unprimed table and 1 at a primed one
    table_faces: Array  # 1 to 6
    player_faces: Array
    sums: Array  # 2 to 12: all that an observer sees


def sum_distribution(first: ArrayLike, second: ArrayLike) -> Array:
    """The distribution of the sums 2 … 12 of two dice (6.3). Leading axes broadcast."""
    p, q = _dice(first, "first"), _dice(second, "second")
    shape = np.broadcast_shapes(p.shape, q.shape)[:-1]
    _require_room("pairs of dice × sums", *shape, 11)
    total = np.zeros((*shape, 11))
    for face in range(6):
        total[..., face : face + 6] += p[..., face, None] * q
    return total


def sample_casino(
    tables: ArrayLike, players: ArrayLike, *, stay: float = 0.25, seed: Seed = 0
) -> CasinoSample:
    """Send N players through K steps. `tables` is 2 × K × 6, and `players` is N × 6."""
    table_dice, player_dice, rng = _table_dice(tables), _dice(players, "players", 2), _rng(seed)
    shape = len(player_dice), table_dice.shape[1]
    _require_room("players × steps × faces", *shape, 6)
    rows = _walk(*_row_chain(stay), shape, rng)
    # Given the rows, every throw is independent of every other.
    table_faces = 1 + _draw(table_dice[rows, np.arange(shape[1])], rng)
    player_faces = 1 + _draw(np.broadcast_to(player_dice[:, None], (*shape, 6)), rng)
    return CasinoSample(
        rows=rows,
        table_faces=table_faces,
        player_faces=player_faces,
        sums=table_faces + player_faces,
    )


def path_log_posterior(
    tables: ArrayLike, player: ArrayLike, sums: ArrayLike, paths: ArrayLike, *, stay: float = 0.25
) -> Array:
    """log p(path | sums, Θ) by (7.1), for one path of rows (0 or 1), or for one in each row."""
    chain = _player_chain(tables, player, sums, stay)
    steps, path = np.arange(len(chain.likelihood)), _integers(paths, "paths", 0, 1, 1, 2)
    _require(path.shape[-1] == len(steps), f"a path needs {len(steps)} rows, not {path.shape[-1]}")
    _, scale = _filtered(chain, steps, "sums")
    start, transition, likelihood = (xlogy(1, factor) for factor in chain)
    prior = start[path[..., 0]] + transition[path[..., :-1], path[..., 1:]].sum(axis=-1)
    return prior + likelihood[steps, path].sum(axis=-1) - np.log(scale).sum()


def sample_paths(
    tables: ArrayLike,
    player: ArrayLike,
    sums: ArrayLike,
    n: int = 1,
    *,
    stay: float = 0.25,
    seed: Seed = 0,
) -> Array:
    """`n` independent paths (n × K) from p(path | sums, Θ): filter forwards, draw backwards."""
    chain, n, rng = _player_chain(tables, player, sums, stay), _count(n, "n"), _rng(seed)
    n_steps = len(chain.likelihood)
    _require_room("draws × steps", n, n_steps)
    alpha, _ = _filtered(chain, np.arange(n_steps), "sums")
    weights = alpha[:, None, :] * chain.transition.T  # step × next row × this row, (7.3)
    primed = _normalised(weights, np.zeros_like(weights))[:, :, 1]
    paths = np.empty((n_steps, n), dtype=int)
    paths[-1] = rng.random(n) < alpha[-1, 1]
    for k in reversed(range(n_steps - 1)):
        paths[k] = rng.random(n) < primed[k, paths[k + 1]]
    return paths.T


def _dice(values: ArrayLike, name: str, *ndim: int) -> Array:
    dice = _distributions(values, name, *ndim)
    _require(dice.shape[-1] == 6, f"a die has 6 faces, but {name} has {dice.shape[-1]}")
    return dice


def _table_dice(tables: ArrayLike) -> Array:
    dice = _dice(tables, "tables", 3)
    _require(len(dice) == 2, f"tables must be 2 × K × 6, not {dice.shape}")
    return dice


def _row_chain(stay: float) -> tuple[Array, Array]:
    """A player starts in either row with probability ½, and keeps to it with probability `stay`."""
    stay = _number(stay, "stay", 0, 1)
    return np.full(2, 0.5), np.array([[stay, 1 - stay], [1 - stay, stay]])


def _player_chain(tables: ArrayLike, player: ArrayLike, sums: ArrayLike, stay: float) -> _Chain:
    """One player's evening as a hidden Markov chain with new likelihoods at each step."""
    table_dice, seen = _table_dice(tables), _integers(sums, "sums", 2, 12, 1)
    n_steps = table_dice.shape[1]
    _require(len(seen) == n_steps, f"tables has {n_steps} steps, but sums has {len(seen)}")
    emission = sum_distribution(table_dice, _dice(player, "player", 1))
    return _Chain(*_row_chain(stay), emission[:, np.arange(n_steps), seen - 2].T.copy())


# ==================================================================================================
# 8. EM for dice
# ==================================================================================================


@dataclass(frozen=True, kw_only=True, eq=False)
class DiceFit(_ReadOnly):
    """Estimated dice, one in each row."""

    tables: Array  # K × 6
    players: Array  # N × 6
    history: Array  # the log-likelihood after each iteration
    converged: bool


def fit_dice(
    sums: ArrayLike, *, restarts: int = 3, max_iter: int = 2000, tol: float = 1e-6, seed: Seed = 0
) -> DiceFit:
    """EM for K table dice and N player dice, from the N × K sums of their throws."""
    seen, rng = _integers(sums, "sums", 2, 12, 1, 2), _rng(seed)
    seen = seen.reshape(len(seen), -1)
    n_players, n_tables = seen.shape

    def start() -> tuple[Array, Array]:
        # One random die for all tables and one for all players. Were each die drawn on its own,
        # they would average to two fair dice, and all restarts would take nearly one first step.
        table, player = rng.dirichlet(np.full(6, 5.0), size=2)
        return np.tile(table, (n_tables, 1)), np.tile(player, (n_players, 1))

    def step(dice: tuple[Array, Array]) -> tuple[float, tuple[Array, Array]]:
        table_counts, player_counts, probability = _expected_faces(seen, *dice)
        # M-step (8.3): a die becomes its expected counts, divided by its number of throws.
        return np.log(probability).sum(), (table_counts / n_players, player_counts / n_tables)

    starts = (start() for _ in range(_count(restarts, "restarts")))
    run = _em(starts, step, seen.size, max_iter, tol)
    _warn_unless(run.converged or tol == 0, "fit_dice", max_iter)
    tables, players = run.parameters
    return DiceFit(tables=tables, players=players, history=run.history, converged=run.converged)


@_compiled
def _expected_faces(sums: Array, tables: Array, players: Array) -> tuple[Array, Array, Array]:
    """E-step (8.2): how often each die showed each face, and the probability of each sum."""
    table_counts, player_counts = np.zeros_like(tables), np.zeros_like(players)
    probability = np.empty(sums.shape)
    # The player's die runs over the faces −4 to 11, with probability 0 outside 1 to 6. Every sum
    # then has six terms, and loops of a fixed length are the quickest.
    die, counts = np.zeros(16), np.zeros(16)
    for i in range(len(players)):
        die[5:11], counts[:] = players[i], 0
        for k in range(len(tables)):
            # Face f is at f − 1 in `tables` and at f + 4 in `die`, so the two indices add up to s.
            s, total = sums[i, k] + 3, 0.0
            for x in range(6):
                total += tables[k, x] * die[_index(s - x)]
            probability[i, k] = total
            # Bayes' rule shares the one throw among the pairs of faces that give its sum.
            for x in range(6):
                share = tables[k, x] * die[_index(s - x)] / total
                table_counts[k, x] += share
                counts[_index(s - x)] += share
        player_counts[i] = counts[5:11]
    return table_counts, player_counts, probability


# ==================================================================================================
# 9. Independent component analysis
# ==================================================================================================


@dataclass(frozen=True, kw_only=True, eq=False)
class Whitening(_ReadOnly):
    """points = (signals − mean) @ matrix.T has mean 0 and covariance I (divisor n − 1)."""

    points: Array
    mean: Array
    matrix: Array  # E Λ^−½ Eᵀ
    eigenvalues: Array  # of the covariance, largest first
    eigenvectors: Array  # E: one in each column


@dataclass(frozen=True, kw_only=True, eq=False)
class ICAFit(_ReadOnly):
    """signals = sources @ mixing.T + mean, with sources of mean 0 and variance 1."""

    sources: Array
    mixing: Array  # a source's mixing vector in each column, in the data's coordinates
    mean: Array
    n_iter: int
    converged: bool


def whiten(signals: ArrayLike) -> Whitening:
    """Centre the signals, and transform them to unit covariance by equation (9.1)."""
    x = _points(signals, "signals")
    n, d = x.shape
    _require(n > d, f"signals has {n} rows for {d} columns, so its rank is below {d}")
    centred = np.subtract(x.T, x[0, :, None], order="C")  # leaves a constant column exactly 0
    offset = centred.mean(axis=1)
    centred -= offset[:, None]
    covariance = centred @ centred.T / (n - 1)
    # Work from the correlations, so that columns in very different units keep their precision.
    units = np.sqrt(covariance.diagonal()) + (covariance.diagonal() == 0)
    correlation = covariance / np.outer(units, units)
    rank = np.linalg.matrix_rank(correlation, tol=1e-12, hermitian=True)
    _require(rank == d, f"signals has {d} columns but rank {rank}: drop the redundant columns")
    root = units[:, None] * np.linalg.cholesky(correlation)  # covariance = root rootᵀ
    vectors, deviations, rotation = np.linalg.svd(root)  # root = E Λ^½ rotation
    matrix = vectors @ rotation @ linalg.solve_triangular(root, np.eye(d), lower=True)
    return Whitening(
        points=(matrix @ centred).T,
        mean=x[0] + offset,
        matrix=matrix,
        eigenvalues=deviations**2,
        eigenvectors=vectors,
    )


def fast_ica(
    signals: ArrayLike, *, max_iter: int = 500, tol: float = 1e-10, seed: Seed = 0
) -> ICAFit:
    """Symmetric FastICA with g = tanh, in any dimension: equations (9.5) and (9.6)."""
    max_iter, tol = _count(max_iter, "max_iter"), _number(tol, "tol", 0, 1)
    white = whiten(signals)
    z = white.points.T
    d, n = z.shape
    w, n_iter, converged = _orthogonalised(_rng(seed).standard_normal((d, d))), 0, False
    while n_iter < max_iter and not converged:
        g_times_z, g_prime = np.zeros((d, d)), np.full(d, float(n))
        for block in _blocks(n, d, least=256):
            g = np.tanh(w @ z[:, block])
            g_times_z += g @ z[:, block].T
            g_prime -= np.vecdot(g, g)  # g′ = 1 − g²
        previous, w = w, _orthogonalised((g_times_z - g_prime[:, None] * w) / n)
        turn = abs(1 - abs(np.vecdot(w, previous))).max()  # w and −w are the same direction
        n_iter, converged = n_iter + 1, bool(turn < tol)
    _warn_unless(converged or tol == 0, "fast_ica", max_iter)
    return ICAFit(
        sources=(w @ z).T,
        mixing=np.linalg.solve(white.matrix, w.T),
        mean=white.mean,
        n_iter=n_iter,
        converged=converged,
    )


def _orthogonalised(w: Array) -> Array:
    """(W Wᵀ)^−½ W, which is U Vᵀ if W = U S Vᵀ."""
    u, _, vt = np.linalg.svd(w)
    return u @ vt


# ==================================================================================================
# 10 and 11. Latent Dirichlet allocation, and classifying documents
# ==================================================================================================

_MAX_TOKENS = 200_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class TopicModel(_ReadOnly):
    """The state of the Gibbs sampler after its last sweep. Tokens go by document, then word id."""

    theta: Array  # documents × topics
    beta: Array  # topics × words; 0 for a word that no training document holds
    alpha: float
    sigma: float
    history: Array  # log p(w, z) after each sweep
    assignments: Array  # each token's topic
    samples: Array  # sweeps × tokens if they were recorded, and else 0 × tokens


def fit_lda(
    counts: Any,
    k: int,
    *,
    alpha: float = 0.3,
    sigma: float = 0.3,
    sweeps: int = 500,
    seed: Seed = 0,
    progress: bool = False,
    record: bool = False,
) -> TopicModel:
    """Collapsed Gibbs sampling (10.1) on documents × words counts, dense or sparse.

    V is the number of words that occur. `record` keeps every sweep's assignments in `samples`.
    """
    matrix, k, sweeps = _word_counts(counts), _count(k, "k"), _count(sweeps, "sweeps")
    alpha, sigma = _number(alpha, "alpha", 1e-8, 1e8), _number(sigma, "sigma", 1e-8, 1e8)
    _require_room("topics × (topics + documents + words)", k, k + sum(matrix.shape))
    _require(matrix.nnz, "counts holds no words")
    vocabulary, rng = np.unique(matrix.indices), _rng(seed)
    words, bounds = _tokens(matrix[:, vocabulary])
    lengths, v = np.diff(bounds), len(vocabulary)
    _require_room("sweeps × tokens to record", sweeps, len(words) if record else 1)

    z, n_mk = _random_topics(lengths, k, rng)
    width = k if k <= 4 else 4 * math.ceil(k / 4)  # spare columns let a row be summed in fours
    n_vk = _pair_counts(words, z, (v, width))
    n_k = np.bincount(z, minlength=k).astype(np.int32)
    gains, samples = np.empty(sweeps), np.empty((sweeps * bool(record), len(z)), np.int32)
    for sweep in tqdm(range(sweeps), f"LDA, K = {k}", leave=False) if progress else range(sweeps):
        if sweep % 20 == 0:  # any order is exact, and a recent one is quick
            order = np.argsort(-n_mk, kind="stable").astype(np.uint32)
        bits = rng.integers(2**64, size=len(z) // 2 + 1, dtype=np.uint64).view(np.uint32)
        gains[sweep] = _gibbs_sweep(words, bounds, z, n_mk, n_vk, n_k, alpha, sigma, order, bits)
        if record:
            samples[sweep] = z

    n_kv = n_vk.T[:k]
    log_joint = _log_beta_ratios(n_mk, alpha) + _log_beta_ratios(n_kv, sigma)  # (11.2)
    beta = np.zeros((k, matrix.shape[1]))
    beta[:, vocabulary] = (n_kv + sigma) / (n_k[:, None] + v * sigma)
    return TopicModel(
        theta=(n_mk + alpha) / (lengths[:, None] + k * alpha),
        beta=beta,
        alpha=alpha,
        sigma=sigma,
        history=log_joint - gains.sum() + gains.cumsum(),
        assignments=z,
        samples=samples,
    )


def infer_topics(model: TopicModel, counts: Any, *, sweeps: int = 100, seed: Seed = 0) -> Array:
    """θ for new documents, with β held fixed (10.2), averaged over the later half of the sweeps.

    Words that training never saw are skipped, with a warning that counts them.
    """
    _require(isinstance(model, TopicModel), "model must be a result of fit_lda")
    matrix, sweeps, rng = _word_counts(counts), _count(sweeps, "sweeps"), _rng(seed)
    vocabulary = np.flatnonzero(model.beta[0, : matrix.shape[1]])
    words, bounds = _tokens(matrix[:, vocabulary])
    if skipped := matrix.sum() - len(words):
        _warn(f"skipped {skipped:,} of {matrix.sum():,} tokens: training never saw their words")
    lengths, k = np.diff(bounds), len(model.beta)
    _require_room("documents × topics", len(lengths), k)
    beta_vk = model.beta.T[vocabulary].copy()
    z, n_mk = _random_topics(lengths, k, rng)
    kept = np.zeros(n_mk.shape)
    for sweep in range(sweeps):
        _fixed_topics_sweep(words, bounds, z, n_mk, beta_vk, model.alpha, rng.random(len(z)))
        kept += n_mk * (sweep >= sweeps // 2)
    return (kept / (sweeps - sweeps // 2) + model.alpha) / (lengths[:, None] + k * model.alpha)


def _word_counts(counts: Any, name: str = "counts") -> sparse.csr_array:
    """Documents × words whole counts, as a sparse matrix with sorted word ids."""
    table = counts if sparse.issparse(counts) else _floats(counts, name, 2)
    _require(table.ndim == 2 and table.shape[0], f"{name} must be documents × words")
    _require(table.dtype.kind in "biuf", f"{name} must hold real numbers, not {table.dtype}")
    _require_room(f"the longer side of {name}", max(table.shape))
    cells = sparse.coo_array(table, dtype=float)
    valid = (cells.data >= 0) & (cells.data == np.floor(cells.data))
    for i in np.flatnonzero(~valid)[:1]:
        place = f"{name}[{cells.row[i]}, {cells.col[i]}]"
        raise ValueError(f"{place} is {cells.data[i]}, but a count must be a whole number ≥ 0")
    total = cells.data.sum()
    _require(total <= _MAX_TOKENS, f"{name} has {total:,.0f} tokens; the limit is {_MAX_TOKENS:,}")
    matrix = cells.tocsr().astype(np.int64)
    matrix.eliminate_zeros()
    return matrix


def _tokens(matrix: sparse.csr_array) -> tuple[Array, Array]:
    """Every token's word, and where each document's tokens begin and end."""
    bounds = np.concatenate([[0], matrix.sum(axis=1).cumsum()])
    return np.repeat(matrix.indices, matrix.data).astype(np.int32), bounds


def _random_topics(lengths: Array, k: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """A random topic for every token, and each document's count of each topic."""
    documents = np.repeat(np.arange(len(lengths)), lengths)
    z = rng.integers(k, size=len(documents), dtype=np.int32)
    return z, _pair_counts(documents, z, (len(lengths), k))


def _pair_counts(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    cells = np.ravel_multi_index((rows, columns), shape)
    return np.bincount(cells, minlength=math.prod(shape)).reshape(shape).astype(np.int32)


def _log_beta_ratios(counts: Array, prior: float) -> float:
    """The sum over rows of log B(row + prior) − log B(prior)."""
    total = prior * counts.shape[1]
    cells = gammaln(counts[counts > 0] + prior) - gammaln(prior)
    return cells.sum() - (gammaln(counts.sum(axis=1) + total) - gammaln(total)).sum()


@_compiled
def _gibbs_sweep(
    words: Array,
    bounds: Array,
    z: Array,
    n_mk: Array,
    n_vk: Array,
    n_k: Array,
    alpha: float,
    sigma: float,
    order: Array,
    bits: Array,
) -> float:
    """Redraw every token's topic with weights (n_vk + σ) (n_mk + α) / (n_k + Vσ), itself left out.

    The last two factors are the same throughout a document, so they are cached. Most tokens keep
    their topic, so that outcome is tested first, and then nothing has to be written. The others
    try the topics in the document's `order`, commonest first. A move multiplies p(w, z) by the
    ratio of the two weights, which gives the result: the sweep's gain in log p(w, z).

    Weights have single precision but are added in double. Their order, which the compiler chooses,
    then changes no draw, so a seed gives the same chain on every processor.
    """
    real, width = np.float32, n_vk.shape[1]
    a, s, vs = real(alpha), real(sigma), real(len(n_vk) * sigma)
    factor, factor_without = np.zeros(width, real), np.zeros(width, real)
    differs, gain, ratio = real(1) - np.eye(width, dtype=real), 0.0, 1.0

    def weight(v: Any, old: Any, k: Any) -> float:
        return np.float64((real(n_vk[v, k]) + s) * factor[k] * differs[old, k])

    def cache(m: int, k: Any) -> None:
        factor[k] = (real(n_mk[m, k]) + a) / (real(n_k[k]) + vs)
        factor_without[k] = (real(n_mk[m, k] - 1) + a) / (real(n_k[k] - 1) + vs)

    def count(m: int, v: Any, k: Any, change: int) -> None:
        n_vk[v, k] += change
        n_mk[m, k] += change
        n_k[k] += change
        cache(m, k)

    for m in range(len(n_mk)):
        for k in range(len(n_k)):
            cache(m, k)
        for i in range(_index(bounds[m]), _index(bounds[m + 1])):
            v, old = _index(words[i]), _index(z[i])
            stay, leave = np.float64((real(n_vk[v, old] - 1) + s) * factor_without[old]), 0.0
            for k in range(width):
                leave += weight(v, old, k)
            u = bits[i] * 2.0**-32 * (stay + leave) - stay
            if u < 0:
                continue
            for j in range(len(n_k)):
                new = order[m, j]
                u -= weight(v, old, new)
                if u < 0:
                    z[i], ratio = new, ratio * weight(v, old, new) / stay
                    count(m, v, old, -1)
                    count(m, v, new, 1)
                    break
            if not 1e-100 < ratio < 1e100:  # logarithms are slow, so take few
                gain, ratio = gain + math.log(ratio), 1.0
    return gain + math.log(ratio)


@_compiled
def _fixed_topics_sweep(
    words: Array, bounds: Array, z: Array, n_mk: Array, beta_vk: Array, alpha: float, u: Array
) -> None:
    """Redraw every token's topic with weights β_kv (n_mk + α), itself left out."""
    n_topics = n_mk.shape[1]
    cumulative = np.empty(n_topics)
    for m in range(len(n_mk)):
        for i in range(bounds[m], bounds[m + 1]):
            n_mk[m, z[i]] -= 1
            total = 0.0
            for k in range(n_topics):
                total += beta_vk[words[i], k] * (n_mk[m, k] + alpha)
                cumulative[k] = total
            z[i] = 0
            for k in range(n_topics - 1):
                z[i] += cumulative[k] <= u[i] * total
            n_mk[m, z[i]] += 1


def knn_classify(
    train: ArrayLike, labels: ArrayLike, test: ArrayLike, k: int, *, distance: str = "euclidean"
) -> Array:
    """The commonest label among the k nearest training points, by "euclidean" or "hellinger".

    Points as near as the k-th vote too, and a tied vote goes to the class whose voters are nearer,
    so that neither the order of the rows nor the names of the classes decide.
    """
    known, unknown = _embedded(train, "train", distance), _embedded(test, "test", distance)
    widths = known.shape[1], unknown.shape[1]
    _require(widths[0] == widths[1], "train has {} columns, but test has {}".format(*widths))
    codes, classes = _classes(labels, len(known))
    _require(_count(k, "k") <= len(known), f"k is {k}, but train has only {len(known)} rows")
    blocks = _blocks(len(unknown), len(known))
    return classes[np.concatenate([_vote(cdist(unknown[b], known), codes, k) for b in blocks])]


def knn_leave_one_out(
    train: ArrayLike, labels: ArrayLike, k: int, *, distance: str = "euclidean"
) -> Array:
    """The label that `knn_classify` gives each training point when that point is left out."""
    known = _embedded(train, "train", distance)
    codes, classes = _classes(labels, len(known))
    _require(_count(k, "k") < len(known), f"k is {k}, but only {len(known) - 1} other rows exist")
    votes = []
    for block in _blocks(len(known), len(known)):
        distances = cdist(known[block], known)
        np.fill_diagonal(distances[:, block], np.inf)
        votes.append(_vote(distances, codes, k))
    return classes[np.concatenate(votes)]


def naive_bayes_classify(train: Any, labels: ArrayLike, test: Any) -> Array:
    """Multinomial naive Bayes on word counts, with add-one smoothing over the training words."""
    known, unknown = _word_counts(train, "train"), _word_counts(test, "test")
    codes, classes = _classes(labels, known.shape[0])
    vocabulary = np.unique(known.indices)
    _require_room("classes × (documents + words)", len(classes), sum(known.shape))
    smoothed = np.eye(len(classes))[codes].T @ known[:, vocabulary] + 1
    log_word = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
    shared = vocabulary < unknown.shape[1]
    scores = unknown[:, vocabulary[shared]] @ log_word[:, shared].T + np.log(np.bincount(codes))
    return classes[scores.argmax(axis=1)]


def _embedded(values: ArrayLike, name: str, distance: str) -> Array:
    """Points whose Euclidean distances order neighbours as `distance` does."""
    points = _points(values, name)
    if distance == "hellinger":
        _require_each(points >= 0, points, name, "the Hellinger distance needs values ≥ 0")
        return np.sqrt(points)
    _require(distance == "euclidean", f'distance is "euclidean" or "hellinger", not {distance!r}')
    return points


def _classes(labels: ArrayLike, n: int) -> tuple[Array, Array]:
    """The labels as codes in order of first appearance, and the label of each code."""
    codes, _ = _categories(labels, "labels")
    _require(codes.shape == (1, n), f"train has {n} rows, but labels has {codes.size} values")
    values = pd.DataFrame(labels).to_numpy()[:, 0]
    return codes[0], values[np.unique(codes, return_index=True)[1]]


def _vote(distances: Array, codes: Array, k: int) -> Array:
    radius = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
    row, voter = np.nonzero(distances <= radius)
    votes, farness = np.zeros((2, len(distances), codes.max() + 1))
    np.add.at(votes, (row, codes[voter]), 1)
    np.add.at(farness, (row, codes[voter]), distances[row, voter])
    return np.where(votes == votes.max(axis=1, keepdims=True), farness, np.inf).argmin(axis=1)
