import jax
import pytest

# For both back ends, before either starts.
jax.config.update("jax_num_cpu_devices", 4)


@pytest.fixture
def on_jitc():
    """Makes the plugin's first device the default. XLA's stays at hand, to compare with."""
    with jax.default_device(device := jax.devices("jitc")[0]):
        yield device
