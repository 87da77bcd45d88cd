@handle ContextOptions C.jitc_context_options_release

"""
    Context(; threads, cache_dir, cache_limits, log, ...)

Threads, caches and a log. Callbacks may run on any thread.

- `threads`: how many to use; by default, one for each processor.
- `calling_thread_only = true`: start none.
- `parallel_for(task, count)`: run `task(i)` for `i in 1:count` on the host's own threads.
- `allocator = (allocate, deallocate)`: `allocate(size, alignment)` and `deallocate(pointer, size)`.
- `log(level, message)`
- `cache_dir`, and `cache_limits` such as `(; programs = 2^20)`, in bytes.
- `perf_map`, `gdb_symbols`: name kernels for those tools.
"""
@handle Context C.jitc_context_release

function forward_log(user_data::Ptr{Cvoid}, level::Int32, message::Cstring)
    guarded(() -> held(user_data)(findfirst(==(level), C.LogLevel), unsafe_string(message)), nothing)
    return nothing
end

function forward_tasks(user_data::Ptr{Cvoid}, count::Csize_t, task::Ptr{Cvoid}, data::Ptr{Cvoid})
    claimed, unfinished = [Threads.Atomic{Bool}(false) for _ in 1:count], Threads.Atomic{Int}(count)
    function once(work, i)
        Threads.atomic_xchg!(claimed[i], true) && return nothing
        work(i)
        Threads.atomic_sub!(unfinished, 1)
        return nothing
    end
    run(i) = @ccall gc_safe = true $task(data::Ptr{Cvoid}, (i - 1)::Csize_t)::Cvoid
    guarded(() -> held(user_data)(i -> once(run, i), Int(count)), nothing)
    # No task may run after this returns. The library does the work of those that were left out.
    foreach(i -> once(identity, i), 1:count)
    while unfinished[] > 0
        GC.safepoint()
    end
    return nothing
end

function forward_allocate(user_data::Ptr{Cvoid}, size::Csize_t, alignment::Csize_t)
    return guarded(() -> Ptr{Cvoid}(held(user_data)[1](Int(size), Int(alignment))), C_NULL)
end

function forward_deallocate(user_data::Ptr{Cvoid}, data::Ptr{Cvoid}, size::Csize_t)
    guarded(() -> held(user_data)[2](data, Int(size)), nothing)
    return nothing
end

function set_callbacks(options::ContextOptions, log, parallel_for, allocator)
    if log !== nothing
        forward = @cfunction(forward_log, Cvoid, (Ptr{Cvoid}, Int32, Cstring))
        C.jitc_context_options_set_log(options, forward, hold(log), release_callback())
    end
    if parallel_for !== nothing
        forward = @cfunction(forward_tasks, Cvoid, (Ptr{Cvoid}, Csize_t, Ptr{Cvoid}, Ptr{Cvoid}))
        C.jitc_context_options_set_parallel_for(options, forward, hold(parallel_for), release_callback())
    end
    if allocator !== nothing
        C.jitc_context_options_set_allocator(
            options,
            @cfunction(forward_allocate, Ptr{Cvoid}, (Ptr{Cvoid}, Csize_t, Csize_t)),
            @cfunction(forward_deallocate, Cvoid, (Ptr{Cvoid}, Ptr{Cvoid}, Csize_t)),
            hold(allocator),
            release_callback(),
        )
    end
    return nothing
end

function Context(;
        threads = 0, calling_thread_only = false, parallel_for = nothing, allocator = nothing,
        log = nothing, cache_dir = nothing, cache_limits = (;), perf_map = false, gdb_symbols = false,
    )
    options = ContextOptions(created(C.jitc_context_options_create))
    C.jitc_context_options_set_thread_count(options, threads)
    C.jitc_context_options_set_calling_thread_only(options, calling_thread_only)
    C.jitc_context_options_set_perf_map(options, perf_map)
    C.jitc_context_options_set_gdb_symbols(options, gdb_symbols)
    cache_dir === nothing || C.jitc_context_options_set_cache_dir(options, cache_dir)
    for (cache, bytes) in pairs(cache_limits)
        C.jitc_context_options_set_cache_limit(options, code(C.Cache, cache), bytes)
    end
    set_callbacks(options, log, parallel_for, allocator)
    context = Context(created(C.jitc_context_create, options))
    close(options)
    return context
end

const default_context = OncePerProcess{Context}(() -> Context())

thread_count(context::Context) = Int(with_handles(C.jitc_context_thread_count, context))

"The number of devices of a kind: `\"cpu\"`, `\"cuda\"` or `\"reference\"`."
function device_count(kind::AbstractString, context::Context = default_context())
    return Int(output(Csize_t, C.jitc_context_count_devices, context, kind))
end

"Hits, misses and so on of one cache: `:functions`, `:programs`, `:kernels` or `:disk`."
function cache_statistics(context::Context, cache::Symbol)
    return map(C.Statistic) do statistic
        Int(with_handles(C.jitc_context_cache_statistic, context, code(C.Cache, cache), statistic))
    end
end

clear_caches!(context::Context) = with_handles(C.jitc_context_clear_caches, context)
