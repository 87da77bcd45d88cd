use jitc::{Buffer, Code, Device, Function, Graph, Result, Shaped, View, Weights};

use crate::{assert_fails, devices, doubling};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/model.onnx");
const SCALE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/scale.safetensors");

#[test]
fn a_model_is_loaded_and_called_by_name() -> Result<()> {
    let graph = Graph::load(MODEL)?;
    assert_eq!(graph.result_names(), ["scaled", "shifted"]);
    assert_eq!((graph.find_parameter("scale"), graph.find_result("scaled")), (Some(1), Some(0)));
    assert_eq!((graph.find_parameter("scaled"), graph.find_result("x")), (None, None));
    assert_eq!(Graph::load("missing.onnx").unwrap_err().code, Code::Unavailable);

    let function = Function::new(&graph, &Device::cpu()?, None)?;
    let (x, scale) = (View::new(&[1f32, 2.0], &[2]), View::new(&[2f32, 3.0], &[2]));
    let results = function.evaluate_named([("scale", scale), ("x", x)])?;
    assert_eq!(results["shifted"].as_slice::<f32>()?, [11.0, 22.0]);
    assert_fails(function.evaluate_named([("x", x)]), "no input for 'scale'");
    assert_fails(function.evaluate_named([("y", x)]), "no parameter 'y'");
    assert_fails(function.evaluate_named([("x", x), ("x", x)]), "two inputs for 'x'");

    let unnamed = Function::new(&doubling(&[2])?, &Device::cpu()?, None)?;
    assert_eq!(unnamed.evaluate_named([("x", x)])?["0"].as_slice::<f32>()?, [2.0, 4.0]);
    Ok(())
}

#[test]
fn weights_take_the_place_of_parameters() -> Result<()> {
    let (graph, mut copied, mut mapped) = (Graph::load(MODEL)?, Weights::new()?, Weights::new()?);
    assert_fails(graph.bind(&copied, Some(&["x"])), "no weight for 'scale'");
    copied.add("scale", &[2f32, 3.0])?;
    // SAFETY: nothing writes to the file.
    unsafe { mapped.map_file(SCALE) }?;
    for bound in [graph.bind(&copied, None)?, graph.bind(&mapped, Some(&["x"]))?] {
        let (mut scaled, mut shifted) = ([0f32; 2], [0f32; 2]);
        let executable = bound.compile(&Device::cpu()?, None)?;
        executable.run(&[&[1f32, 2.0]], &mut [&mut scaled, &mut shifted])?;
        assert_eq!(scaled, [2.0, 6.0]);
    }
    assert_fails(graph.bind(&copied, Some(&[])), "no weight for 'x'");
    assert_fails(copied.add("short", &Shaped(&[1f32], &[2, 2])), "'short' has 4 bytes");
    let [.., gpu] = devices();
    assert_fails(copied.add("far", &Buffer::from_slice(&gpu, &[1f32])?), "in host memory");
    Ok(())
}
