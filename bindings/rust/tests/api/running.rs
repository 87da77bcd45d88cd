use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use jitc::*;

use crate::{assert_fails, devices, doubling};

#[test]
fn handles_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Context, Device, Stream, Buffer<f32>, Graph, Options, Executable, Function)>();
    shared::<(ContextOptions, LaunchState, Canceller, Error, Array)>();
}

#[test]
fn threads_call_one_function_with_many_shapes() -> Result<()> {
    let function = &Function::new(&doubling(&[UNKNOWN_DIM])?, &Device::cpu()?, None)?;
    thread::scope(|scope| {
        for len in 0..4 {
            scope.spawn(move || {
                let (x, mut y) = (vec![1f32; len], vec![0f32; len]);
                assert_eq!(function.result_dims(&[&x]), Ok(vec![vec![len as i64]]));
                function.call(&[&x.as_slice()], &mut [&mut y.as_mut_slice()]).unwrap();
                assert_eq!(y, vec![2.0; len]);
            });
        }
    });
    Ok(())
}

#[test]
fn a_scope_chains_work_on_a_stream() -> Result<()> {
    for device in devices() {
        let options = Options::new()?.donate(0, 0)?;
        let executable = doubling(&[2])?.compile(&device, Some(&options))?;
        let function = Function::new(&doubling(&[2])?, &device, None)?;
        let [mut x, mut y] = [Buffer::zeroed(&device, 2)?, Buffer::zeroed(&device, 2)?];
        let (mut state, mut result) = (LaunchState::new(&device)?, [0f32; 2]);
        state.set_stream(Some(&Stream::new(&device)?))?;
        state.scope(|queue| {
            queue.write(&mut x, 1, &[3f32])?;
            queue.run(&executable, &[&InPlace(0)], &mut [&mut x])?;
            queue.call(&function, &[&x], &mut [&mut y])?;
            queue.copy(&mut y, 0, &x, 1..2)?;
            queue.read(&y, 0, &mut result)
        })?;
        assert_eq!((result, executable.donor(0)), ([6.0, 12.0], Some(0)));
    }
    Ok(())
}

#[test]
fn a_scope_that_panics_still_waits() -> Result<()> {
    let [.., gpu] = devices();
    let (buffer, mut result) = (Buffer::from_slice(&gpu, &[7u8])?, [0]);
    let mut state = LaunchState::new(&gpu)?;
    state.set_stream(Some(&Stream::new(&gpu)?))?;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        state.scope(|queue| queue.read(&buffer, 0, &mut result).map(|()| panic!("on purpose")))
    }));
    assert!(outcome.is_err());
    assert_eq!(result, [7]);
    Ok(())
}

#[test]
fn wrong_arrays_are_refused() -> Result<()> {
    let [cpu, _, gpu] = devices();
    let (on_cpu, on_gpu) =
        (doubling(&[])?.compile(&cpu, None)?, doubling(&[])?.compile(&gpu, None)?);
    let mut buffer = Buffer::from_slice(&gpu, &[1f32])?;
    assert_fails(on_cpu.run(&[&1i32], &mut [&mut 0f32]), "input 0 must be f32, not i32");
    assert_fails(on_cpu.run(&[&1f32], &mut [&mut [false; 4]]), "output 0 must be f32, not i1");
    assert_fails(on_cpu.run(&[&[1f32; 2]], &mut [&mut 0f32]), "bytes");
    assert_fails(on_cpu.run(&[&InPlace(0)], &mut [&mut 0f32]), "overlap");
    assert_fails(on_cpu.run(&[&InPlace(1)], &mut [&mut 0f32]), "was not given");
    assert_fails(on_cpu.run(&[&buffer], &mut [&mut 0f32]), "input 0 must be in host memory");
    assert_fails(on_gpu.run(&[&1f32], &mut [&mut buffer]), "input 0 must be a Buffer");
    assert_fails(buffer.write(usize::MAX / 4 + 1, &[0.0]), "do not fit");
    let (other, backwards) = (Buffer::zeroed(&gpu, 1)?, std::ops::Range { start: 1, end: 0 });
    assert_fails(buffer.copy_from(0, &other, backwards), "ends before it starts");
    assert!(Buffer::<f64>::zeroed(&cpu, usize::MAX / 8 + 1).is_err());
    Ok(())
}

#[test]
fn stated_dimensions_are_checked_on_every_path() -> Result<()> {
    for device in devices() {
        let executable = doubling(&[2, 3])?.compile(&device, None)?;
        let function = Function::new(&doubling(&[2, 3])?, &device, None)?;
        let (x, mut y) =
            (Buffer::from_slice(&device, &[1f32; 6])?, Buffer::<f32>::zeroed(&device, 6)?);
        let mut state = LaunchState::new(&device)?;
        for dims in [&[3, 2][..], &[6], &[1, 2, 3], &[2, 4], &[]] {
            let (wrong, message) = (Shaped(&x, dims), "input 0 must have the shape [2, 3]");
            assert_fails(executable.run(&[&wrong], &mut [&mut y]), message);
            assert_fails(executable.run_with(&mut state, &[&wrong], &mut [&mut y]), message);
            assert_fails(executable.profile(None, &[&wrong], &mut [&mut y]), message);
            assert_fails(state.scope(|q| q.run(&executable, &[&wrong], &mut [&mut y])), message);
            assert_fails(executable.run(&[&Shaped(&InPlace(0), dims)], &mut [&mut y]), message);
            assert_fails(function.call(&[&wrong], &mut [&mut y]), "tensor<2x3xf32>");
        }
        executable.run(&[&x], &mut [&mut y])?;
        executable.run(&[&Shaped(&x, &[2, 3])], &mut [&mut y])?;
        assert_eq!(y.to_vec()?, [2f32; 6]);
    }
    doubling(&[1, 1])?.compile(&Device::cpu()?, None)?.run(&[&1f32], &mut [&mut 0f32])
}

#[test]
fn static_inputs_are_in_host_memory_on_any_device() -> Result<()> {
    let [.., gpu] = devices();
    let options = Options::new()?.static_parameter(0)?;
    let function = Function::new(&doubling(&[])?, &gpu, Some(&options))?;
    let mut y = Buffer::<f32>::zeroed(&gpu, 1)?;
    function.call(&[&4f32], &mut [&mut y])?;
    assert_eq!(y.to_vec()?, [8.0]);
    function.specialize(&[&5f32])?.run(&[&[0f32; 0]], &mut [&mut y])?;
    assert_eq!(y.to_vec()?, [10.0]);
    assert_fails(function.specialize(&[&Shaped(&y, &[])]), "must be in host memory");
    Ok(())
}

#[test]
fn bools_are_valid_whatever_bytes_the_device_holds() -> Result<()> {
    let buffer = Buffer::<bool>::zeroed(&Device::cpu()?, 1)?;
    // SAFETY: the buffer is one byte of host memory, to which there is no reference.
    unsafe { buffer.as_ptr().cast_mut().cast::<u8>().write(2) };
    let read = buffer.to_vec()?;
    // SAFETY: the vector holds one byte.
    assert_eq!(unsafe { read.as_ptr().cast::<u8>().read_volatile() }, 1);
    Ok(())
}

#[test]
fn another_thread_cancels_an_endless_loop() -> Result<()> {
    let positive =
        Graph::build("", |b| vec![b.parameter("", DType::F32, &[]).compare(Comparison::Gt, 0)])?;
    let double = doubling(&[])?;
    let graph =
        Graph::build("", |b| b.while_(&positive, &double, &[b.parameter("", DType::F32, &[])]))?;
    let device = Device::cpu()?;
    let (executable, mut state) = (graph.compile(&device, None)?, LaunchState::new(&device)?);
    let canceller = state.canceller();
    thread::spawn(move || canceller.set_cancelled(true));
    let error = executable.run_with(&mut state, &[&1f32], &mut [&mut 0f32]).unwrap_err();
    assert_eq!(error.code, Code::Cancelled);
    Ok(())
}

#[test]
fn an_executable_is_saved_loaded_and_profiled() -> Result<()> {
    let options = Options::new()?.parameter_type(0, DType::F32, &[2])?.embed_ir(true)?;
    let saved =
        doubling(&[UNKNOWN_DIM])?.compile_for_target(&Context::new()?, "cpu", Some(&options))?;
    assert!(saved.embedded_ir().unwrap().contains("define"));
    assert_fails(saved.run(&[], &mut []), "without a device");
    // SAFETY: the bytes have just been made.
    let loaded = unsafe { Executable::deserialize(&saved.serialize()?, &Device::cpu()?, None) }?;
    let mut y = [0f32; 2];
    let profile = loaded.profile(None, &[&[1f32, 2.0]], &mut [&mut y])?;
    assert_eq!((y, profile[0].run_count, loaded.kernel_count()), ([2.0, 4.0], 1, 1));
    Ok(())
}

#[test]
fn foreign_memory_is_launched_as_pointers_or_dlpack() -> Result<()> {
    let [cpu, _, gpu] = devices();
    let (x, mut y) = (Buffer::from_slice(&gpu, &[3f32])?, Buffer::<f32>::zeroed(&gpu, 1)?);
    // SAFETY: `x` outlives the run, which only reads it.
    let pointer = unsafe { DevicePointer::new(x.as_ptr().cast_mut(), 1) };
    doubling(&[1])?.compile(&gpu, None)?.run(&[&pointer], &mut [&mut y])?;
    assert_eq!(y.to_vec()?, [6.0]);

    let x = Buffer::from_slice(&cpu, &[4f32])?.into_dlpack(&[1])?;
    let y = Buffer::<f32>::zeroed(&cpu, 1)?.into_dlpack(&[1])?;
    // SAFETY: the tensors own their memory, and the CPU has finished when the call returns.
    unsafe {
        doubling(&[1])?.compile(&cpu, None)?.launch_dlpack(None, &[x.tensor()], &[y.tensor()])?;
        assert_eq!((y.dtype(), *y.tensor().data.cast::<f32>()), (DType::F32, 8.0));
    }
    let before = cpu.memory_in_use();
    drop((x, y));
    assert!(cpu.memory_in_use() < before);
    Ok(())
}
