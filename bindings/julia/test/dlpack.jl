@testset "an event orders the streams of its own device" begin
    gpu = Device("cuda")
    event = Jitc.Event(gpu, Stream(gpu))
    Jitc.order_before(event)
    @test_throws "another device" Jitc.order_before(event, Stream(Device()))
end

@testset "an unversioned tensor starts with its DLTensor" begin
    buffer = Jitc.aligned_buffer(Device(), ArrayType(Float32, 3), 4096)
    tensor = Jitc.to_unversioned_dlpack(buffer)
    @test unsafe_load(Ptr{Ptr{Cvoid}}(tensor)) == pointer(buffer)
    @test Jitc.unsafe_dlpack_eltype(tensor) == Float32
    ccall(unsafe_load(Ptr{Ptr{Cvoid}}(tensor + 56)), Cvoid, (Ptr{Cvoid},), tensor)
end
