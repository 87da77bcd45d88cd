"An array of a custom call on a GPU."
struct DeviceArray
    pointer::Ptr{Cvoid}
    type::ArrayType
end

function call_arrays(call::Ptr{Cvoid}, on_host::Bool, count, type_at, data_at)
    return map(0:(Int(count(call)) - 1)) do i
        type, data = ArrayType(type_at(call, i)), data_at(call, i)
        on_host || return DeviceArray(data, type)
        elements = unsafe_wrap(Array, Ptr{type.eltype}(data), C.jitc_type_byte_size(type_at(call, i)) ÷ sizeof(type.eltype))
        return reshape(elements, type.size)
    end
end

function forward_call(user_data::Ptr{Cvoid}, call::Ptr{Cvoid})
    try
        f, on_host = held(user_data)
        inputs = call_arrays(call, on_host, C.jitc_call_input_count, C.jitc_call_input_type, C.jitc_call_input)
        outputs = call_arrays(call, on_host, C.jitc_call_output_count, C.jitc_call_output_type, C.jitc_call_output)
        config = unsafe_string(pointer(C.jitc_call_config(call)), C.jitc_call_config_size(call))
        Base.invokelatest(f, (; inputs, outputs, config, stream = C.jitc_call_stream(call)))
        return C_NULL
    catch exception
        return C.jitc_error_create(C.Code.internal, replace(describe(exception), '\0' => ' '))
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
