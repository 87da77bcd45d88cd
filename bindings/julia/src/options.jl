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

Options for one compile. Parameters and results are counted from 1.

- `types = [1 => ArrayType(...)]` fixes unknown dimensions.
- `static = [2]` makes parameters static; `values = [2 => x]` also gives their values.
- `alignment`, `parameter_alignments = [1 => 64]` and `result_alignments` are promises, in bytes.
- `donate = [parameter => result]` lets one array be both.
- `fast_compile`, `deterministic_scatter`, `tf32`, `embed_ir`, `export_locations`
- `cuda_data_dir`, `ptxas_path`, `dump_dir`
"""
@handle Options C.jitc_options_release promises::Promises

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

function Options(; settings...)
    options = Options(created(C.jitc_options_create), Promises(; settings...))
    for (name, value) in settings
        code(OPTION_SETTERS, name)(options, value)
    end
    return options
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
    data = take_bytes(created(C.jitc_graph_export, graph, context, target, options, codes...))
    return format === :bytecode ? Vector{UInt8}(data) : data
end

"Writes `name.h` and `libname.a` into `folder`. They run the graph without jitc."
function compile_ahead(
        graph::Graph, name::AbstractString, folder::AbstractString;
        targets = "cpu", options::Options = Options(), context::Context = default_context(),
    )
    return with_handles(C.jitc_graph_compile_ahead, graph, context, targets, options, name, folder)
end
