# Arguments, results and the states of loops are trees: containers whose leaves are arrays and numbers.

"A key for random numbers, which [`random_key`](@ref) makes. It is a container of one `UInt64`."
struct Key{Bits}
    bits::Bits
end

is_container(_) = false
is_container(::Union{Tuple, NamedTuple, Key}) = true
is_container(x::Vector) = !(eltype(x) <: Number)

is_leaf(x) = x isa Union{AbstractArray, Number, Buffer} && !is_container(x)

children(x::Union{Tuple, NamedTuple, Vector}) = x
children(key::Key) = (key.bits,)

map_children(f::F, x::Union{Tuple, NamedTuple, Vector}) where {F} = map(f, x)
map_children(f::F, key::Key) where {F} = Key(f(key.bits))

"`tree` with `f` of everything in it that is no container."
map_tree(f, @nospecialize tree) = is_container(tree) ? map_children(child -> map_tree(f, child), tree) : f(tree)

map_leaves(f, tree, selects = is_leaf) = map_tree(x -> selects(x) ? f(x) : x, tree)

function leaves(tree, selects = is_leaf)
    found = Any[]
    map_tree(x -> (selects(x) && push!(found, x); nothing), tree)
    return found
end

"`tree` with the next of `values`, which is removed, in the place of each leaf."
take_leaves!(values::Vector{Value}, tree, selects = is_leaf) = map_leaves(_ -> traced(popfirst!(values)), tree, selects)

"The values of a tree's leaves. None may be an element of a broadcast."
leaf_values(tree, selects = is_leaf) = Value[whole_value(x) for x in leaves(tree, selects)]

"Each part of `expected` that is no container, and what is in its place in `actual`. `nothing` fills every place."
function corresponding(expected, actual, what::String)
    is_container(expected) || return Pair{Any, Any}[expected => actual]
    names = keys(children(expected))
    if actual !== nothing && !(is_container(actual) && keys(children(actual)) == names)
        throw(ArgumentError("$what must be laid out as $(outline(expected)), but is $(outline(actual))"))
    end
    part(name) = corresponding(children(expected)[name], actual === nothing ? nothing : children(actual)[name], what)
    return Pair{Any, Any}[pair for name in names for pair in part(name)]
end

outline(tree) = sprint(show, map_leaves(x -> ArrayType(plain_eltype(x), known_size(x)), tree))

"Throws unless `result` is a tree in which no traced value could be hidden."
function check_result(result)
    for x in leaves(result, !is_leaf)
        isbits(x) || x isa Union{String, Symbol, Type} ||
            throw(ArgumentError("a traced function cannot return a $(nameof(typeof(x))): use a tuple, a named tuple or a vector"))
    end
    return result
end
