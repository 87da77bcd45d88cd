# Arrays whose elements lie at regular steps in another's memory, which a function takes in place.

"Where an array's elements are in `root`. The offset of the first and the strides count elements."
struct Layout{N, Root}
    root::Root
    offset::Int
    strides::NTuple{N, Int}
end

dense_strides(size::Dims) = Base.front(cumprod((1, size...)))

joined() = ()
joined(first::Tuple, rest::Vararg{Tuple, N}) where {N} = (first..., joined(rest...)...)

function is_contiguous(size, strides)
    expected = 1
    for (extent, stride) in zip(size, strides)
        extent == 1 || stride == expected || return 0 in size
        expected *= extent
    end
    return true
end

"`nothing` if `x` has no strides, or computes its elements."
layout(_) = nothing
layout(x::Union{Array, Memory}) = Layout(x, 0, dense_strides(size(x)))

"The layout of `x` if `restride` gives its offset and its strides from the strides of its parent."
function within_parent(restride::F, x) where {F}
    outer = layout(parent(x))
    inner = outer === nothing ? nothing : restride(outer.strides)
    return inner === nothing ? nothing : Layout(outer.root, outer.offset + inner[1], inner[2])
end

function layout(x::SubArray{<:Any, N, <:Any, <:Tuple{Vararg{Union{Int, AbstractRange{<:Signed}, AbstractRange{<:Unsigned}}}}}) where {N}
    return within_parent(x) do strides
        indices = parentindices(x)
        kept = joined(map((i, stride) -> i isa Int ? () : (Int(step(i)) * stride,), indices, strides)...)
        isempty(x) ? 0 : sum(map((i, stride) -> (Int(first(i)) - 1) * stride, indices, strides); init = 0), kept
    end
end

function layout(x::PermutedDimsArray{<:Any, <:Any, order}) where {order}
    return within_parent(strides -> (0, map(dim -> strides[dim], order)), x)
end

function layout(x::Union{Transpose{<:Number}, Adjoint{<:Real}})
    return within_parent(strides -> (0, (get(strides, 2, 0), strides[1])), x)
end

function layout(x::Base.ReshapedArray)
    return within_parent(x) do strides
        ndims(parent(x)) == 1 && return 0, strides[1] .* dense_strides(size(x))
        is_contiguous(size(parent(x)), strides) ? (0, dense_strides(size(x))) : nothing
    end
end

address(layout::Layout) = Ptr{Cvoid}(pointer(layout.root)) + layout.offset * Base.elsize(layout.root)

"`x` itself if a function can read it in place, otherwise an aligned copy."
view_or_copy(x::Argument, ::Int) = x
function view_or_copy(x, alignment::Int)
    found = layout(x)
    found === nothing && return argument(x, alignment)
    # A promise of alignment covers every dense array.
    is_misaligned = bytes_to_align(address(found), alignment) != 0 && is_contiguous(size(x), found.strides)
    return is_misaligned ? argument(x, alignment) : x
end

"A `jitc_view`."
struct CView
    data::Ptr{Cvoid}
    dtype::Int32
    rank::Csize_t
    dims::Ptr{Int64}
    strides::Ptr{Int64}
    memory::Ptr{Cvoid}
    size::Csize_t
end

const NO_VIEW = CView(C_NULL, 0, 0, C_NULL, C_NULL, C_NULL, 0)

"Room for the dimensions and strides that views point to. It never moves."
mutable struct ViewNumbers
    const numbers::Memory{Int64}
    used::Int
end
ViewNumbers(dim_count::Int) = ViewNumbers(Memory{Int64}(undef, 2 * dim_count), 0)

rank(x::Union{AbstractArray, Number}) = ndims(x)
rank(x::Buffer) = rank(x.type)
rank(type::ArrayType) = nfields(type.size)
rank(::Union{Nothing, Ref}) = 0

function dim_count(arrays)
    count = 0
    for x in arrays
        count += rank(x)::Int
    end
    return count
end

"Stores `list` in jitc's order, and tells where."
function store!(room::ViewNumbers, list::Tuple)
    start = pointer(room.numbers) + room.used * sizeof(Int64)
    for dim in length(list):-1:1
        room.numbers[room.used += 1] = list[dim]
    end
    return start
end

function dense_view!(room, x, T, size)
    return CView(pointer(x), dtype_code(T), length(size), store!(room, size), C_NULL, C_NULL, sizeof(x))
end

"Describes `x`, for as long as it and `room` are kept."
c_view!(::ViewNumbers, ::Nothing) = NO_VIEW
c_view!(room::ViewNumbers, x::Array) = dense_view!(room, x, eltype(x), size(x))
c_view!(room::ViewNumbers, x::Buffer) = dense_view!(room, x, eltype(x.type), size(x.type))
function c_view!(::ViewNumbers, x::Base.RefValue{T}) where {T}
    return CView(pointer_from_objref(x), dtype_code(T), 0, C_NULL, C_NULL, C_NULL, sizeof(T))
end
function c_view!(room::ViewNumbers, x::AbstractArray)
    found = layout(x)
    found === nothing && throw(ArgumentError("a $(typeof(x)) has no strides, so it cannot be written in place"))
    dtype, dims = dtype_code(eltype(x)), store!(room, size(x))
    strides = is_contiguous(size(x), found.strides) ? C_NULL : store!(room, found.strides)
    return CView(address(found), dtype, ndims(x), dims, strides, pointer(found.root), sizeof(found.root))
end
