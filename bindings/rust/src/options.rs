use std::path::Path;
use std::ptr;

use crate::error::check;
use crate::ffi::{Handle, c_path};
use crate::{DType, Element, Result, sys};

/// Options for a compile. Indices and types are checked against the graph when it is compiled.
#[derive(Debug)]
pub struct Options {
    handle: Handle<sys::jitc_options>,
    pub(crate) statics: Vec<usize>,
    /// The most that was promised of any result.
    pub(crate) result_alignment: usize,
}

pub(crate) fn raw_options(options: Option<&Options>) -> *const sys::jitc_options {
    options.map_or(ptr::null(), |options| options.handle.get())
}

impl Options {
    /// The defaults.
    pub fn new() -> Result<Self> {
        // SAFETY: the functions are a pair.
        let handle = unsafe {
            Handle::create(sys::jitc_options_release, |out| sys::jitc_options_create(out))
        }?;
        Ok(Self { handle, statics: Vec::new(), result_alignment: 1 })
    }

    /// Specialises for a parameter of this type. Required where the graph has unknown dimensions.
    pub fn parameter_type(mut self, parameter: usize, dtype: DType, dims: &[i64]) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe {
            check(sys::jitc_options_set_parameter_type(
                self.handle.get_mut(),
                parameter,
                dtype as i32,
                dims.as_ptr(),
                dims.len(),
            ))
        }?;
        Ok(self)
    }

    /// Makes a [`Function`](crate::Function) compile for each size of an unknown dimension, rather
    /// than for a class of sizes.
    pub fn specialize_dimension(mut self, parameter: usize, axis: usize) -> Result<Self> {
        // SAFETY: the handle is live and not shared.
        unsafe {
            check(sys::jitc_options_specialize_dimension(self.handle.get_mut(), parameter, axis))
        }?;
        Ok(self)
    }

    /// Promises that an unknown dimension is at most `most`, so that one compile serves every size
    /// up to that. A larger size is an error.
    pub fn bound_dimension(mut self, parameter: usize, axis: usize, most: i64) -> Result<Self> {
        // SAFETY: the handle is live and not shared.
        unsafe {
            check(sys::jitc_options_bound_dimension(self.handle.get_mut(), parameter, axis, most))
        }?;
        Ok(self)
    }

    /// Makes a [`Function`](crate::Function) compile this parameter's value in as a constant.
    pub fn static_parameter(mut self, parameter: usize) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_set_static(self.handle.get_mut(), parameter)) }?;
        self.statics.push(parameter);
        Ok(self)
    }

    /// Compiles this value in as a constant. Launches then give an empty array in its place.
    pub fn parameter_value<T: Element>(
        mut self,
        parameter: usize,
        dims: &[i64],
        data: &[T],
    ) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe {
            check(sys::jitc_options_set_parameter_value(
                self.handle.get_mut(),
                parameter,
                T::DTYPE as i32,
                dims.as_ptr(),
                dims.len(),
                data.as_ptr().cast(),
                size_of_val(data),
            ))
        }?;
        self.statics.push(parameter);
        Ok(self)
    }

    /// Promises that arrays start at a multiple of `bytes`. Each launch checks that.
    pub fn alignment(mut self, bytes: usize) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_set_alignment(self.handle.get_mut(), bytes)) }?;
        self.result_alignment = self.result_alignment.max(bytes);
        Ok(self)
    }

    /// Overrides [`alignment`](Self::alignment) for one input.
    pub fn parameter_alignment(mut self, parameter: usize, bytes: usize) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe {
            check(sys::jitc_options_set_parameter_alignment(
                self.handle.get_mut(),
                parameter,
                bytes,
            ))
        }?;
        Ok(self)
    }

    /// Overrides [`alignment`](Self::alignment) for one output.
    pub fn result_alignment(mut self, result: usize, bytes: usize) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe {
            check(sys::jitc_options_set_result_alignment(self.handle.get_mut(), result, bytes))
        }?;
        self.result_alignment = self.result_alignment.max(bytes);
        Ok(self)
    }

    /// Lets a launch update one array in place: pass [`InPlace(result)`](crate::InPlace) for
    /// `parameter`.
    pub fn donate(mut self, parameter: usize, result: usize) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_donate(self.handle.get_mut(), parameter, result)) }?;
        Ok(self)
    }

    /// Makes a scatter on a GPU combine its updates in a fixed order, which is slower.
    pub fn deterministic_scatter(mut self, enabled: bool) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe {
            check(sys::jitc_options_set_deterministic_scatter(self.handle.get_mut(), enabled))
        }?;
        Ok(self)
    }

    /// Compiles for a CPU in less time, into slower code: for a kernel that runs only a few times.
    pub fn fast_compile(mut self, enabled: bool) -> Result<Self> {
        // SAFETY: the handle is live and not shared.
        unsafe { check(sys::jitc_options_set_fast_compile(self.handle.get_mut(), enabled)) }?;
        Ok(self)
    }

    /// Lets a GPU round the factors of `f32` products to TF32, and multiply them on tensor cores.
    pub fn tf32(mut self, enabled: bool) -> Result<Self> {
        // SAFETY: the handle is live and not shared.
        unsafe { check(sys::jitc_options_set_tf32(self.handle.get_mut(), enabled)) }?;
        Ok(self)
    }

    /// The CUDA toolkit folder that holds libdevice and ptxas.
    ///
    /// # Safety
    ///
    /// Code is loaded from the folder: it must be a real toolkit.
    pub unsafe fn cuda_data_dir(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe {
            check(sys::jitc_options_set_cuda_data_dir(self.handle.get_mut(), path.as_ptr()))
        }?;
        Ok(self)
    }

    /// Runs this ptxas on the PTX, and logs each kernel's registers, spills and shared memory.
    pub fn ptxas_path(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_set_ptxas_path(self.handle.get_mut(), path.as_ptr())) }?;
        Ok(self)
    }

    /// Keeps the LLVM IR for [`Executable::embedded_ir`](crate::Executable::embedded_ir).
    pub fn embed_ir(mut self, enabled: bool) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_set_embed_ir(self.handle.get_mut(), enabled)) }?;
        Ok(self)
    }

    /// Whether exported IR has source locations. On by default.
    pub fn export_locations(mut self, enabled: bool) -> Result<Self> {
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_set_export_locations(self.handle.get_mut(), enabled)) }?;
        Ok(self)
    }

    /// Makes each compile write the IR after every pass to a new folder within `path`.
    pub fn dump_dir(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the handle is live and not shared, and the arguments are copied.
        unsafe { check(sys::jitc_options_set_dump_dir(self.handle.get_mut(), path.as_ptr())) }?;
        Ok(self)
    }
}
