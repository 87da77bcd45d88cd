# Julia objects that the library holds as `user_data` stay alive here until it releases them.
# A finalizer may be what releases one, so the lock must be one that never yields.
const HELD = Base.IdSet{Any}()
const HELD_LOCK = Threads.SpinLock()

function hold(object)
    box = Ref{Any}(object)
    @lock HELD_LOCK push!(HELD, box)
    return pointer_from_objref(box)
end

held(user_data::Ptr{Cvoid}) = unsafe_pointer_to_objref(user_data)[]

function let_go(user_data::Ptr{Cvoid})
    @lock HELD_LOCK delete!(HELD, unsafe_pointer_to_objref(user_data))
    return nothing
end

release_callback() = @cfunction(let_go, Cvoid, (Ptr{Cvoid},))

"Cannot throw, even if the exception's own `showerror` does."
function describe(exception)
    try
        return Base.invokelatest(sprint, showerror, exception)
    catch
        return string(nameof(typeof(exception)))
    end
end

"Runs a callback, and gives the library its exception as an error."
function answer(f)
    try
        Base.invokelatest(f)
        return C_NULL
    catch exception
        return C.jitc_error_create(C.Code.internal, replace(describe(exception), '\0' => ' '))
    end
end

"Runs a callback that has no way to report an exception, which must not unwind through C."
function guarded(f, fallback)
    try
        return Base.invokelatest(f)
    catch exception
        Core.println(Core.stderr, "Jitc: a callback failed: ", describe(exception))
        return fallback
    end
end
