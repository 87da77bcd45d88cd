"""The cases of primitives in JAX's wheel give on the plugin what they give on XLA.

JITC_TEST_HARNESSES is how many to try, or `all`. Each primitive has a turn before any has a second.
"""

import collections
import itertools
import os
import random

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax._src.internal_test_util import test_harnesses

OUT_OF_SCOPE = {"eig", "schur"}
# Only this result is compared, since the others have a free choice of signs, or among ties.
ONE_RESULT = {"eigh": 1, "svd": 0, "approx_top_k": 0}
UNSPECIFIED_VALUES = {"rng_uniform"}


def sample(count):
    groups = collections.defaultdict(list)
    for harness in test_harnesses.all_harnesses:
        if harness.filter("cpu") and harness.group_name not in OUT_OF_SCOPE:
            groups[harness.group_name].append(harness)
    for group in groups.values():
        random.Random(0).shuffle(group)
    turns = [case for row in itertools.zip_longest(*groups.values()) for case in row if case]
    return turns if count == "all" else turns[: int(count)]


def run(harness, arguments, platform):
    with jax.default_device(jax.devices(platform)[0]):
        results = jax.tree.leaves(jax.jit(harness.dyn_fun)(*arguments))
    is_key = [jnp.issubdtype(result.dtype, jax.dtypes.prng_key) for result in results]
    return [
        np.asarray(jax.random.key_data(r) if k else r) for r, k in zip(results, is_key, strict=True)
    ]


def precision(harness, arrays):
    """That of the narrowest float involved."""
    dtypes = [array.dtype for array in arrays] + [harness.dtype or np.int32]
    return max(float(jnp.finfo(d).eps) for d in dtypes if jnp.issubdtype(d, jnp.inexact))


@pytest.mark.parametrize("harness", sample(os.environ.get("JITC_TEST_HARNESSES", "400")), ids=str)
def test_agrees_with_xla(harness):
    arguments = harness.dyn_args_maker(np.random.RandomState(0))
    try:
        expected = run(harness, arguments, "cpu")
    except Exception as error:
        pytest.skip(f"XLA does not run it: {error}")
    results = run(harness, arguments, "jitc")
    assert [(r.dtype, r.shape) for r in results] == [(e.dtype, e.shape) for e in expected]
    if harness.group_name in UNSPECIFIED_VALUES:
        return
    pairs = list(zip(results, expected, strict=True))
    if harness.group_name in ONE_RESULT:
        pairs = [pairs[ONE_RESULT[harness.group_name]]]
    if harness.group_name == "cholesky":  # The other triangle is unspecified.
        pairs = [tuple(map(np.tril, pairs[0]))]
    if not harness.params.get("is_stable", True):
        pairs = pairs[: harness.params["num_keys"]]
    for got, want in pairs:
        if not jnp.issubdtype(want.dtype, jnp.inexact):
            np.testing.assert_array_equal(got, want)
            continue
        epsilon = precision(harness, [want])
        tolerance = epsilon * (8 if epsilon > 1e-4 else 200)
        got, want = (a.astype(complex if a.dtype.kind == "c" else float) for a in (got, want))
        scale = np.abs(want[np.isfinite(want)]).max(initial=1)
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance * scale)
