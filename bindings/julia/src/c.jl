"An error from the library. `line` is 0 if it has no position."
struct JitcError <: Exception
    code::Symbol
    message::String
    file::String
    line::Int
    column::Int
end

function Base.showerror(io::IO, error::JitcError)
    error.line > 0 && print(io, error.file, ":", error.line, ":", error.column, ": ")
    return print(io, error.message)
end

"The C functions. Those that can fail throw a `JitcError`."
module C

using ..Jitc: JitcError

global library::String

# Empty, for the system's loader to search, unless a `jitc` command has the library beside it.
function library_folder()
    command = Sys.which("jitc")
    command === nothing && return ""
    folder = joinpath(dirname(dirname(realpath(command))), "lib")
    return isfile(folder, "libjitc.so.0") ? folder : ""
end

function __init__()
    return global library = joinpath(get(library_folder, ENV, "JITC_LIB_DIR"), "libjitc.so.0")
end

function check(error::Ptr{Cvoid})
    error == C_NULL && return nothing
    exception = JitcError(
        findfirst(==(C.jitc_error_code(error)), Code),
        unsafe_string(C.jitc_error_message(error)),
        unsafe_string(C.jitc_error_file(error)),
        C.jitc_error_line(error),
        C.jitc_error_column(error),
    )
    C.jitc_error_release(error)
    throw(exception)
end

include("generated/declarations.jl")

end

"The value of the constant `name` in one of the C API's enumerations."
function code(enum::NamedTuple, name::Symbol)
    return get(() -> throw(ArgumentError(":$name is not one of $(keys(enum))")), enum, name)
end
