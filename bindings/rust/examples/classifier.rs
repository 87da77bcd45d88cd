//! Trains a small network to tell which of three rings a point lies in. The gradient comes from the
//! loss, and the whole training run, with its random numbers, is one compiled graph.

use jitc::{Comparison, DType, Device, Graph, Key, Value};

const HIDDEN: i64 = 32;
const CLASSES: i64 = 3;
const BATCH: i64 = 256;
const STEPS: i64 = 2000;
const RATE: f64 = 0.3;
const SHAPES: [&[i64]; 4] = [&[2, HIDDEN], &[HIDDEN], &[HIDDEN, CLASSES], &[CLASSES]];

/// Random points, and the ring of each.
fn examples(key: Key<'_>) -> [Value<'_>; 2] {
    let points = key.normal(DType::F32, [BATCH, 2]);
    let radii = points.square().sum(&[1], false).sqrt();
    [points, (radii / 0.8).convert(DType::I32).minimum(CLASSES - 1)]
}

/// From the weights, the points and their rings to the loss and the accuracy.
fn model() -> jitc::Result<Graph> {
    Graph::build("model", |b| {
        let [w1, b1, w2, b2] = SHAPES.map(|dims| b.parameter("", DType::F32, dims));
        let points = b.parameter("points", DType::F32, &[BATCH, 2]);
        let rings = b.parameter("rings", DType::I32, &[BATCH]);

        let logits = (points.matmul(w1) + b1).tanh().matmul(w2) + b2;
        let classes = b.iota(DType::I32, &[CLASSES], 0);
        let is_right = rings.reshape(&[BATCH, 1]).compare(Comparison::Eq, classes);
        let likelihoods = (logits.softmax(1) * is_right.convert(DType::F32)).sum(&[1], false);
        let hits = logits.argmax(1, false, DType::I32).compare(Comparison::Eq, rings);
        vec![-likelihoods.log().mean(&[0], false), hits.convert(DType::F32).mean(&[0], false)]
    })
}

/// From a seed to the loss and the accuracy, on new points, of the trained network.
fn training() -> jitc::Result<Graph> {
    let model = model()?;
    let with_gradients = model.value_and_grad(&[0, 1, 2, 3])?;
    Graph::build("training", |b| {
        let [start, batches, test] = Key::from_seed(b.parameter("seed", DType::I64, &[])).split();
        let keys = start.split::<4>().into_iter();
        let weights: Vec<_> =
            keys.zip(SHAPES).map(|(key, dims)| key.normal(DType::F32, dims) * 0.5).collect();

        let weights = b.for_loop(STEPS, weights, |step, weights| {
            let arguments = [&weights[..], &examples(batches.fold_in(step))].concat();
            let gradients = b.call(&with_gradients, &arguments).split_off(2);
            weights.into_iter().zip(gradients).map(|(w, gradient)| w - RATE * gradient).collect()
        });
        b.call(&model, &[&weights[..], &examples(test)].concat())
    })
}

fn train(seed: i64) -> jitc::Result<(f32, f32)> {
    let (mut loss, mut accuracy) = (0f32, 0f32);
    training()?.compile(&Device::cpu()?, None)?.run(&[&seed], &mut [&mut loss, &mut accuracy])?;
    Ok((loss, accuracy))
}

fn main() -> jitc::Result<()> {
    let (loss, accuracy) = train(1)?;
    println!("after {STEPS} steps: loss {loss:.3}, accuracy {:.1}%", 100.0 * accuracy);
    Ok(())
}

#[test]
fn the_network_learns() {
    assert!(train(1).unwrap().1 > 0.9);
}
