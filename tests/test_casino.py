import itertools

import numpy as np
import pytest

import casino
import helpers
from scores import total_variation


def dice(rng, *shape):
    return rng.dirichlet(np.ones(6), shape)


def test_each_throw_uses_its_own_dice(rng):
    faces, own = rng.integers(6, size=(2, 9)), rng.integers(6, size=4000)
    sample = helpers.sample_casino(np.eye(6)[faces], np.eye(6)[own], seed=rng)
    assert (sample.table_faces == 1 + faces[sample.rows, range(9)]).all()
    assert (sample.player_faces == 1 + own[:, None]).all()
    assert (sample.sums == sample.table_faces + sample.player_faces).all()
    assert np.mean(np.diff(sample.rows) == 0) == pytest.approx(0.25, abs=0.01)
    assert sample.rows[:, 0].mean() == pytest.approx(0.5, abs=0.04)


def test_a_sum_is_a_convolution(rng):
    p, q = dice(rng, 2)
    np.testing.assert_allclose(helpers.sum_distribution(p, q), np.convolve(p, q))


@pytest.mark.parametrize("n_steps", [1, 4])
def test_the_posterior_and_its_draws_match_enumeration(rng, n_steps):
    tables, player, sums = dice(rng, 2, n_steps), dice(rng), rng.integers(2, 13, n_steps)
    paths = list(itertools.product((0, 1), repeat=n_steps))
    joint = [
        np.prod([np.convolve(tables[z, k], player)[sums[k] - 2] for k, z in enumerate(path)])
        * 3 ** np.count_nonzero(np.diff(path))
        for path in paths
    ]
    exact = joint / np.sum(joint)
    np.testing.assert_allclose(
        np.exp(helpers.path_log_posterior(tables, player, sums, paths)), exact
    )
    draws = helpers.sample_paths(tables, player, sums, 100_000, seed=rng)
    counts = np.bincount(np.ravel_multi_index(draws.T, [2] * n_steps), minlength=len(paths))
    np.testing.assert_allclose(counts / 100_000, exact, atol=0.008)


def test_a_long_evening_with_certain_dice_is_recovered():
    tables = np.repeat(np.eye(6)[[0, 5], None], 100_000, axis=1)
    sample = helpers.sample_casino(tables, [np.eye(6)[2]])
    assert (helpers.sample_paths(tables, np.eye(6)[2], sample.sums[0], 2) == sample.rows).all()
    posterior = helpers.path_log_posterior(tables, np.eye(6)[2], sample.sums[0], sample.rows[0])
    assert posterior == pytest.approx(0, abs=1e-6)


def test_impossible_sums_name_their_step():
    with pytest.raises(ValueError, match="impossible at step 1"):
        helpers.sample_paths(np.tile(casino.FAIR, (2, 2, 1)), np.eye(6)[0], [3, 12])


def test_em_climbs_to_the_likelihood_of_its_dice_in_any_row_order(rng):
    sums = rng.integers(2, 13, (7, 5))
    fit, flipped = (helpers.fit_dice(s, max_iter=40, tol=0) for s in (sums, sums[::-1]))
    chances = [
        np.convolve(fit.players[i], fit.tables[k])[s - 2] for (i, k), s in np.ndenumerate(sums)
    ]
    assert fit.history[-1] == pytest.approx(np.log(chances).sum())
    assert np.diff(fit.history).min() > -1e-9
    np.testing.assert_allclose(np.vstack([fit.tables, fit.players]).sum(axis=1), 1)
    np.testing.assert_allclose(flipped.players, fit.players[::-1], atol=1e-8)


def test_em_recovers_varied_dice(rng):
    tables, players = dice(rng, 300), dice(rng, 400)
    fit = helpers.fit_dice(helpers.sample_casino([tables] * 2, players, seed=rng).sums, restarts=1)
    assert total_variation(fit.tables, tables).mean() < 0.12
    assert total_variation(fit.players, players).mean() < 0.12


def test_sums_that_force_the_faces():
    fit = helpers.fit_dice(np.full((3, 2), 12))
    assert fit.history[-1] == 0 and (fit.tables[:, 5] == 1).all()
