use std::collections::HashSet;
use std::path::Path;
use std::{fs, process};

use jitc::*;

use crate::{assert_fails, doubling};

#[test]
fn each_option_reaches_the_library() -> Result<()> {
    let graph = Graph::parse(doubling(&[2])?.to_string(), "source.mlir")?;
    let context = Context::new()?;
    let compile = |target, options| graph.compile_for_target(&context, target, Some(options));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(process::id().to_string());

    // A saved executable records these.
    let recorded = [
        Options::new()?,
        Options::new()?.parameter_value(0, &[2], &[1f32, 2.0])?,
        Options::new()?.donate(0, 0)?,
        Options::new()?.alignment(64)?,
        Options::new()?.parameter_alignment(0, 64)?,
        Options::new()?.result_alignment(0, 64)?,
        Options::new()?.fast_compile(true)?,
        Options::new()?.deterministic_scatter(true)?,
        Options::new()?.tf32(true)?,
        Options::new()?.embed_ir(true)?,
    ];
    let mut saved = HashSet::new();
    for options in recorded.iter().chain(&recorded) {
        saved.insert(compile("cpu", options)?.serialize()?);
    }
    assert_eq!(saved.len(), recorded.len());

    let refused = [
        (Options::new()?.parameter_type(0, DType::F32, &[1])?, "given tensor<1xf32>"),
        (Options::new()?.static_parameter(0)?, "no value"),
        // SAFETY: there is no such folder to load code from.
        (unsafe { Options::new()?.cuda_data_dir(&folder) }?, "cuda_data_dir names"),
        (Options::new()?.ptxas_path(&folder)?, "ptxas_path names"),
    ];
    for (options, message) in &refused {
        assert_fails(compile("cuda:sm_80", options), message);
    }

    for enabled in [false, true] {
        let options = Options::new()?.export_locations(enabled)?;
        let text = graph.export(&context, "cpu", Some(&options), Stage::Input, Format::Text)?;
        assert_eq!(String::from_utf8_lossy(&text).contains("source.mlir"), enabled);
    }

    let dumping = Options::new()?.dump_dir(&folder)?;
    compile("cpu", &dumping)?;
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    fs::remove_dir_all(&folder).unwrap();
    Ok(())
}
