import re

import numpy as np
import pytest
from scipy.io import arff
from scipy.spatial.distance import cdist
from sklearn.cluster import SpectralClustering

import helpers
from data import readers
from scores import agreement


def dense(points, sigma):
    affinity = np.exp(-cdist(points, points, "sqeuclidean") / sigma)
    values, vectors = np.linalg.eigh(affinity / np.sqrt(np.outer(*[affinity.sum(axis=1)] * 2)))
    return values[::-1], vectors[:, ::-1]


def ring(n, radius=1.0):
    angle = np.linspace(0, 2 * np.pi, n, endpoint=False)
    return radius * np.column_stack([np.cos(angle), np.sin(angle)])


@pytest.mark.parametrize(
    ("n", "d", "sigma"), [(5, 1, 1), (23, 2, 0.5), (300, 2, 0.3), (300, 8, 5), (200, 2, 50)]
)
def test_eigenvalues_and_embedding_match_a_dense_solver(rng, n, d, sigma):
    points = rng.uniform(0, 3, (n, d))
    fit, (values, vectors) = (
        helpers.spectral_clustering(points, 3, sigma=sigma),
        dense(points, sigma),
    )
    rows = vectors[:, :3] / np.linalg.norm(vectors[:, :3], axis=1, keepdims=True)
    np.testing.assert_allclose(fit.eigenvalues, values[:10], atol=1e-8)
    np.testing.assert_allclose(fit.embedding @ fit.embedding.T, rows @ rows.T, atol=1e-5)


@pytest.mark.parametrize("gap", [0.7, 0.9, 1.1, 50])
def test_no_copy_of_a_repeated_eigenvalue_is_missed(gap):
    points = np.vstack([ring(60) + (i * (2 + gap), 0) for i in range(7)])
    fit = helpers.spectral_clustering(points, 7, sigma=0.05)
    np.testing.assert_allclose(fit.eigenvalues, dense(points, 0.05)[0][:10], atol=1e-9)
    assert agreement(fit.labels, np.repeat(range(7), 60)) == 1


@pytest.mark.parametrize("c", [1e-6, 1e6])
def test_scaling_a_shift_and_a_shuffle_change_nothing(rng, c):
    points = np.vstack([ring(100), ring(150, 2)]) + rng.normal(0, 0.03, (250, 2))
    order = rng.permutation(250)
    plain = helpers.spectral_clustering(points, 2, sigma=0.1)
    moved = helpers.spectral_clustering((points[order] + 1000) * c, 2, sigma=0.1 * c**2)
    assert agreement(moved.labels, plain.labels[order]) == 1
    np.testing.assert_allclose(moved.eigenvalues, plain.eigenvalues, atol=1e-8)


def test_more_components_than_clusters():
    with pytest.warns(UserWarning, match="3 components"):
        fit = helpers.spectral_clustering([0, 0.1, 100, 100.1, 200, 200.1], 2, sigma=1)
    np.testing.assert_allclose(np.linalg.norm(fit.embedding, axis=1), 1)
    assert (fit.labels[::2] == fit.labels[1::2]).all() and set(fit.labels) == {0, 1}


@pytest.mark.parametrize("copies", [1, 2])
def test_the_suggested_sigma_is_usable(copies):
    points = [0, 10, 20, 500, 510, 520] * copies
    with pytest.raises(ValueError, match="too small") as error:
        helpers.spectral_clustering(points, 2, sigma=0.05)
    sigma = float(re.search(r"Try sigma=(\S+)", str(error.value))[1])
    labels = helpers.spectral_clustering(points, 2, sigma=sigma).labels
    assert agreement(labels, [0, 0, 0, 1, 1, 1] * copies) == 1


def test_a_tie_at_the_kth_eigenvalue_is_reported():
    with pytest.warns(UserWarning, match="eigenvalues 2 and 3 are equal"):
        helpers.spectral_clustering(ring(50), 2, sigma=0.1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "k", "sigma"), [("zelnik1", 3, 3e-4), ("zelnik3", 3, 3e-4), ("zelnik5", 4, 3e-4)]
)
def test_zelnik_manor_and_peronas_sets(reference, name, k, sigma):
    path = reference / f"public/{name}.arff"
    points, truth = readers.read_points(path), arff.loadarff(path)[0]["CLASS"].astype(int)
    assert agreement(helpers.spectral_clustering(points, k, sigma=sigma).labels, truth) == 1


@pytest.mark.parametrize(("name", "k"), [("jain", 2), ("spiral", 3)])
def test_shapes_in_large_units_match_the_labels_and_scikit_learn(reference, name, k):
    points = readers.read_points(reference / f"public/{name}.data.gz")
    truth = readers.read_points(reference / f"public/{name}.labels0.gz").astype(int).ravel() - 1
    labels = helpers.spectral_clustering(points, k, sigma=0.5).labels
    assert agreement(labels, truth) == 1
    assert (
        agreement(labels, SpectralClustering(k, gamma=2, random_state=0).fit_predict(points)) == 1
    )
