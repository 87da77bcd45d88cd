mod views;

use crate::array::{Private, RawArray};
use crate::error::check;
use crate::ffi::Handle;
use crate::launch::{self, Arrays, raw_state};
use crate::options::raw_options;
use crate::{Device, Executable, Graph, Input, LaunchState, Options, Output, Result, Type, sys};

/// A graph that is compiled when it is called: once for each class of sizes, pattern of strides
/// and set of static values. Many threads may call it at once.
#[derive(Debug)]
pub struct Function {
    handle: Handle<sys::jitc_function>,
    device: Device,
    statics: Vec<usize>,
    results: Vec<Type>,
    result_alignment: usize,
    parameter_names: Vec<String>,
    result_names: Vec<String>,
}

/// Inputs with their types.
struct Described {
    arrays: Arrays,
    dtypes: Vec<i32>,
    ranks: Vec<usize>,
    dims: Vec<i64>,
}

impl Function {
    /// Compiles nothing yet. `options` apply to every compile.
    pub fn new(graph: &Graph, device: &Device, options: Option<&Options>) -> Result<Self> {
        // SAFETY: the arguments are live.
        let handle = unsafe {
            Handle::create(sys::jitc_function_release, |out| {
                sys::jitc_function_create(graph.raw(), device.raw(), raw_options(options), out)
            })
        }?;
        let statics = options.map_or(Vec::new(), |options| options.statics.clone());
        let result_alignment = options.map_or(1, |options| options.result_alignment);
        let (device, results) = (device.clone(), graph.result_types());
        let (parameter_names, result_names) = (graph.parameter_names(), graph.result_names());
        Ok(Self {
            handle,
            device,
            statics,
            results,
            result_alignment,
            parameter_names,
            result_names,
        })
    }

    /// Finds or compiles the executable for these inputs, and runs it as [`Executable::run`] does.
    /// The inputs of static parameters are in host memory on any device. A result whose size
    /// depends on data needs [`evaluate`](Self::evaluate) or [`call_views`](Self::call_views).
    pub fn call(&self, inputs: &[&dyn Input], outputs: &mut [&mut dyn Output]) -> Result<()> {
        // SAFETY: the arrays stay borrowed until the wait is over.
        launch::wait(unsafe { self.launch(None, inputs, outputs) }, &self.device, None)
    }

    /// Like [`call`](Self::call), with the stream, workspace and cancel flag of `state`.
    pub fn call_with(
        &self,
        state: &mut LaunchState,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<()> {
        // SAFETY: the arrays stay borrowed until the wait is over.
        launch::wait(
            unsafe { self.launch(Some(state), inputs, outputs) },
            &self.device,
            Some(state),
        )
    }

    /// Queues a call, and does not wait. [`LaunchState::scope`] is the safe way to do that.
    ///
    /// # Safety
    ///
    /// As for [`Executable::launch`].
    pub unsafe fn launch(
        &self,
        state: Option<&mut LaunchState>,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<()> {
        let outputs = Arrays::outputs(outputs);
        let Described { arrays, dtypes, ranks, dims } = self.describe(inputs, &outputs.arrays)?;
        arrays.check_places("input", &self.device, &self.statics)?;
        outputs.check_dtypes("output", &self.results)?;
        outputs.check_places("output", &self.device, &[])?;
        // SAFETY: the arrays are borrowed, are where the device expects, and have the right dtypes.
        unsafe {
            let error = sys::jitc_function_call(
                self.handle.get(),
                raw_state(state),
                arrays.data.as_ptr().cast(),
                arrays.sizes.as_ptr(),
                dtypes.as_ptr(),
                ranks.as_ptr(),
                dims.as_ptr(),
                ranks.len(),
                outputs.data.as_ptr(),
                outputs.sizes.as_ptr(),
                outputs.data.len(),
            );
            launch::finish(error, &outputs)
        }
    }

    /// The shape of each result of a call with these inputs, without compiling. Only static inputs
    /// are read: for the others, `Shaped(&0f32, &[2, 3])` will do.
    ///
    /// A dimension that data decide is [`UNKNOWN_DIM`](crate::UNKNOWN_DIM).
    pub fn result_dims(&self, inputs: &[&dyn Input]) -> Result<Vec<Vec<i64>>> {
        self.infer(inputs, false)
    }

    /// Like [`result_dims`](Self::result_dims), but a dimension that data decide is the most that
    /// it can be, if it has a bound.
    pub fn result_bounds(&self, inputs: &[&dyn Input]) -> Result<Vec<Vec<i64>>> {
        self.infer(inputs, true)
    }

    /// Finds or compiles an executable for exactly the shapes of `inputs`, which are as for
    /// [`result_dims`](Self::result_dims).
    pub fn specialize(&self, inputs: &[&dyn Input]) -> Result<Executable> {
        let Described { arrays, dtypes, ranks, dims } = self.describe(inputs, &[])?;
        // SAFETY: each list has its stated length, and the static inputs are in host memory.
        unsafe {
            Executable::create(Some(&self.device), |out| {
                sys::jitc_function_specialize(
                    self.handle.get(),
                    arrays.data.as_ptr().cast(),
                    arrays.sizes.as_ptr(),
                    dtypes.as_ptr(),
                    ranks.as_ptr(),
                    dims.as_ptr(),
                    ranks.len(),
                    out,
                )
            })
        }
    }

    fn infer(&self, inputs: &[&dyn Input], gives_bounds: bool) -> Result<Vec<Vec<i64>>> {
        let Described { arrays, dtypes, ranks, dims } = self.describe(inputs, &[])?;
        let infer = if gives_bounds {
            sys::jitc_function_result_bounds
        } else {
            sys::jitc_function_result_dims
        };
        // SAFETY: each list has its stated length, and the static inputs are in host memory.
        self.with_result_dims(|all| unsafe {
            check(infer(
                self.handle.get(),
                arrays.data.as_ptr().cast(),
                arrays.sizes.as_ptr(),
                dtypes.as_ptr(),
                ranks.as_ptr(),
                dims.as_ptr(),
                ranks.len(),
                all.as_mut_ptr(),
                all.len(),
            ))
        })
    }

    /// The shapes that `write` lists, one result after another.
    fn with_result_dims(
        &self,
        write: impl FnOnce(&mut [i64]) -> Result<()>,
    ) -> Result<Vec<Vec<i64>>> {
        let ranks = self.results.iter().map(|result| result.dims().len());
        let mut all = vec![0; ranks.clone().sum()];
        write(&mut all)?;
        Ok(ranks.map(|rank| all.drain(..rank).collect()).collect())
    }

    fn describe(&self, inputs: &[&dyn Input], outputs: &[RawArray]) -> Result<Described> {
        let arrays = Arrays::inputs(inputs, outputs)?;
        for &i in &self.statics {
            arrays.check_place("static input", i, None)?;
        }
        let (mut dtypes, mut ranks, mut dims) = (Vec::new(), Vec::new(), Vec::new());
        for (input, array) in inputs.iter().zip(&arrays.arrays) {
            let start = dims.len();
            input.shape(Private).append_to(&mut dims, array);
            dtypes.push(array.dtype as i32);
            ranks.push(dims.len() - start);
        }
        Ok(Described { arrays, dtypes, ranks, dims })
    }
}
