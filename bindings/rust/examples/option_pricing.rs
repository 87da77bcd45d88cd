//! Prices a European and an Asian call by Monte Carlo simulation, and checks the first against the
//! Black-Scholes formula. Random numbers, paths and payoffs are all one compiled graph.

use std::f64::consts::SQRT_2;
use std::process::ExitCode;
use std::time::Instant;

use jitc::{DType, Device, Graph, Key, Value};

const PATHS: i64 = 200_000;
const STEPS: i64 = 32;

fn normal_cdf(x: Value<'_>) -> Value<'_> {
    0.5 * (-x / SQRT_2).erfc()
}

/// The mean of `samples`, and its standard error.
fn estimate(samples: Value<'_>) -> [Value<'_>; 2] {
    [samples.mean(&[0], false), (samples.variance(&[0], false, 1) / PATHS).sqrt()]
}

fn pricer() -> jitc::Result<Graph> {
    Graph::build("option pricing", |b| {
        let seed = b.parameter("seed", DType::U64, &[]);
        let [spot, strike, rate, volatility, years] =
            ["spot", "strike", "rate", "volatility", "years"]
                .map(|n| b.parameter(n, DType::F32, &[]));
        let discount = (-rate * years).exp();
        let drift = (rate - volatility.square() / 2.0) * years;
        let spread = volatility * years.sqrt();

        let shocks = Key::from_seed(seed).normal(DType::F32, [PATHS, STEPS]);
        let returns = drift / STEPS + spread / (STEPS as f64).sqrt() * shocks;
        let last = spot * returns.sum(&[1], false).exp();
        let average = spot * returns.cumsum(1, false).exp().mean(&[1], false);
        let [european, asian] =
            [last, average].map(|price| estimate(discount * (price - strike).maximum(0.0)));

        let d2 = ((spot / strike).log() + drift) / spread;
        let exact = spot * normal_cdf(d2 + spread) - strike * discount * normal_cdf(d2);
        [european.as_slice(), &asian, &[exact]].concat()
    })
}

fn main() -> jitc::Result<ExitCode> {
    let pricer = pricer()?.compile(&Device::cpu()?, None)?;
    let (seed, spot, rate, volatility, years) = (2024u64, 100f32, 0.05f32, 0.2f32, 1f32);

    println!(
        "strike  Black-Scholes  European       Asian          ({PATHS} paths of {STEPS} steps)"
    );
    for strike in [90f32, 100.0, 110.0] {
        let [mut european, mut error, mut asian, mut asian_error, mut exact] = [0f32; 5];
        let start = Instant::now();
        pricer.run(
            &[&seed, &spot, &strike, &rate, &volatility, &years],
            &mut [&mut european, &mut error, &mut asian, &mut asian_error, &mut exact],
        )?;
        println!(
            "{strike:6}  {exact:13.3}  {european:6.3} ±{error:.3}  {asian:6.3} ±{asian_error:.3}  {:.0?}",
            start.elapsed()
        );
        let agrees = (european - exact).abs() < 4.0 * error;
        if !agrees {
            eprintln!("the simulation disagrees with the formula");
            return Ok(ExitCode::FAILURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}
