use jitc::*;

use crate::{assert_fails, devices, doubling};

fn positives() -> Result<Graph> {
    Graph::build("positives", |b| {
        let x = b.parameter("x", DType::F32, &[UNKNOWN_DIM]);
        let mask = x.compare(Comparison::Gt, 0);
        vec![x.compress(mask, 0), mask]
    })
}

#[test]
fn size_ops_compute_their_shapes() -> Result<()> {
    let graph = Graph::build("", |b| {
        let x = b.parameter("x", DType::I32, &[UNKNOWN_DIM]);
        let (n, two) = (x.get_dimension_size(0), b.scalar_int(DType::I32, 2));
        vec![
            (n + 1).arange(DType::I32),
            x.broadcast_to(&[two, n]),
            x.reshape_to(&[n / 2, two]),
            x.slice_range(0, Some(-two), None, 1),
            x.slice_range(0, None, None, -1),
            x.nonzero(DType::I32),
            x.unique(),
        ]
    })?;
    let expected: [(&[i64], &[i32]); 7] = [
        (&[5], &[0, 1, 2, 3, 4]),
        (&[2, 4], &[3, 0, 3, 1, 3, 0, 3, 1]),
        (&[2, 2], &[3, 0, 3, 1]),
        (&[2], &[3, 1]),
        (&[4], &[1, 3, 0, 3]),
        (&[3], &[0, 2, 3]),
        (&[3], &[0, 1, 3]),
    ];
    let function = Function::new(&graph, &Device::cpu()?, None)?;
    let results = function.evaluate(&[View::new(&[3, 0, 3, 1], &[4])])?;
    let actual: Result<Vec<_>> =
        results.iter().map(|r| Ok((r.dims(), r.as_slice::<i32>()?))).collect();
    assert_eq!(actual?, expected);
    Ok(())
}

#[test]
fn results_come_with_the_sizes_that_data_decide() -> Result<()> {
    for device in devices() {
        let options = Options::new()?.result_alignment(0, 4096)?.result_alignment(1, 4096)?;
        let function = Function::new(&positives()?, &device, Some(&options))?;
        let x = Buffer::from_slice(&device, &[1f32, -2.0, 3.0, -4.0, 5.0])?;
        let mut state = LaunchState::new(&device)?;
        state.set_stream(Some(&Stream::new(&device)?))?;

        let results = function.evaluate_with(&mut state, &[View::new(&x, &[5])])?;
        assert_eq!((results[0].dtype(), results[0].dims()), (DType::F32, &[3][..]));
        assert_eq!(results[0].to_vec::<f32>()?, [1.0, 3.0, 5.0]);
        assert_eq!(results[1].to_vec::<bool>()?, [true, false, true, false, true]);
        assert!(results.iter().all(|result| result.as_ptr().addr() % 4096 == 0));
        assert_eq!(results[0].as_slice::<f32>().is_ok(), device.uses_host_memory());
        assert_fails(results[0].to_vec::<i32>(), "is of f32, not i32");

        let again = function.evaluate(&[results[0].view().offset(2).strides(&[-1])])?;
        assert_eq!(again[0].to_vec::<f32>()?, [5.0, 3.0, 1.0]);
        let none = function.evaluate(&[View::new(&x, &[2]).offset(1).strides(&[2])])?;
        assert_eq!((none[0].dims(), none[0].to_vec::<f32>()?), (&[0][..], vec![]));
    }
    Ok(())
}

#[test]
fn an_output_at_its_bound_holds_a_shorter_result() -> Result<()> {
    let cpu = Device::cpu()?;
    let function = Function::new(&positives()?, &cpu, None)?;
    let (x, mut y, mut mask) = ([1f32, -2.0, 3.0], [0f32; 3], [false; 3]);
    assert_eq!(function.result_dims(&[&x])?, [[UNKNOWN_DIM], [3]]);
    assert_eq!(function.result_bounds(&[&x])?, [[3], [3]]);
    assert_fails(function.call(&[&x], &mut [&mut y, &mut mask]), "depends on data");

    let outputs = &mut [ViewMut::new(&mut y, &[3]), ViewMut::new(&mut mask, &[3])];
    let mut state = LaunchState::new(&cpu)?;
    assert_eq!(function.call_views_with(&mut state, &[View::new(&x, &[3])], outputs)?, [[2], [3]]);
    assert_eq!((&y[..2], mask), (&[1.0, 3.0][..], [true, false, true]));
    Ok(())
}

#[test]
fn a_computed_value_is_a_size() -> Result<()> {
    let graph = Graph::build("", |b| vec![b.parameter("n", DType::I32, &[]).arange(DType::U8)])?;
    for device in devices() {
        let (function, n) =
            (Function::new(&graph, &device, None)?, Buffer::from_slice(&device, &[3])?);
        assert_eq!(function.evaluate(&[View::new(&n, &[])])?[0].to_vec::<u8>()?, [0, 1, 2]);
    }
    Ok(())
}

#[test]
fn options_decide_how_many_compiles_a_range_of_sizes_takes() -> Result<()> {
    let x = [1f32; 17];
    for (options, compiles, takes_17) in [
        (Options::new()?, 2, true),
        (Options::new()?.specialize_dimension(0, 0)?, 5, true),
        (Options::new()?.bound_dimension(0, 0, 16)?, 1, false),
    ] {
        let context = Context::new()?;
        let cpu = Device::open(&context, "cpu")?;
        let twice = Function::new(&doubling(&[UNKNOWN_DIM])?, &cpu, Some(&options))?;
        for n in [2, 3, 4, 5, 16] {
            let results = twice.evaluate(&[View::new(&x, &[n])])?;
            assert_eq!(results[0].as_slice::<f32>()?, vec![2.0; n as usize]);
        }
        assert_eq!(context.cache_statistic(Cache::Functions, Statistic::Misses), compiles);
        assert_eq!(twice.evaluate(&[View::new(&x, &[17])]).is_ok(), takes_17);
    }
    Ok(())
}

#[test]
fn a_result_that_does_not_fit_frees_the_others() -> Result<()> {
    let graph = Graph::build("", |b| {
        let n = b.scalar_int(DType::I64, 1 << 20);
        let x = b.parameter("x", DType::F32, &[]);
        vec![-x, x.broadcast_to(&[n, n])]
    })?;
    let [.., gpu] = devices();
    let (function, x) = (Function::new(&graph, &gpu, None)?, Buffer::from_slice(&gpu, &[1f32])?);
    let before = gpu.memory_in_use();
    let error = function.evaluate(&[View::new(&x, &[])]).unwrap_err();
    assert_eq!((error.code, gpu.memory_in_use()), (Code::ResourceExhausted, before));
    assert!(error.message.contains("cannot allocate"), "{error}");
    Ok(())
}
