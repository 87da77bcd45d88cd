# Channels to the host, and collectives between ranks.

function use_channel(name::Symbol, user_data::Ptr{Cvoid}, channel::Int64, type::Ptr{Cvoid}, data::Ptr{Cvoid})
    return answer(() -> held(user_data)[name](channel, lent_array(type, data, true)))
end
forward_send(user_data, channel, type, data) = use_channel(:send, user_data, channel, type, data)
forward_recv(user_data, channel, type, data) = use_channel(:recv, user_data, channel, type, data)

"""
    set_channels!(state; send, recv)

Serves the channels of later launches with `send(channel, array)` and `recv(channel, array)`, which
fills it. They must not keep the `Array`. An exception ends the launch, which throws its message.
"""
function set_channels!(state::LaunchState; send = nothing, recv = nothing)
    on_send = @cfunction(forward_send, Ptr{Cvoid}, (Ptr{Cvoid}, Int64, Ptr{Cvoid}, Ptr{Cvoid}))
    on_recv = @cfunction(forward_recv, Ptr{Cvoid}, (Ptr{Cvoid}, Int64, Ptr{Cvoid}, Ptr{Cvoid}))
    return with_state(state) do raw
        C.jitc_launch_state_set_channels(
            raw, isnothing(send) ? C_NULL : on_send, isnothing(recv) ? C_NULL : on_recv, hold((; send, recv)), release_callback(),
        )
    end
end

struct RawGroup
    ranks::Ptr{Int32}
    size::Csize_t
    position::Csize_t
end

struct RawCollectives
    struct_size::Csize_t
    all_gather::Ptr{Cvoid}
    all_to_all::Ptr{Cvoid}
    permute::Ptr{Cvoid}
end

lent_bytes(table, data::Ptr{Cvoid}, size::Csize_t...) = lent_array(ArrayType(UInt8, Int.(size)...), data, table.on_host)

function in_group(name::Symbol, user_data, raw::Ptr{RawGroup}, from, to, size, stream)
    return answer() do
        table, group = held(user_data), unsafe_load(raw)
        ranks = copy(unsafe_wrap(Array, group.ranks, group.size))
        from = name == :all_gather ? lent_bytes(table, from, size) : lent_bytes(table, from, size, group.size)
        table[name]((; ranks, position = Int(group.position) + 1, from, to = lent_bytes(table, to, size, group.size), stream))
    end
end
forward_all_gather(arguments...) = in_group(:all_gather, arguments...)
forward_all_to_all(arguments...) = in_group(:all_to_all, arguments...)

function forward_permute(user_data, source, target, from, to, size, stream)
    return answer() do
        table, peer = held(user_data), rank -> rank < 0 ? nothing : rank
        table.permute((; source = peer(source), target = peer(target), from = lent_bytes(table, from, size), to = lent_bytes(table, to, size), stream))
    end
end

"""
    set_collectives!(state, rank; all_gather, all_to_all, permute)

Gives later launches their rank, from 0, and the functions of `jitc_collectives`. Each takes one
`call`, and fills `call.to` from `call.from`: bytes, with a column for each member where there are
parts. They are `Array`s, or on a GPU `DeviceArray`s to work on in `call.stream`. The first two get
`call.ranks` and the caller's index there, `call.position`. `permute` gets `call.source` and
`call.target`, of which one may be `nothing`. An exception ends the launch.
"""
function set_collectives!(state::LaunchState, rank::Integer; all_gather = nothing, all_to_all = nothing, permute = nothing)
    forwards = (
        @cfunction(forward_all_gather, Ptr{Cvoid}, (Ptr{Cvoid}, Ptr{RawGroup}, Ptr{Cvoid}, Ptr{Cvoid}, Csize_t, Ptr{Cvoid})),
        @cfunction(forward_all_to_all, Ptr{Cvoid}, (Ptr{Cvoid}, Ptr{RawGroup}, Ptr{Cvoid}, Ptr{Cvoid}, Csize_t, Ptr{Cvoid})),
        @cfunction(forward_permute, Ptr{Cvoid}, (Ptr{Cvoid}, Int32, Int32, Ptr{Cvoid}, Ptr{Cvoid}, Csize_t, Ptr{Cvoid})),
    )
    given = map((f, forward) -> isnothing(f) ? C_NULL : forward, (all_gather, all_to_all, permute), forwards)
    table = [RawCollectives(sizeof(RawCollectives), given...)]
    return with_state(state) do raw
        C.jitc_launch_state_set_collectives(
            raw, Int32(rank), table, hold((; all_gather, all_to_all, permute, state.on_host)), release_callback(),
        )
    end
end
