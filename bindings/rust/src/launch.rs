//! Turns typed arrays into the lists that the C API takes, with the checks that it cannot make.

use std::ffi::c_void;
use std::ptr;

use crate::array::{Place, Private, RawArray, Shape};
use crate::error::check;
use crate::{Device, Error, Input, LaunchState, Output, Result, Type, sys};

/// Arrays, and the same again as columns for the library.
pub struct Arrays {
    pub arrays: Vec<RawArray>,
    pub data: Vec<*mut c_void>,
    pub sizes: Vec<usize>,
}

impl Arrays {
    pub fn new(arrays: Vec<RawArray>) -> Self {
        let (data, sizes) = arrays.iter().map(|array| (array.data, array.size)).unzip();
        Self { arrays, data, sizes }
    }

    pub fn outputs(outputs: &mut [&mut dyn Output]) -> Self {
        Self::new(outputs.iter_mut().map(|output| output.raw_mut(Private)).collect())
    }

    pub fn inputs(inputs: &[&dyn Input], outputs: &[RawArray]) -> Result<Self> {
        let resolve = |input: &&dyn Input| match input.raw(Private) {
            RawArray { place: Place::Output(i), .. } => outputs.get(i).copied().ok_or_else(|| {
                Error::invalid(format!("an input is in place of output {i}, which was not given"))
            }),
            array => Ok(array),
        };
        inputs.iter().map(resolve).collect::<Result<_>>().map(Self::new)
    }

    /// The library sees only bytes. It does check counts and sizes.
    pub fn check_dtypes(&self, what: &str, types: &[Type]) -> Result<()> {
        for (i, (array, expected)) in self.arrays.iter().zip(types).enumerate() {
            if array.dtype != expected.dtype() && array.size > 0 {
                let (expected, given) = (expected.dtype(), array.dtype);
                return Err(Error::invalid(format!("{what} {i} must be {expected}, not {given}")));
            }
        }
        Ok(())
    }

    /// Checks that each array is on `device`, but those in `on_host`, which the library itself reads.
    pub fn check_places(&self, what: &str, device: &Device, on_host: &[usize]) -> Result<()> {
        for i in 0..self.arrays.len() {
            self.check_place(what, i, (!on_host.contains(&i)).then_some(device))?;
        }
        Ok(())
    }

    /// Without a `device`, array `i` must be in host memory.
    pub fn check_place(&self, what: &str, i: usize, device: Option<&Device>) -> Result<()> {
        let Some(array) = self.arrays.get(i).filter(|array| array.size > 0) else {
            return Ok(());
        };
        let gpu = device.filter(|device| !device.uses_host_memory());
        let expected = gpu.map_or(Place::Host, |gpu| Place::Device(gpu.raw()));
        if array.place == expected || (array.place == Place::Promised && device.is_some()) {
            return Ok(());
        }
        let place = if gpu.is_some() { "a Buffer of the same Device" } else { "in host memory" };
        Err(Error::invalid(format!("{what} {i} must be {place}")))
    }
}

/// An empty parameter takes any shape, since that is how a static one appears.
pub fn check_stated_dims(inputs: &[&dyn Input], types: &[Type]) -> Result<()> {
    for (i, (input, ty)) in inputs.iter().zip(types).enumerate() {
        let Shape::Stated(given) = input.shape(Private) else { continue };
        if given != ty.dims() && ty.byte_size() > 0 {
            let message = format!("input {i} must have the shape {:?}, not {given:?}", ty.dims());
            return Err(Error::invalid(message));
        }
    }
    Ok(())
}

pub fn raw_state(state: Option<&mut LaunchState>) -> *mut sys::jitc_launch_state {
    state.map_or(ptr::null_mut(), LaunchState::raw)
}

/// Safety: `error` is what a launch that was given `outputs` has just returned.
pub unsafe fn finish(error: *mut sys::jitc_error, outputs: &Arrays) -> Result<()> {
    // SAFETY: the caller's promise. Only devices that finish before they return get host memory.
    unsafe {
        outputs.arrays.iter().for_each(|output| output.repair_bools());
        check(error)
    }
}

/// Waits even after a failed launch, part of which may have been queued.
pub fn wait<T>(launched: Result<T>, device: &Device, state: Option<&LaunchState>) -> Result<T> {
    if device.uses_host_memory() {
        return launched;
    }
    let finished = state.map_or_else(|| device.synchronize(), LaunchState::synchronize);
    launched.and_then(|value| finished.map(|()| value))
}
