import numpy as np
import pytest
from sklearn.decomposition import FastICA

import helpers
from data import datasets, readers


def mixture(rng, d):
    sources = np.column_stack([(rng.laplace, rng.uniform)[j % 2](size=20_000) for j in range(d)])
    return sources @ rng.normal(size=(d, d)) + 5, sources


def match(a, b):
    d = a.shape[1]
    return abs(np.corrcoef(a.T, b.T)[:d, d:]).max(axis=1).min()


def test_whitening_is_the_inverse_square_root_of_the_covariance(rng):
    x, _ = mixture(rng, 4)
    white, (values, vectors) = helpers.whiten(x), np.linalg.eigh(np.cov(x.T))
    np.testing.assert_allclose(white.matrix, vectors / np.sqrt(values) @ vectors.T, rtol=1e-6)
    np.testing.assert_allclose(white.points, (x - x.mean(axis=0)) @ white.matrix.T, atol=1e-8)
    np.testing.assert_allclose(white.eigenvalues, values[::-1], rtol=1e-6)


@pytest.mark.parametrize("d", [1, 2, 6])
def test_sources_are_recovered_in_any_dimension(rng, d):
    x, sources = mixture(rng, d)
    fit = helpers.fast_ica(x, seed=rng)
    assert fit.converged and fit.n_iter < 30 and match(sources, fit.sources) > 0.998
    np.testing.assert_allclose(fit.sources @ fit.mixing.T + fit.mean, x, atol=1e-8)


def test_the_fixed_point_matches_scikit_learn(rng):
    x, _ = mixture(rng, 4)
    assert (
        match(FastICA(tol=1e-12, random_state=0).fit_transform(x), helpers.fast_ica(x).sources)
        > 1 - 1e-8
    )


def test_units_offsets_and_row_order_do_not_matter(rng):
    x, order = mixture(rng, 3)[0], rng.permutation(20_000)
    moved = (x[order] + 1e6) * (1e-9, 1, 1e9)
    fit = helpers.fast_ica(moved)
    assert match(fit.sources, helpers.fast_ica(x).sources[order]) > 1 - 1e-7
    assert abs((fit.sources @ fit.mixing.T + fit.mean - moved) / moved.std(axis=0)).max() < 1e-6


def test_the_generated_signals_are_the_courses(reference):
    with pytest.warns(UserWarning, match="2 title line"):
        theirs = readers.read_points(reference / "kth/DataICA.txt")
    np.testing.assert_allclose(datasets.load_signals().mixed, theirs, atol=1e-8)
    assert helpers.whiten(theirs).eigenvalues == pytest.approx([5.213725, 0.049514], abs=1e-6)
