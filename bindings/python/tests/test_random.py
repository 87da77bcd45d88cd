from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import jitc
from jitc import random

COUNT = 20_000


def test_samples_have_their_distributions() -> None:
    keys, odds = random.split(random.key(0), 5), np.float32([0.1, 0.2, 0.7])
    u, z = random.uniform(keys[0], COUNT), random.normal(keys[1], (2, COUNT), np.float64)
    assert (u.dtype, u.shape, z.dtype, z.shape) == ("f4", (COUNT,), "f8", (2, COUNT))
    assert_allclose([u.min(), u.mean(), u.max(), z.mean(), z.var()], [0, 0.5, 1, 0, 1], atol=0.03)
    assert set(random.integers(keys[2], -2, 3, COUNT, np.int8).tolist()) == {-2, -1, 0, 1, 2}
    assert_allclose(random.bernoulli(keys[3], odds, (COUNT, 3)).mean(0), odds, atol=0.02)
    picks = random.categorical(keys[4], np.log(np.tile(odds, (COUNT, 1))))
    assert_allclose(np.bincount(picks) / COUNT, odds, atol=0.02)


def test_a_shape_may_come_from_the_parameters() -> None:
    key = random.key(1)
    assert random.integers(key, np.int32([0, 5]), np.int32([[1], [6]]) + 5).shape == (2, 2)
    assert random.bernoulli(key, np.array([0, 1])).tolist() == [False, True]
    assert random.normal(key).shape == random.bernoulli(key).shape == ()


def test_a_permutation_shuffles() -> None:
    key, table = random.key(2), np.arange(40).reshape(2, 20)
    order = random.permutation(key, 20)
    assert sorted(order) == list(range(20)) != list(order)
    assert_array_equal(random.permutation(key, table, axis=-1), table[:, order])


def test_a_key_gives_the_same_bits_in_a_trace_and_on_any_device(device: jitc.Device) -> None:
    def noise(x: Any, step: Any) -> Any:
        return random.uniform(random.fold_in(random.key(3), step), x.shape)

    compiled = jitc.jit(noise, device, varying={0: 0})
    for x in (np.ones((2, 3)), np.ones((7, 3))):
        assert_array_equal(compiled(x, 1), noise(x, 1), strict=True)
        assert (compiled(x, 1) != compiled(x, 2)).all()


def test_keys_may_be_mapped() -> None:
    keys = random.split(random.key(4), 3)
    expected = [random.uniform(key, 5) for key in keys]
    assert_array_equal(jitc.vmap(lambda key: random.uniform(key, 5))(keys), expected)


def test_misuse_is_named() -> None:
    with pytest.raises(TypeError, match=r"from key\(\) or split\(\), not a tensor<i64>"):
        random.normal(0)
    with pytest.raises((OverflowError, ValueError), match="300"):
        random.integers(random.key(0), 0, 300, dtype=np.uint8)
    with pytest.raises(TypeError, match="int32 cannot be of float64"):
        random.integers(random.key(0), 0, 2.5)
