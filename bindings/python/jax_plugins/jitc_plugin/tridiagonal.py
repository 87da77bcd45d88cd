"""A Hermitian matrix's tridiagonal form, packed as LAPACK packs it. JAX has only library calls."""

from typing import Any

import jax.numpy as jnp
from jax import lax
from jax._src.lax.linalg import geqrf

Arrays = tuple[Any, ...]


def reduce_lower(a: Any) -> Arrays:
    size = a.shape[0]
    rows = jnp.arange(size)

    def reflect(state: Arrays, column: Any) -> tuple[Arrays, Arrays]:
        matrix, packed = state
        first, below = column + 1, rows > column
        tail = jnp.roll(jnp.where(below, matrix[:, column], 0), -first)
        factored, (tau,) = geqrf(tail[:, None])
        stored = jnp.roll(factored[:, 0], first)
        vector = jnp.where(rows == first, 1, jnp.where(below, stored, 0))
        matrix -= jnp.outer(tau * (matrix @ vector), vector.conj())
        matrix -= jnp.outer(tau.conj() * vector, vector.conj() @ matrix)
        packed = packed.at[:, column].set(jnp.where(below, stored, packed[:, column]))
        return (matrix, packed), (factored[0, 0].real, tau)

    strict = jnp.tril(a, -1)
    whole = strict + strict.T.conj() + jnp.diag(jnp.diag(a).real.astype(a.dtype))
    (matrix, packed), (beside, taus) = lax.scan(reflect, (whole, a), rows[:-1])
    diagonal = jnp.diag(matrix).real
    return packed.at[rows, rows].set(diagonal.astype(a.dtype)), diagonal, beside, taus


def tridiagonal(a: Any, *, lower: bool) -> Arrays:
    def reduce_upper(a: Any) -> Arrays:
        return tuple(map(jnp.flip, reduce_lower(jnp.flip(a))))

    reduce = reduce_lower if lower else reduce_upper
    return tuple(jnp.vectorize(reduce, signature="(n,n)->(n,n),(n),(m),(m)")(a))
