"The bits of a bfloat16."
primitive type BFloat16 16 end

# The bits of the narrow types. One of fewer than 8 bits is the low bits of its byte.
primitive type Float8E3M4 8 end
primitive type Float8E4M3 8 end
primitive type Float8E4M3B11FNUZ 8 end
primitive type Float8E4M3FN 8 end
primitive type Float8E4M3FNUZ 8 end
primitive type Float8E5M2 8 end
primitive type Float8E5M2FNUZ 8 end
primitive type Float8E8M0FNU 8 end
primitive type Float4E2M1FN 8 end
primitive type Int4 8 end
primitive type UInt4 8 end
primitive type Int2 8 end
primitive type UInt2 8 end

const NARROW_FLOATS = (
    Float8E3M4, Float8E4M3, Float8E4M3B11FNUZ, Float8E4M3FN, Float8E4M3FNUZ,
    Float8E5M2, Float8E5M2FNUZ, Float8E8M0FNU, Float4E2M1FN,
)

# In the order of their codes.
const ELEMENT_TYPES = (
    Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64,
    Float16, BFloat16, Float32, Float64, ComplexF32, ComplexF64,
    NARROW_FLOATS..., Int4, UInt4, Int2, UInt2,
)

dtype_code(T::Type) = throw(ArgumentError("jitc has no element type $T"))
for (code, T) in enumerate(ELEMENT_TYPES)
    @eval dtype_code(::Type{$T}) = $(Int32(code))
end

"""
    ArrayType(T, size...)

An element type and a size. `nothing` stands for a dimension that is not known yet.
"""
struct ArrayType
    eltype::DataType
    size::Tuple{Vararg{Union{Int, Nothing}}}
end
ArrayType(T::Type, size::Union{Int, Nothing}...) = ArrayType(T, size)
ArrayType(x::Union{AbstractArray, Number}) = ArrayType(eltype(x), size(x))

function ArrayType(type::Ptr{Cvoid})
    dims = unsafe_wrap(Array, Ptr{Int64}(C.jitc_type_dims(type)), C.jitc_type_rank(type))
    return ArrayType(ELEMENT_TYPES[C.jitc_type_dtype(type)], julia_size(dims))
end

julia_size(dims) = Tuple(dim == C.JITC_UNKNOWN_DIM ? nothing : dim for dim in reverse(dims))

Base.eltype(type::ArrayType) = type.eltype
Base.size(type::ArrayType) = type.size
is_known(type::ArrayType) = type.size isa Dims

function Base.sizeof(type::ArrayType)
    all(dim -> dim isa Int && dim >= 0, type.size) || throw(ArgumentError("$type has an unknown or negative dimension"))
    return foldl(Base.checked_mul, type.size; init = Int(C.jitc_dtype_size(dtype_code(type.eltype))))
end

function Base.show(io::IO, type::ArrayType)
    name = type.eltype in ELEMENT_TYPES ? unsafe_string(C.jitc_dtype_name(dtype_code(type.eltype))) : type.eltype
    return print(io, name, "(", join((something(dim, "?") for dim in type.size), "×"), ")")
end

"The dimensions in jitc's order."
shape(type::ArrayType) = Int64[something(dim, C.JITC_UNKNOWN_DIM) for dim in reverse(type.size)]

bytes_to_align(address::Ptr, alignment::Int) = Int(-UInt(address) % alignment)

function allocate(type::ArrayType, alignment::Int = 1)
    T = type.eltype
    alignment <= Base.datatype_alignment(T) && return Array{T}(undef, type.size)
    memory = Memory{T}(undef, prod(type.size) + alignment ÷ sizeof(T) + 1)
    skipped = bytes_to_align(pointer(memory), alignment) ÷ sizeof(T)
    return Base.wrap(Array, memoryref(memory, skipped + 1), type.size)
end

"`x` as an `Array`: itself, if it is one."
dense(x::Array) = x
dense(x::AbstractArray) = Array(x)
dense(x::Number) = fill(x)

"The types that `handle` lists through a pair of C functions."
function types_of(handle, count, type_at)
    return keeping(() -> ArrayType[ArrayType(type_at(handle, i - 1)) for i in 1:count(handle)], (handle,))
end
