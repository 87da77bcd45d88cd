use jitc::*;

use crate::{assert_fails, devices, doubling};

#[test]
fn views_are_read_and_written_in_place_on_any_device() -> Result<()> {
    for device in devices() {
        let twice = Function::new(&doubling(&[UNKNOWN_DIM; 2])?, &device, None)?;
        let x = Buffer::from_slice(&device, &[1f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
        let doubled = |view| twice.evaluate(&[view])?[0].to_vec::<f32>();
        assert_eq!(doubled(View::new(&x, &[3, 2]).strides(&[1, 3]))?, [2., 8., 4., 10., 6., 12.]);
        assert_eq!(
            doubled(View::new(&x, &[2, 2]).offset(5).strides(&[0, -2]))?,
            [12., 8., 12., 8.]
        );
        assert_eq!(doubled(View::new(&x, &[0, 2]).offset(6))?, []);

        let mut y = Buffer::<f32>::zeroed(&device, 8)?;
        let crop = [View::new(&x, &[2, 2]).offset(1).strides(&[3, 1])];
        let odd = ViewMut::new(&mut y, &[2, 2]).offset(1).strides(&[4, 2]);
        assert_eq!(twice.call_views(&crop, &mut [odd])?, [[2, 2]]);
        assert_eq!(y.to_vec()?, [0., 4., 0., 6., 0., 10., 0., 12.]);

        let mut state = LaunchState::new(&device)?;
        state.set_stream(Some(&Stream::new(&device)?))?;
        let odd = [View::new(&InPlace(0), &[1, 4]).offset(1).strides(&[0, 2])];
        let even = ViewMut::new(&mut y, &[1, 4]).strides(&[0, 2]);
        state.scope(|queue| queue.call_views(&twice, &odd, &mut [even]))?;
        assert_eq!(y.to_vec()?, [8., 4., 12., 6., 20., 10., 24., 12.]);
    }
    Ok(())
}

#[test]
fn a_view_stays_in_its_memory_and_an_output_apart() -> Result<()> {
    let [cpu, _, gpu] = devices();
    let twice = Function::new(&doubling(&[UNKNOWN_DIM])?, &cpu, None)?;
    let (x, mut y) = ([1f32; 4], [0f32; 4]);
    let three = View::new(&x, &[3]);
    let on_gpu = Buffer::from_slice(&gpu, &x)?;
    for (input, message) in [
        (three.strides(&[2]), "of its memory"),
        (three.strides(&[-1]).offset(1), "of its memory"),
        (three.offset(2), "of its memory"),
        (View::new(&[0f32; 0], &[3]).strides(&[0]), "of its memory"),
        (three.offset(5), "past its memory"),
        (three.offset(usize::MAX / 4 + 1), "past its memory"),
        (three.strides(&[i64::MIN]), "limit"),
        (three.strides(&[]), "one stride for each"),
        (View::new(&[1i32; 3], &[3]), "i32"),
        (View::new(&on_gpu, &[3]), "must be in host memory"),
        (View::new(&InPlace(0), &[3]).offset(1), "overlap"),
        (View::new(&InPlace(0), &[3]).offset(2).strides(&[-1]), "overlap"),
        (View::new(&InPlace(1), &[3]), "was not given"),
    ] {
        assert_fails(twice.call_views(&[input], &mut [ViewMut::new(&mut y, &[3])]), message);
    }
    let refuses =
        |output, message| assert_fails(twice.call_views(&[three], &mut [output]), message);
    let mut spare = [[0f32; 4]; 4];
    let [a, b, c, d] = &mut spare;
    let mut bools = [false; 12];
    refuses(ViewMut::new(a, &[3]).offset(2), "of its memory");
    refuses(ViewMut::new(b, &[3]).strides(&[2]), "of its memory");
    refuses(ViewMut::new(c, &[3]).strides(&[0]), "overlap");
    refuses(ViewMut::new(d, &[2]), "tensor<3xf32>");
    refuses(ViewMut::new(&mut bools, &[3]), "i1");
    assert_fails(twice.call_views(&[three], &mut []), "1 results");
    assert_eq!((y, spare), ([0.0; 4], [[0.0; 4]; 4]));
    Ok(())
}

#[test]
fn a_dlpack_tensor_with_strides_is_a_view() -> Result<()> {
    let [cpu, _, gpu] = devices();
    for (device, other) in [(&cpu, &gpu), (&gpu, &cpu)] {
        let twice = Function::new(&doubling(&[2, 2])?, device, None)?;
        let x = Buffer::from_slice(device, &[1f32, 2.0, 3.0, 4.0])?.into_dlpack(&[2, 2])?;
        let y = Buffer::<f32>::zeroed(device, 4)?.into_dlpack(&[2, 2])?;
        let mut strides = [1, 2];
        let transposed = sys::jitc_dl_tensor { strides: strides.as_mut_ptr(), ..*x.tensor() };
        // SAFETY: the tensors own their memory, and each call waits.
        unsafe {
            let mut outputs = [ViewMut::from_dlpack(y.tensor(), device)?];
            twice.call_views(&[View::from_dlpack(&transposed, device)?], &mut outputs)?;
            assert_fails(
                twice.call_views(&[View::new(&InPlace(0), &[2, 2])], &mut outputs),
                "DLPack",
            );
            let results = twice.evaluate(&[View::from_dlpack(y.tensor(), device)?])?;
            assert_eq!(results[0].to_vec::<f32>()?, [4.0, 12.0, 8.0, 16.0]);
            assert_fails(View::from_dlpack(x.tensor(), other), "the tensor");
        }
    }
    Ok(())
}
