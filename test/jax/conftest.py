import pytest


@pytest.fixture
def on_jitc():
    """Makes the plugin's first device the default. XLA's stays at hand, to compare with."""
    import jax

    with jax.default_device(device := jax.devices("jitc")[0]):
        yield device
