"""numpy's functions on traced values. Each gives numpy's values, type and shape, or raises.

numpy decides the types, and checks the arguments, by running on small stand-ins. Importing a module
here enters its functions in the tables of `dispatch`.
"""

from jitc._numpy import (
    creation,
    elementwise,
    indexing,
    linalg,
    picking,
    products,
    reductions,
    selection,
    shapes,
    signals,
    statistics,
    ufuncs,
)

__all__ = [
    "creation",
    "elementwise",
    "indexing",
    "linalg",
    "picking",
    "products",
    "reductions",
    "selection",
    "shapes",
    "signals",
    "statistics",
    "ufuncs",
]
