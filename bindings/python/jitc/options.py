"""Options for a compile."""

import operator
from collections.abc import Iterable, Mapping
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from jitc._library import Handle, created, lib, text
from jitc.types import Typed, dense, type_arguments

MAX_ALIGNMENT = 4096


class Options(Handle):
    """See options.h. Mappings are keyed by the index of a parameter, or else of a result.

    A dimension is a pair: the index of a parameter, and an axis.
    """

    def __init__(
        self,
        *,
        types: Mapping[int, Typed] = {},
        values: Mapping[int, ArrayLike] = {},
        static: Iterable[int] = (),
        specialized_dimensions: Iterable[tuple[int, int]] = (),
        dimension_bounds: Mapping[tuple[int, int], int] = {},
        donate: Mapping[int, int] = {},
        alignment: int | None = None,
        parameter_alignments: Mapping[int, int] = {},
        result_alignments: Mapping[int, int] = {},
        fast_compile: bool = False,
        deterministic_scatter: bool = False,
        tf32: bool = False,
        embed_ir: bool = False,
        export_locations: bool = True,
        cuda_data_dir: str | PathLike[str] | None = None,
        ptxas_path: str | PathLike[str] | None = None,
        dump_dir: str | PathLike[str] | None = None,
    ) -> None:
        super().__init__(created(lib.jitc_options_create), lib.jitc_options_release)
        self.static = frozenset([*static, *values])
        for i in self.static:
            lib.jitc_options_set_static(self, i)
        for i, typed in types.items():
            lib.jitc_options_set_parameter_type(self, i, *type_arguments(typed))
        for i, array in zip(values, map(dense, values.values()), strict=True):
            data = (array.ctypes.data, array.nbytes)
            lib.jitc_options_set_parameter_value(self, i, *type_arguments(array), *data)
        for parameter, axis in specialized_dimensions:
            lib.jitc_options_specialize_dimension(self, parameter, axis)
        for (parameter, axis), most in dimension_bounds.items():
            lib.jitc_options_bound_dimension(self, parameter, axis, np.int64(operator.index(most)))
        promises = [*parameter_alignments.values(), *result_alignments.values()]
        #: Meets every promise, so the arrays that a call allocates have it.
        self.alignment = max([alignment or 1, *promises])
        if alignment is not None:
            lib.jitc_options_set_alignment(self, alignment)
        for setter, pairs in (
            (lib.jitc_options_donate, donate),
            (lib.jitc_options_set_parameter_alignment, parameter_alignments),
            (lib.jitc_options_set_result_alignment, result_alignments),
        ):
            for pair in pairs.items():
                setter(self, *pair)
        lib.jitc_options_set_fast_compile(self, fast_compile)
        lib.jitc_options_set_deterministic_scatter(self, deterministic_scatter)
        lib.jitc_options_set_tf32(self, tf32)
        lib.jitc_options_set_embed_ir(self, embed_ir)
        lib.jitc_options_set_export_locations(self, export_locations)
        for setter, path in (
            (lib.jitc_options_set_cuda_data_dir, cuda_data_dir),
            (lib.jitc_options_set_ptxas_path, ptxas_path),
            (lib.jitc_options_set_dump_dir, dump_dir),
        ):
            if path is not None:
                setter(self, text(path))
