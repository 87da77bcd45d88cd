"The most that an option can promise."
const MAX_ALIGNMENT = 4096

@handle Code C.jitc_executable_release

"""
    Executable(graph, device = default_device(); options)
    Executable(graph, target::String; options, context)

A compiled graph. Call it with arrays to get a tuple of new ones, or use [`launch!`](@ref).
One that was compiled for a target's name can only be inspected and serialised.

Where data decide the size of a result, it has the size of its bound, and one last `Int64` result
lists the actual dimensions. A [`Specializer`](@ref) gives such results at their actual sizes.
"""
struct Executable
    code::Code
    device::Union{Device, Nothing}
    parameters::Vector{ArrayType}
    results::Vector{ArrayType}
    promises::Promises
end

function Executable(pointer::Ptr{Cvoid}, device, promises::Promises)
    code = Code(pointer)
    parameters = types_of(code, C.jitc_executable_parameter_count, C.jitc_executable_parameter_type)
    results = types_of(code, C.jitc_executable_result_count, C.jitc_executable_result_type)
    return Executable(code, device, parameters, results, promises)
end

function Executable(graph::Graph, device::Device = default_device(); options::Options = Options())
    return Executable(created(C.jitc_graph_compile, graph, device, for_graph(options, graph)), device, options.promises)
end

function Executable(graph::Graph, target::AbstractString; options::Options = Options(), context::Context = default_context())
    pointer = created(C.jitc_graph_compile_for_target, graph, context, target, for_graph(options, graph))
    return Executable(pointer, nothing, options.promises)
end

Base.close(executable::Executable) = close(executable.code)
parameter_types(executable::Executable) = copy(executable.parameters)
result_types(executable::Executable) = copy(executable.results)
target(executable::Executable) = borrowed_string(C.jitc_executable_target, executable.code)
embedded_ir(executable::Executable) = borrowed_string(C.jitc_executable_embedded_ir, executable.code)
kernel_count(executable::Executable) = Int(with_handles(C.jitc_executable_kernel_count, executable.code))
workspace_size(executable::Executable) = Int(with_handles(C.jitc_executable_workspace_size, executable.code))

"The parameter that is donated to `result`, or `nothing`."
donor(executable::Executable, result::Integer) = julia_index(with_handles(C.jitc_executable_donor, executable.code, result - 1))

function serialize(executable::Executable)
    return Vector{UInt8}(take_bytes(created(C.jitc_executable_serialize, executable.code)))
end

"Loads what `serialize` saved. The bytes are code: trust them as you would a shared library."
function unsafe_deserialize(bytes::Vector{UInt8}, device::Device = default_device(); options::Options = Options())
    # The library does not tell what was promised when the code was compiled.
    promises = Promises(alignment = MAX_ALIGNMENT)
    return Executable(created(C.jitc_executable_deserialize, bytes, length(bytes), device, options), device, promises)
end

function device_of(executable::Executable)
    executable.device === nothing || return executable.device
    throw(JitcError(:invalid_argument, "the executable was compiled without a device, so it cannot launch", "", 0, 0))
end

"Calls `launch`, or a function like it, with the C form of the arguments."
function with_arguments(launch, executable::Executable, outputs, inputs, state)
    check_types(executable.parameters, inputs, "input")
    check_types(executable.results, outputs, "output")
    check_places(inputs, device_of(executable), "input")
    check_places(outputs, device_of(executable), "output")
    return keeping((executable.code, inputs..., outputs...)) do
        with_state(state) do c_state
            launch(
                executable.code, c_state,
                addresses(inputs), byte_sizes(inputs), length(inputs),
                addresses(outputs), byte_sizes(outputs), length(outputs),
            )
        end
    end
end

"""
    launch!(outputs, executable, inputs...; state)

Runs on the given `Array`s or `Buffer`s, with no copy. On a GPU the work is only queued.
"""
function launch!(outputs::Tuple{Vararg{Argument}}, executable::Executable, inputs::Argument...; state = nothing)
    with_arguments(C.jitc_executable_launch, executable, outputs, inputs, state)
    return outputs
end

function (executable::Executable)(inputs...)
    return through_device(device_of(executable), executable.results, inputs, executable.promises) do outputs, arguments
        launch!(outputs, executable, arguments...)
    end
end

@handle Profile C.jitc_profile_release

"Launches as `launch!` does, and returns what each kernel took."
function profile!(outputs::Tuple{Vararg{Argument}}, executable::Executable, inputs::Argument...; state = nothing)
    launch(arguments...) = created(C.jitc_executable_profile, arguments...)
    profile = Profile(with_arguments(launch, executable, outputs, inputs, state))
    return map(0:(Int(C.jitc_profile_entry_count(profile)) - 1)) do i
        (
            name = borrowed_string(C.jitc_profile_name, profile, i),
            description = borrowed_string(C.jitc_profile_description, profile, i),
            runs = Int(C.jitc_profile_run_count(profile, i)),
            seconds = C.jitc_profile_seconds(profile, i),
            bytes = C.jitc_profile_bytes(profile, i),
            flops = C.jitc_profile_flops(profile, i),
        )
    end
end
