use jitc::*;

use crate::{assert_fails, devices};

/// The graph of a function of one f32 array.
fn function(
    dims: &[i64],
    body: impl for<'b> Fn(&'b Builder, Value<'b>) -> Value<'b>,
) -> Result<Graph> {
    Graph::build("", |b| vec![body(b, b.parameter("x", DType::F32, dims))])
}

/// The elements of all results, on which all devices agree. Inputs have their parameters' shapes.
fn evaluate(graph: &Graph, inputs: &[&[f32]]) -> Result<Vec<f32>> {
    let types = graph.parameter_types();
    let mut all = Vec::new();
    for device in devices() {
        let buffers: Vec<_> =
            inputs.iter().map(|x| Buffer::from_slice(&device, x)).collect::<Result<_>>()?;
        let views: Vec<_> =
            buffers.iter().zip(&types).map(|(x, ty)| View::new(x, ty.dims())).collect();
        let results = Function::new(graph, &device, None)?.evaluate(&views)?;
        all.push(results.iter().map(Array::to_vec).collect::<Result<Vec<_>>>()?.concat());
    }
    assert!(all.iter().all(|results| *results == all[0]), "{all:?}");
    Ok(all.remove(0))
}

fn value_and_slope(graph: Result<Graph>, x: f32) -> Result<Vec<f32>> {
    evaluate(&graph?.value_and_grad(&[0])?, &[&[x]])
}

#[test]
fn transformations_compose() -> Result<()> {
    let cube = function(&[], |_, x| x * x * x)?;
    assert_eq!(evaluate(&cube.vjp()?, &[&[2.0], &[0.5]])?, [6.0]);
    assert_eq!(evaluate(&cube.jvp()?, &[&[2.0], &[0.5]])?, [8.0, 6.0]);
    let slopes = cube.vjp()?.vmap(&[Some(0), None], 3)?;
    assert_eq!(evaluate(&slopes, &[&[1.0, 2.0, 3.0], &[1.0]])?, [3.0, 12.0, 27.0]);
    assert!(cube.value_and_grad(&[usize::MAX]).is_err());
    assert!(cube.vmap(&[Some(usize::MAX)], 3).is_err());
    Ok(())
}

#[test]
fn loops_and_branches_use_outer_values() -> Result<()> {
    let graph = function(&[], |b, x| {
        let [sum, _] = b.while_loop(
            [x, x.scalar_like(0.0)],
            |[_, i]| i.compare(Comparison::Lt, x),
            |[sum, i]| {
                let term = b.switch(i.convert(DType::I32), 2, |branch| x * (branch as f64 + 1.0));
                [sum + term, i + 1]
            },
        );
        sum
    })?;
    assert_eq!(evaluate(&graph, &[&[3.0]])?, [18.0]);
    Ok(())
}

#[test]
fn gradients_pass_through_closures() -> Result<()> {
    let power = function(&[], |b, x| b.for_loop(3, x, |_, y| b.recomputed(|| y * x)));
    assert_eq!(value_and_slope(power, 2.0)?, [16.0, 32.0]);
    let growth =
        || function(&[], |b, x| b.bounded_loop(4, x, |y| y.compare(Comparison::Lt, 20), |y| y * x));
    assert_eq!(value_and_slope(growth(), 3.0)?, [27.0, 27.0]);
    assert_fails(evaluate(&growth()?, &[&[1.0]]), "limit of 4");
    // The root is taken within its branch, so it adds no NaN.
    let root = function(&[], |b, x| b.if_else(x.compare(Comparison::Gt, 0), || x.sqrt(), || -x));
    assert_eq!(value_and_slope(root, -4.0)?, [4.0, -1.0]);
    Ok(())
}

#[test]
fn rules_replace_derivatives() -> Result<()> {
    let reverse =
        function(&[], |b, x| b.custom_vjp(x, |x| x.floor(), |x, cotangent| x * cotangent));
    assert_eq!(value_and_slope(reverse, 2.5)?, [2.0, 2.5]);
    let both = function(&[], |b, x| b.custom_jvp(x, |x| x.floor(), |x, dx| (x.floor(), 3 * dx)));
    assert_eq!(value_and_slope(both, 2.5)?, [2.0, 3.0]);
    assert_eq!(value_and_slope(function(&[], |_, x| x * x.stop_gradient()), 3.0)?, [9.0, 3.0]);
    assert_fails(function(&[], |b, x| b.custom_vjp(x, |y| y, |_, dy| x * dy)), "outer graph");
    Ok(())
}

#[test]
fn a_closure_keeps_its_errors_and_its_values() {
    let bad = function(&[2], |b, x| {
        let [y, _] = b.if_else(b.scalar(DType::Bool, 1.0), || [x.reshape(&[3]), x], || [x, x]);
        y
    });
    assert_fails(bad, "reshape");
    let leak = function(&[], |b, x| {
        let mut escaped = x;
        b.for_loop(2, x, |_, y| {
            escaped = y;
            y
        });
        escaped + 1
    });
    assert_fails(leak, "another graph");
}

#[test]
fn samplers_give_the_librarys_bits() -> Result<()> {
    let graph = function(&[2], |b, x| {
        let key = || Key::from_seed(b.scalar_int(DType::I32, 42));
        let [_, second] = key().split();
        let parts = [
            key().uniform(DType::F32, []).reshape(&[1]),
            key().normal(DType::F32, x.sizes()).sign(),
            key().integer(10..1000, [2]),
            key().bernoulli(x.scalar_like(0.5), [2]),
            key().categorical(b.constant(&[1, 9], &[0f32]), 1),
            key().permutation(5),
            second.0.compare(Comparison::Eq, key().0.random_split(2)),
        ];
        b.concatenate(&parts.map(|part| part.convert(DType::F32)), 0)
    })?;
    let whole = [-1, 1, 968, 130, 0, 1, 4, 3, 1, 2, 0, 4, 0, 1].map(|x| x as f32);
    assert_eq!(
        evaluate(&graph, &[&[0.0; 2]])?,
        [&[f32::from_bits(0x3f77f9f4)][..], &whole].concat()
    );
    Ok(())
}
