from typing import Any

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc

F8 = ["e3m4", "e4m3", "e4m3b11fnuz", "e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz", "e8m0fnu"]
SUB_BYTE = ["float4_e2m1fn", "int4", "uint4", "int2", "uint2"]
NAMES = [*(f"float8_{name}" for name in F8), *SUB_BYTE]

pytestmark = [pytest.mark.parametrize("name", NAMES), pytest.mark.filterwarnings("ignore")]


def sample(name: str) -> Any:
    return np.arange(4, dtype=np.uint8).view(getattr(ml_dtypes, name))


def test_arguments_constants_weights_and_results_keep_their_bits(name: str) -> None:
    x = sample(name)
    builder = jitc.Builder()
    parts: Any = [builder.parameter(x, "x")[::-1], builder.parameter(x, "w"), builder.constant(x)]
    joined: Any = np.concatenate(parts)
    found = builder.finish(joined).bind({"w": x}).compile()(x)
    assert found.dtype == x.dtype
    assert found.tobytes() == x[::-1].tobytes() + 2 * x.tobytes()


def test_astype_equals_numpy(name: str) -> None:
    def convert(x: Any) -> list[Any]:
        narrow = x.astype(name)
        return [narrow, *(narrow.astype(dtype) for dtype in "?Bd")]

    # The last would be a tie if it were rounded to f32 first.
    x = np.array([0, 0.3, -0.8, 1.5, 2.5, -7, 9, 300, 1e6, 1.0625 + 1e-12])
    for ours, theirs in zip(jitc.jit(convert)(x), convert(x), strict=True):
        assert ours.dtype == theirs.dtype
        assert_array_equal(ours.astype(np.float32), theirs.astype(np.float32))


def test_numpy_arithmetic_is_refused(name: str) -> None:
    x = sample(name)
    for function in (
        lambda a: a + a,
        lambda a: a**2,
        lambda a: a < 1,
        lambda a: a.sum(),
        lambda a: a.astype(np.float32) * x,
    ):
        with pytest.raises(TypeError, match=f"of {name}: widen it"):
            jitc.trace(function, x)


def test_dlpack_takes_only_whole_bytes(name: str) -> None:
    x, y = sample(name), sample(name)
    launch = jitc.trace(np.flip, x).compile().launch_dlpack
    if name in SUB_BYTE:
        with pytest.raises((jitc.Error, TypeError), match=r"8 bits|element type"):
            launch([x], [y])
    else:
        launch([x], [y])
        assert y.tobytes() == x[::-1].tobytes()
