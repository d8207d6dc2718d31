import itertools

import numpy as np
import pytest

import helpers

HEALTH = ["HD+", "HE+", "FE-", "DC-", "DW+", "EW+", "CT+"]


@pytest.mark.parametrize(
    ("event", "extra", "shared", "verdict"),
    [
        ({"T": 1}, {"D": 1}, {}, "<"),
        ({"D": 1}, {"T": 0}, {}, ">"),
        ({"H": 1}, {"F": 1}, {"E": 1}, "incomparable"),
        ({"C": 1}, {"F": 0}, {}, "="),
        ({"C": 1}, {"H": 0}, {}, ">"),
        ({"C": 1}, {"F": 0}, {"H": 0}, "="),
        ({"D": 1}, {"E": 0}, {"H": 1}, "="),
        ({"D": 1}, {"W": 1}, {"E": 1, "F": 0}, ">"),
        ({"T": 1}, {"F": 0}, {"W": 1}, "incomparable"),
    ],
)
def test_the_nine_pairs(event, extra, shared, verdict):
    comparison = helpers.compare_queries(HEALTH, (event, shared | extra), (event, shared), n=2000)
    assert comparison.verdict == verdict and "not proof" in str(comparison)


def test_random_tables_obey_their_signs_in_every_possible_order(rng):
    parents, table = helpers.random_networks(["AX+", "BX-", "CX+"], 20_000, seed=rng)["X"]
    assert parents == ("A", "B", "C")
    assert all((sign * np.diff(table, axis=a) > 0).all() for a, sign in ((1, 1), (2, -1), (3, 1)))
    assert len(np.unique(table.reshape(-1, 8).argsort(), axis=0)) == 48  # a cube's linear orders


def test_inference_matches_enumeration(rng):
    networks, joint = helpers.random_networks(HEALTH, 3, seed=rng), {}
    for values in itertools.product((0, 1), repeat=7):
        s = dict(zip(networks, values))
        factors = [abs(1 - s[x] - t[:, *map(s.get, us)]) for x, (us, t) in networks.items()]
        key = s["T"], s["W"], s["F"]
        joint[key] = joint.get(key, 0) + np.prod(factors, axis=0)
    ours = helpers.query_probability(networks, {"T": 1}, {"W": 1, "F": 0})
    np.testing.assert_allclose(ours, joint[1, 1, 0] / (joint[1, 1, 0] + joint[0, 1, 0]))
    assert not helpers.query_probability(networks, {"T": 1}, {"T": 0}).any()


def test_signs_multiply_along_the_longest_chain():
    chain = [(f"x{i}", f"x{i + 1}", "-") for i in range(15)]
    assert helpers.compare_queries(chain, ({"x15": 1}, {"x0": 1}), ({"x15": 1}, {})).verdict == "<"
