"What options mean for a launch's arrays."
struct Promises
    static::Vector{Int}
    alignment::Int  # Enough for every array.
end

function Promises(; static = (), values = (), alignment = 1, parameter_alignments = (), result_alignments = (), _...)
    alignments = (last(entry) for entries in (parameter_alignments, result_alignments) for entry in entries)
    return Promises(Int[static..., (first(entry) for entry in values)...], maximum(alignments; init = alignment))
end

"""
    Options(; ...)

Options for one compile. Parameters, results and dimensions are counted from 1.

- `types = [1 => ArrayType(...)]` fixes unknown dimensions.
- `specialize_dims = [(parameter, dim)]` compiles for each size of those, not for a class of sizes.
- `bound_dims = [(parameter, dim) => most]` compiles once for all sizes up to `most`.
- `static = [2]` makes parameters static; `values = [2 => x]` also gives their values.
- `alignment`, `parameter_alignments = [1 => 64]` and `result_alignments` are promises, in bytes.
- `donate = [parameter => result]` lets one array be both.
- `fast_compile`, `deterministic_scatter`, `tf32`, `embed_ir`, `export_locations`
- `cuda_data_dir`, `ptxas_path`, `dump_dir`
"""
@handle Options C.jitc_options_release promises::Promises unresolved::Union{NamedTuple, Nothing}

function set_type(options::Options, parameter, type::ArrayType)
    dims = shape(type)
    return C.jitc_options_set_parameter_type(options, parameter - 1, dtype_code(type.eltype), dims, length(dims))
end

function set_value(options::Options, parameter, x)
    data, dims = dense(x), shape(ArrayType(x))
    return C.jitc_options_set_parameter_value(
        options, parameter - 1, dtype_code(eltype(x)), dims, length(dims), data, sizeof(data),
    )
end

each(set) = (options, entries) -> foreach(entry -> set(options, entry...), entries)

const OPTION_SETTERS = (
    types = each(set_type),
    values = each(set_value),
    static = each((options, i) -> C.jitc_options_set_static(options, i - 1)),
    alignment = C.jitc_options_set_alignment,
    parameter_alignments = each((o, i, bytes) -> C.jitc_options_set_parameter_alignment(o, i - 1, bytes)),
    result_alignments = each((o, i, bytes) -> C.jitc_options_set_result_alignment(o, i - 1, bytes)),
    donate = each((options, parameter, result) -> C.jitc_options_donate(options, parameter - 1, result - 1)),
    deterministic_scatter = C.jitc_options_set_deterministic_scatter,
    fast_compile = C.jitc_options_set_fast_compile,
    tf32 = C.jitc_options_set_tf32,
    embed_ir = C.jitc_options_set_embed_ir,
    export_locations = C.jitc_options_set_export_locations,
    cuda_data_dir = C.jitc_options_set_cuda_data_dir,
    ptxas_path = C.jitc_options_set_ptxas_path,
    dump_dir = C.jitc_options_set_dump_dir,
)

function Options(; specialize_dims = (), bound_dims = (), settings...)
    names_dims = !(isempty(specialize_dims) && isempty(bound_dims))
    unresolved = names_dims ? deepcopy((; specialize_dims, bound_dims, settings)) : nothing
    options = Options(created(C.jitc_options_create), Promises(; settings...), unresolved)
    for (name, value) in settings
        code(OPTION_SETTERS, name)(options, value)
    end
    return options
end

"jitc counts dimensions from the other end, so options that name some are incomplete without a graph."
function for_graph(options::Options, graph::Graph)
    options.unresolved === nothing && return options
    (; specialize_dims, bound_dims, settings) = options.unresolved
    resolved, types = Options(; settings...), parameter_types(graph)
    function position((parameter, dim))
        rank = parameter in eachindex(types) ? length(size(types[parameter])) : 0
        dim in 1:rank || throw(ArgumentError("the graph has no parameter $parameter with a dimension $dim"))
        return parameter - 1, rank - dim
    end
    foreach(dim -> C.jitc_options_specialize_dimension(resolved, position(dim)...), specialize_dims)
    foreach(((dim, most),) -> C.jitc_options_bound_dimension(resolved, position(dim)..., most), bound_dims)
    return resolved
end

"""
    export_ir(graph, stage; target = "cpu", format = :text, options, context)

The program at one stage of compiling, such as `:optimized`, `:kernels`, `:llvm` or `:ptx`.
The format `:bytecode` gives bytes; `:text`, `:json` and `:dot` give a string.
"""
function export_ir(
        graph::Graph, stage::Symbol;
        target = "cpu", format = :text, options::Options = Options(), context::Context = default_context(),
    )
    codes = code(C.Stage, stage), code(C.Format, format)
    data = take_bytes(created(C.jitc_graph_export, graph, context, target, for_graph(options, graph), codes...))
    return format === :bytecode ? Vector{UInt8}(data) : data
end

"Writes `name.h` and `libname.a` into `folder`. They run the graph without jitc."
function compile_ahead(
        graph::Graph, name::AbstractString, folder::AbstractString;
        targets = "cpu", options::Options = Options(), context::Context = default_context(),
    )
    return with_handles(C.jitc_graph_compile_ahead, graph, context, targets, for_graph(options, graph), name, folder)
end
