from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import jitc
from jitc import Builder, Device, Group, LaunchState, Transfer, Type

X = np.array([4, 5, 6], np.float32)


def test_channels_reach_the_host(device: Device) -> None:
    b = Builder()
    x = b.parameter(X)
    token = x[:0].send(x.send(b.create_token(), 1), 2)
    executable = b.finish(b.recv(token, 3, Type(np.int32, ()))[0]).compile(device)
    sent = {}
    state = LaunchState(device)
    state.set_channels(
        send=lambda channel, array: sent.update({channel: array.tolist()}),
        recv=lambda channel, array: array.fill(channel),
    )
    assert executable(X, state=state) == 3
    assert sent == {1: [4, 5, 6], 2: []}
    state.set_channels(send=lambda _, array: array.fill(0))
    with pytest.raises(jitc.Error, match=r"send on channel 1.*read-only"):
        executable(X, state=state)
    state.set_channels(send=lambda *_: None)
    with pytest.raises(jitc.Error, match=r"recv on channel 3.*no callback"):
        executable(X, state=state)


class Mirror:
    """Stands for peers that hold what the caller holds."""

    def all_gather(self, _: Group, transfer: Transfer) -> None:
        transfer.taken[:] = transfer.given

    def all_to_all(self, group: Group, transfer: Transfer) -> None:
        transfer.taken[:] = transfer.given[group.position]

    def permute(self, source: int | None, _: int | None, transfer: Transfer) -> None:
        if source is None:
            raise LookupError("no source")
        transfer.taken[:] = transfer.given


def test_collectives_call_the_table() -> None:
    @jitc.jit
    def exchange(x: jitc.Value) -> jitc.Value:
        moved = x.collective_permute([0], [1]).all_to_all(0, 0, [0, 2, 1], 3)
        return moved.all_gather(0, [0, 1], 2)

    state = LaunchState()
    state.set_collectives(1, Mirror())
    assert_array_equal(exchange(X, state=state), [6] * 6)
    state.set_collectives(0, Mirror())
    with pytest.raises(jitc.Error, match="no source"):
        exchange(X, state=state)


def test_a_partitioned_graph_takes_tiles() -> None:
    source = (Path(__file__).parents[2] / "testdata/partitioned.mlir").read_text()
    graph = jitc.Graph.parse_partitioned(source, 1, 2)
    assert graph.parameter_types == [Type(np.float32, (3, 4))]
    assert (graph.parameter_tile(0, 1, 0), graph.result_tile(0, 1, 1)) == ((0, 1), (1, 2))
