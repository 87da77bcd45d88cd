use jitc::*;

use crate::{assert_fails, doubling};

/// Applies `op` to a constant, and gives its result's elements.
fn apply<T: Element, R: Element>(
    dims: &[i64],
    x: &[T],
    op: impl Fn(Value) -> Value,
) -> Result<Vec<R>> {
    let graph = Graph::build("", |b| vec![op(b.constant(dims, x))])?;
    let executable = graph.compile(&Device::cpu()?, None)?;
    let mut result = vec![R::default(); executable.result_types()[0].element_count()];
    executable.run(&[], &mut [&mut result])?;
    Ok(result)
}

#[test]
fn operators_take_numbers_on_either_side() {
    assert_eq!(apply(&[2], &[1f32, 4.0], |x| (10.0 - x) / 2 + -x * x % 3.0), Ok(vec![3.5f32, 2.0]));
    assert_eq!(apply(&[1], &[6i32], |x| (!x & 0xff) | ((1 << x) ^ 2)), Ok(vec![0xfb]));
    assert_eq!(apply(&[1], &[0u64], |x| x + u64::MAX), Ok(vec![u64::MAX]));
}

#[test]
fn a_right_shift_follows_the_sign_of_the_type() {
    assert_eq!(apply(&[1], &[-128i8], |x| x >> 1), Ok(vec![-64i8]));
    assert_eq!(apply(&[1], &[128u8], |x| x >> 1), Ok(vec![64u8]));
}

#[test]
fn a_number_that_an_integer_type_cannot_hold_is_an_error() {
    assert_fails(apply::<_, i32>(&[1], &[1i32], |x| x * 0.5), "0.5 is not a value of i32");
    assert_fails(apply::<_, u8>(&[1], &[1u8], |x| x + 256), "256 is not a value of ui8");
}

#[test]
fn ops_take_lists_enums_and_attributes() {
    let (dims, x) = ([2, 2], [1f32, 2.0, 4.0, 3.0]);
    assert_eq!(apply(&dims, &x, |x| x.slice(&[0, 1], &[2, 2], None)), Ok(vec![2f32, 3.0]));
    assert_eq!(apply(&dims, &x, |x| x.top_k(1).1), Ok(vec![1, 0]));
    assert_eq!(apply(&dims, &x, |x| x.clamp(2, 3).sum(&[0], false)), Ok(vec![5f32, 5.0]));
    assert_eq!(apply(&[2], &x[..2], |x| x.compare(Comparison::Gt, 1)), Ok(vec![false, true]));
    let dot = apply(&[4], &x, |x| {
        let attributes = x.builder().attributes().int(Attribute::DType, DType::F64 as i64);
        let attributes = attributes.ints(Attribute::LhsContracting, &[0]);
        x.dot_general(x, attributes.ints(Attribute::RhsContracting, &[0]))
    });
    assert_eq!(dot, Ok(vec![30f64]));
    assert_eq!(
        apply(&[], &[4f32], |x| x.builder().op("sqrt", &[x], None, &[], 1)[0]),
        Ok(vec![2f32])
    );
}

#[test]
fn narrow_elements_pass_as_bits() {
    use narrow::{F8E4M3Fn, I4, U4};
    assert_eq!(apply(&[], &[I4(0xe)], |x| x.convert(DType::F8E4M3Fn)), Ok(vec![F8E4M3Fn(0xc0)]));
    assert_eq!(apply(&[], &[I4(0x8)], |x| x >> 1), Ok(vec![I4(0xc)]));
    assert_eq!(apply(&[], &[U4(0x8)], |x| x >> 1), Ok(vec![U4(0x4)]));
    assert_fails(apply::<_, I4>(&[], &[I4(1)], |x| x + 8), "8 is not a value of i4");
}

#[test]
fn half_and_complex_elements_keep_their_layout() {
    assert_eq!(apply(&[], &[F16(0x3c00)], |x| x.convert(DType::Bf16)), Ok(vec![Bf16(0x3f80)]));
    assert_eq!(apply(&[], &[Complex { re: 1f64, im: 2.0 }], |x| x.imag()), Ok(vec![2f64]));
}

#[test]
fn graphs_are_regions() -> Result<()> {
    let below =
        Graph::build("", |b| vec![b.parameter("", DType::F32, &[]).compare(Comparison::Lt, 100)])?;
    let double = doubling(&[])?;
    assert_eq!(
        apply(&[], &[3f32], |x| x.builder().while_(&below, &double, &[x])[0]),
        Ok(vec![192f32])
    );
    assert_eq!(apply(&[], &[3f32], |x| x.builder().call(&double, &[x])[0]), Ok(vec![6f32]));
    Ok(())
}

#[test]
fn the_first_error_is_the_one_reported() {
    let fails =
        |op: fn(Value) -> Value, part| assert_fails(apply::<_, f32>(&[2], &[0f32], op), part);
    fails(|x| x.slice(&[0], &[], None).reshape(&[3]), "must be of one length, not [1, 0, 1]");
    fails(|x| x.reshape(&[3]).slice(&[0], &[], None), "reshape");
    fails(|x| x.name_dimension(0, "a\0b"), "holds a NUL");
    fails(
        |x| {
            x.builder().set_location("model.rs", 7, 3);
            x.reshape(&[3])
        },
        "model.rs:7:3: ",
    );
}

#[test]
fn a_region_cannot_use_its_parents_values() {
    let result = Graph::try_build("", |outer| {
        let x = outer.scalar(DType::F32, 1.0);
        Graph::build("", |inner| vec![inner.scalar(DType::F32, 2.0) + x])?;
        Ok(vec![x])
    });
    assert_fails(result, "another graph");
}

#[test]
fn a_graph_compiles_ahead() -> Result<()> {
    let (graph, context) = (doubling(&[3])?, Context::new()?);
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("ahead");
    graph.compile_ahead(&context, "cpu", None, "twice", &folder)?;
    assert!(folder.join("twice.h").exists() && folder.join("libtwice.a").exists());
    std::fs::remove_dir_all(&folder).unwrap();
    assert_fails(graph.compile_ahead(&context, "cpu", None, "two words", &folder), "C identifier");
    Ok(())
}

#[test]
fn graphs_print_parse_and_export() -> Result<()> {
    let (graph, context) = (doubling(&[UNKNOWN_DIM])?, Context::new()?);
    assert_eq!(graph.parameter_names(), ["x"]);
    let bytecode = graph.export(&context, "cpu", None, Stage::Input, Format::Bytecode)?;
    for source in [graph.to_string().into_bytes(), bytecode] {
        assert_eq!(Graph::parse(source, "")?.parameter_types()[0].dims(), [UNKNOWN_DIM]);
    }
    let error = Graph::parse("func.func @main() {\n  ?", "model.mlir").unwrap_err();
    assert_eq!((error.code, error.location.unwrap().line), (Code::InvalidArgument, 2));
    Ok(())
}
