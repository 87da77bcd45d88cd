"An array that a callback is lent on a GPU."
struct DeviceArray
    pointer::Ptr{Cvoid}
    type::ArrayType
end

lent_array(type::Ptr{Cvoid}, data, on_host) = lent_array(ArrayType(type), data, on_host, C.jitc_type_byte_size(type))
function lent_array(type::ArrayType, data::Ptr{Cvoid}, on_host::Bool, bytes = sizeof(type))
    on_host || return DeviceArray(data, type)
    return reshape(unsafe_wrap(Array, Ptr{type.eltype}(data), bytes ÷ sizeof(type.eltype)), type.size)
end

function call_arrays(call::Ptr{Cvoid}, on_host::Bool, count, type_at, data_at)
    return map(i -> lent_array(type_at(call, i), data_at(call, i), on_host), 0:(Int(count(call)) - 1))
end

function forward_call(user_data::Ptr{Cvoid}, call::Ptr{Cvoid})
    return answer() do
        f, on_host = held(user_data)
        inputs = call_arrays(call, on_host, C.jitc_call_input_count, C.jitc_call_input_type, C.jitc_call_input)
        outputs = call_arrays(call, on_host, C.jitc_call_output_count, C.jitc_call_output_type, C.jitc_call_output)
        config = unsafe_string(pointer(C.jitc_call_config(call)), C.jitc_call_config_size(call))
        f((; inputs, outputs, config, stream = C.jitc_call_stream(call)))
    end
end

"""
    register_custom_call(f, name; kind = "cpu", context)

Makes `f(call)` the custom call `name`. It fills `call.outputs` from `call.inputs` and `call.config`,
and must keep none of them. They are `Array`s, or for `"cuda"` `DeviceArray`s to work on in
`call.stream`. An exception ends the launch, which throws its message.
"""
function register_custom_call(f, name::AbstractString; kind = "cpu", context::Context = default_context())
    forward = @cfunction(forward_call, Ptr{Cvoid}, (Ptr{Cvoid}, Ptr{Cvoid}))
    return with_handles(
        C.jitc_context_register_custom_call, context, name, kind, forward, hold((f, kind == "cpu")), release_callback(),
    )
end
