"""Writes toy.safetensors, a model with random weights, and prints how NumPy continues a text.

The example's test expects those tokens. This needs ml_dtypes and safetensors.
"""

from pathlib import Path

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

LAYERS, WIDTH, HEADS, KV_HEADS, HIDDEN, VOCABULARY = 2, 32, 4, 2, 32, 24
SIZE = WIDTH // HEADS
SHAPES = {
    "input_layernorm": (WIDTH,),
    "post_attention_layernorm": (WIDTH,),
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (KV_HEADS * SIZE, WIDTH),
    "self_attn.v_proj": (KV_HEADS * SIZE, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "mlp.gate_proj": (HIDDEN, WIDTH),
    "mlp.up_proj": (HIDDEN, WIDTH),
    "mlp.down_proj": (WIDTH, HIDDEN),
}
PROMPT = [3, 1, 4, 1, 5]
Weights = dict[str, np.ndarray]


def draw() -> Weights:
    """Each row is whole steps from -8 to 7, with a -8, so that 8 and 4 bits lose nothing."""
    rng = np.random.default_rng(0)
    shapes = {f"layers.{i}.{name}": shape for i in range(LAYERS) for name, shape in SHAPES.items()}
    weights = {}
    for name, shape in (shapes | {"embed_tokens": (VOCABULARY, WIDTH), "norm": (WIDTH,)}).items():
        steps = rng.integers(-7, 8, shape)
        steps[..., rng.integers(WIDTH)] = -8
        weights[name] = steps / (16 if len(shape) == 2 else 4)
    return weights


def next_token(w: Weights, tokens: list[int]) -> int:
    angles = np.arange(len(tokens))[:, None] * 1e5 ** (-np.arange(SIZE // 2) / (SIZE // 2))

    def normalized(x: np.ndarray, name: str) -> np.ndarray:
        return x / np.sqrt(np.mean(x * x, -1, keepdims=True) + 1e-5) * w[name]

    def linear(x: np.ndarray, name: str) -> np.ndarray:
        rounded = x[: len(PROMPT)].astype(ml_dtypes.bfloat16).astype(x.dtype)
        return np.concatenate([rounded, x[len(PROMPT) :]]) @ w[name].T

    def heads(x: np.ndarray, name: str, turns: bool = True) -> np.ndarray:
        y = linear(x, name).reshape(len(x), -1, SIZE).swapaxes(0, 1)
        z = (y[..., : SIZE // 2] + 1j * y[..., SIZE // 2 :]) * np.exp(1j * angles * turns)
        return np.concatenate([z.real, z.imag], -1).repeat(HEADS // len(y), 0)

    x = w["embed_tokens"][tokens]
    for at in (f"layers.{i}." for i in range(LAYERS)):
        h = normalized(x, at + "input_layernorm")
        q, k, v = (heads(h, f"{at}self_attn.{part}_proj", part != "v") for part in "qkv")
        shares = np.tril(np.exp(q @ k.swapaxes(1, 2) / SIZE**0.5))
        mixed = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = x + linear(mixed, at + "self_attn.o_proj")
        h = normalized(x, at + "post_attention_layernorm")
        gate, up = linear(h, at + "mlp.gate_proj"), linear(h, at + "mlp.up_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * up, at + "mlp.down_proj")
    return int(np.argmax(normalized(x[-1], "norm") @ w["embed_tokens"].T))


if __name__ == "__main__":
    drawn, text = draw(), list(PROMPT)
    stored = {f"model.{name}.weight": x.astype(ml_dtypes.bfloat16) for name, x in drawn.items()}
    save_file(stored, Path(__file__).with_name("toy.safetensors"))
    for _ in range(12):
        text.append(next_token(drawn, text))
    print(*text[len(PROMPT) :])
