import pytest

from jitc import Device


@pytest.fixture(params=["cpu", "reference", "cuda"])
def device(request: pytest.FixtureRequest) -> Device:
    """`./dev test-bindings` supplies the simulator as the CUDA driver."""
    return Device(request.param)
