import itertools

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import CategoricalHMM

import helpers


def test_posteriors_match_enumeration(rng):
    hmm, o = helpers.random_hmm(3, 4, seed=rng), rng.integers(4, size=5)
    xi = np.zeros((4, 3, 3))
    for path in itertools.product(range(3), repeat=5):
        moves = hmm.transition[path[:-1], path[1:]].prod()
        xi[range(4), path[:-1], path[1:]] += (
            hmm.start[path[0]] * moves * hmm.emission[path, o].prod()
        )
    ours, evidence = helpers.forward_backward(hmm, o), xi[0].sum()
    assert ours.log_likelihood == pytest.approx(np.log(evidence))
    np.testing.assert_allclose(ours.xi, xi / evidence)
    np.testing.assert_allclose(
        ours.gamma, np.vstack([xi.sum(axis=2), xi[-1].sum(axis=0)]) / evidence
    )


def test_eisners_ice_creams(reference):
    days = pd.read_csv(reference / "public/eisner_days.csv")
    hmm = helpers.HMM(
        [0.5, 0.5], np.array([[8, 1], [1, 8]]) / 9, [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]]
    )
    ours = helpers.forward_backward(hmm, days.ice_creams - 1)
    np.testing.assert_allclose(ours.gamma, days[["gamma_C", "gamma_H"]])
    np.testing.assert_allclose(
        ours.xi.reshape(-1, 4), days[["xi_CC", "xi_CH", "xi_HC", "xi_HH"]][1:]
    )


@pytest.mark.parametrize("n_states", [2, 5, 9])
@pytest.mark.parametrize("fixed", [False, True])
def test_baum_welch_matches_hmmlearn(rng, fixed, n_states):
    start = helpers.random_hmm(n_states, 4, seed=rng)
    sequences = [rng.integers(4, size=n) for n in (1, 2, 90, 37, 100)]
    theirs = CategoricalHMM(
        n_states, n_iter=6, tol=-np.inf, init_params="", params="st" if fixed else "ste"
    )
    theirs.startprob_, theirs.transmat_ = start.start.copy(), start.transition.copy()
    theirs.emissionprob_ = start.emission.copy()
    flat = np.concatenate(sequences)[:, None], [len(o) for o in sequences]
    theirs.fit(*flat)
    ours = helpers.baum_welch(start, sequences, max_iter=6, tol=0, fixed_emission=fixed)
    np.testing.assert_allclose(ours.hmm.start, theirs.startprob_, atol=1e-9)
    np.testing.assert_allclose(ours.hmm.transition, theirs.transmat_, atol=1e-9)
    np.testing.assert_allclose(ours.hmm.emission, theirs.emissionprob_, atol=1e-9)
    assert ours.history[-1] == pytest.approx(theirs.score(*flat))


def test_sequences_in_several_batches_all_count_once(rng):
    start, sequences = helpers.random_hmm(3, 4, seed=rng), rng.integers(4, size=(3, 50))
    few, many = (
        helpers.baum_welch(start, np.repeat(sequences, n, axis=0), max_iter=2, tol=0)
        for n in (1, 1001)
    )
    np.testing.assert_allclose(many.history, 1001 * few.history)
    np.testing.assert_allclose(many.hmm.transition, few.hmm.transition)


def test_the_likelihood_never_falls_and_the_order_of_sequences_is_idle(rng):
    start, sequences = helpers.random_hmm(3, 5, seed=rng), rng.integers(5, size=(6, 30))
    one, other = (
        helpers.baum_welch(start, s, max_iter=80, tol=0) for s in (sequences, sequences[::-1])
    )
    assert np.diff(one.history).min() > -1e-9
    np.testing.assert_allclose(one.hmm.transition, other.hmm.transition, atol=1e-8)


def test_sampled_pairs_follow_the_model(rng):
    hmm = helpers.random_hmm(3, 2, seed=rng)
    first, second = helpers.sample_hmm(hmm, 2, n_sequences=100_000, seed=rng).T
    exact = (hmm.emission.T * hmm.start) @ hmm.transition @ hmm.emission
    np.testing.assert_allclose(np.bincount(2 * first + second) / 100_000, exact.ravel(), atol=0.008)


def test_a_state_that_is_never_left():
    hmm = helpers.baum_welch(
        helpers.HMM([0.5, 0.5], np.full((2, 2), 0.5), np.eye(2)), [[0, 0, 0, 1]]
    ).hmm
    np.testing.assert_allclose(hmm.transition, [[2 / 3, 1 / 3], [0.5, 0.5]])


def test_an_impossible_sequence_names_its_step():
    hmm = helpers.HMM([1, 0], np.eye(2), np.eye(2))
    with pytest.raises(ValueError, match="impossible at step 1"):
        helpers.forward_backward(hmm, [0, 1])
    with pytest.raises(ValueError, match=r"sequences\[1\] is impossible at step 2"):
        helpers.baum_welch(hmm, [[0], [0, 0, 1]])


def test_a_million_symbols():
    hmm = helpers.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], np.full((2, 4), 0.25))
    posterior = helpers.forward_backward(hmm, np.arange(10**6) % 4)
    assert posterior.log_likelihood == pytest.approx(-(10**6) * np.log(4))


def test_an_unreachable_state_that_fits_better_does_not_overflow():
    hmm = helpers.HMM([1, 0], np.eye(2), [[0.1, 0.9], [0.9, 0.1]])
    np.testing.assert_allclose(helpers.forward_backward(hmm, [0] * 2000).gamma, [[1, 0]] * 2000)


def test_a_state_lost_to_underflow_is_reported():
    hmm = helpers.HMM([0.5, 0.5], np.eye(2), [[0.1, 0.9], [0.9, 0.1]])
    with pytest.warns(UserWarning, match="may be lost"):
        helpers.forward_backward(hmm, [0] * 1000 + [1] * 2000)
