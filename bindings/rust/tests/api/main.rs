//! One program for all the tests, since each takes a while to link.

mod dlpack;
mod exchanges;
mod graphs;
mod host;
mod models;
mod options;
mod running;
mod sizes;
mod transforms;
mod views;

use jitc::{Context, DType, Device, Graph, Result};

/// `./dev test-bindings` supplies the simulator as the CUDA driver.
fn devices() -> [Device; 3] {
    ["cpu", "reference", "cuda"].map(|name| Device::open(&Context::new().unwrap(), name).unwrap())
}

fn doubling(dims: &[i64]) -> Result<Graph> {
    Graph::build("double", |b| vec![b.parameter("x", DType::F32, dims) * 2])
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, part: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(part), "{message}");
}
