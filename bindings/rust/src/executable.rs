use std::time::Duration;

use crate::ffi::{self, Handle, text};
use crate::launch::{self, Arrays, raw_state};
use crate::options::raw_options;
use crate::{Device, Error, Input, LaunchState, Options, Output, Result, Type, sys};

/// A graph compiled for one set of shapes and one target. Many threads may run it at once.
#[derive(Debug)]
pub struct Executable {
    pub(crate) handle: Handle<sys::jitc_executable>,
    device: Option<Device>,
    parameters: Vec<Type>,
    results: Vec<Type>,
}

/// One kernel's share of a launch. The bytes and flops are estimates, or 0 if they depend on data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelProfile {
    /// The name that exported IR uses.
    pub name: String,
    /// A few words for people.
    pub description: String,
    /// How often it ran. The other figures are totals over those runs.
    pub run_count: u64,
    /// Wall time.
    pub time: Duration,
    /// Read and written.
    pub bytes: f64,
    /// Floating-point operations.
    pub flops: f64,
}

impl Executable {
    /// Safety: as for [`Handle::create`], and the executable is loaded on `device` or on none.
    pub(crate) unsafe fn create(
        device: Option<&Device>,
        create: impl FnOnce(*mut *mut sys::jitc_executable) -> *mut sys::jitc_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let handle = Handle::create(sys::jitc_executable_release, create)?;
            Ok(Self {
                parameters: Type::list(
                    handle.get(),
                    sys::jitc_executable_parameter_count,
                    sys::jitc_executable_parameter_type,
                ),
                results: Type::list(
                    handle.get(),
                    sys::jitc_executable_result_count,
                    sys::jitc_executable_result_type,
                ),
                device: device.cloned(),
                handle,
            })
        }
    }

    /// Loads what [`serialize`](Self::serialize) saved, compiling it again if `device` needs that.
    ///
    /// # Safety
    ///
    /// The bytes are machine code: load only what you would trust as a shared library.
    pub unsafe fn deserialize(
        bytes: &[u8],
        device: &Device,
        options: Option<&Options>,
    ) -> Result<Self> {
        let (data, options) = (bytes.as_ptr().cast(), raw_options(options));
        // SAFETY: the caller's promise.
        unsafe {
            Self::create(Some(device), |out| {
                sys::jitc_executable_deserialize(data, bytes.len(), device.raw(), options, out)
            })
        }
    }

    /// Saves the code, with the graph and options that it came from.
    pub fn serialize(&self) -> Result<Vec<u8>> {
        // SAFETY: the handle is live.
        unsafe { ffi::bytes(|out| sys::jitc_executable_serialize(self.handle.get(), out)) }
    }

    /// Computes `outputs` from `inputs`, without copying either, and waits until that is done.
    pub fn run(&self, inputs: &[&dyn Input], outputs: &mut [&mut dyn Output]) -> Result<()> {
        // SAFETY: the arrays stay borrowed until the wait is over.
        launch::wait(unsafe { self.launch(None, inputs, outputs) }, self.device()?, None)
    }

    /// Like [`run`](Self::run), with the stream, workspace and cancel flag of `state`.
    pub fn run_with(
        &self,
        state: &mut LaunchState,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<()> {
        // SAFETY: the arrays stay borrowed until the wait is over.
        let launched = unsafe { self.launch(Some(state), inputs, outputs) };
        launch::wait(launched, self.device()?, Some(state))
    }

    /// Queues a run, and does not wait. [`LaunchState::scope`] is the safe way to do that.
    ///
    /// # Safety
    ///
    /// Until the stream is synchronised, only later work on the same stream may use the arrays.
    pub unsafe fn launch(
        &self,
        state: Option<&mut LaunchState>,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<()> {
        let (inputs, outputs) = self.arrays(inputs, outputs)?;
        // SAFETY: the arrays are borrowed, are where the device expects, and have the right dtypes.
        unsafe {
            let error = sys::jitc_executable_launch(
                self.handle.get(),
                raw_state(state),
                inputs.data.as_ptr().cast(),
                inputs.sizes.as_ptr(),
                inputs.data.len(),
                outputs.data.as_ptr(),
                outputs.sizes.as_ptr(),
                outputs.data.len(),
            );
            launch::finish(error, &outputs)
        }
    }

    /// Runs on a CPU, and times each kernel. The last entry is for the copies between kernels.
    pub fn profile(
        &self,
        state: Option<&mut LaunchState>,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<Vec<KernelProfile>> {
        let (inputs, outputs) = self.arrays(inputs, outputs)?;
        let mut raw = std::ptr::null_mut();
        // SAFETY: as for a launch, which is complete on return. The entries are copied out.
        unsafe {
            let error = sys::jitc_executable_profile(
                self.handle.get(),
                raw_state(state),
                inputs.data.as_ptr().cast(),
                inputs.sizes.as_ptr(),
                inputs.data.len(),
                outputs.data.as_ptr(),
                outputs.sizes.as_ptr(),
                outputs.data.len(),
                &mut raw,
            );
            launch::finish(error, &outputs)?;
            let _owner = Handle::new(raw, sys::jitc_profile_release);
            let entry = |i| KernelProfile {
                name: text(sys::jitc_profile_name(raw, i)),
                description: text(sys::jitc_profile_description(raw, i)),
                run_count: sys::jitc_profile_run_count(raw, i),
                time: Duration::from_secs_f64(sys::jitc_profile_seconds(raw, i)),
                bytes: sys::jitc_profile_bytes(raw, i),
                flops: sys::jitc_profile_flops(raw, i),
            };
            Ok((0..sys::jitc_profile_entry_count(raw)).map(entry).collect())
        }
    }

    fn device(&self) -> Result<&Device> {
        self.device.as_ref().ok_or_else(|| {
            Error::invalid(
                "the executable was compiled without a device, so it cannot launch".into(),
            )
        })
    }

    fn arrays(
        &self,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<(Arrays, Arrays)> {
        launch::check_stated_dims(inputs, &self.parameters)?;
        let outputs = Arrays::outputs(outputs);
        let inputs = Arrays::inputs(inputs, &outputs.arrays)?;
        inputs.check_dtypes("input", &self.parameters)?;
        inputs.check_places("input", self.device()?, &[])?;
        outputs.check_dtypes("output", &self.results)?;
        outputs.check_places("output", self.device()?, &[])?;
        Ok((inputs, outputs))
    }

    /// The types of the inputs. A static parameter's is that of an empty array.
    pub fn parameter_types(&self) -> &[Type] {
        &self.parameters
    }

    /// The types of the outputs.
    pub fn result_types(&self) -> &[Type] {
        &self.results
    }

    /// The parameter that is donated to `result`.
    pub fn donor(&self, result: usize) -> Option<usize> {
        // SAFETY: the handle is live.
        unsafe { sys::jitc_executable_donor(self.handle.get(), result) }.try_into().ok()
    }

    /// What it was compiled for, such as "cuda:sm_90".
    pub fn target(&self) -> String {
        // SAFETY: the handle is live.
        unsafe { text(sys::jitc_executable_target(self.handle.get())) }
    }

    /// The number of distinct kernels.
    pub fn kernel_count(&self) -> usize {
        // SAFETY: the handle is live.
        unsafe { sys::jitc_executable_kernel_count(self.handle.get()) }
    }

    /// The bytes that a launch needs for the values that pass between kernels.
    pub fn workspace_size(&self) -> usize {
        // SAFETY: the handle is live.
        unsafe { sys::jitc_executable_workspace_size(self.handle.get()) }
    }

    /// The LLVM IR, if [`Options::embed_ir`] kept it.
    pub fn embedded_ir(&self) -> Option<String> {
        // SAFETY: the handle is live.
        let ir = unsafe { text(sys::jitc_executable_embedded_ir(self.handle.get())) };
        (!ir.is_empty()).then_some(ir)
    }
}
