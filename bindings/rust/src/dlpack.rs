use std::mem::ManuallyDrop;
use std::ptr;

use crate::error::check;
use crate::ffi::Handle;
use crate::launch::raw_state;
use crate::{Buffer, DType, Device, Element, Executable, LaunchState, Result, Stream, sys};

/// An owned DLPack tensor: a `DLManagedTensorVersioned`. Dropping it calls its deleter.
#[derive(Debug)]
pub struct DlPackTensor(*mut sys::jitc_dl_managed_tensor);

impl DlPackTensor {
    /// Takes a tensor from another library.
    ///
    /// # Safety
    ///
    /// `raw` is a valid tensor of DLPack 1, and is the caller's to delete.
    pub unsafe fn from_raw(raw: *mut sys::jitc_dl_managed_tensor) -> Self {
        Self(raw)
    }

    /// Gives the tensor to another library, which must call its deleter.
    pub fn into_raw(self) -> *mut sys::jitc_dl_managed_tensor {
        ManuallyDrop::new(self).0
    }

    /// Its `DLTensor`.
    pub fn tensor(&self) -> &sys::jitc_dl_tensor {
        // SAFETY: the tensor is valid until it is dropped.
        unsafe { &(*self.0).tensor }
    }

    /// [`DType::Unknown`] if jitc has none like it.
    pub fn dtype(&self) -> DType {
        // SAFETY: the tensor is valid.
        DType::from_raw(unsafe { sys::jitc_dl_tensor_dtype(self.tensor()) })
    }
}

impl Drop for DlPackTensor {
    fn drop(&mut self) {
        // SAFETY: the tensor is owned, and this is its last use.
        unsafe {
            if let Some(deleter) = (*self.0).deleter {
                deleter(self.0);
            }
        }
    }
}

impl<T: Element> Buffer<T> {
    /// Hands the memory over as a tensor of this shape, without a copy.
    pub fn into_dlpack(self, dims: &[i64]) -> Result<DlPackTensor> {
        let (buffer, dtype, mut raw) = (self.handle.get(), T::DTYPE as i32, ptr::null_mut());
        // SAFETY: the arguments are live, and the tensor keeps the memory alive.
        unsafe {
            check(sys::jitc_buffer_to_dlpack(buffer, dtype, dims.as_ptr(), dims.len(), &mut raw))
        }?;
        Ok(DlPackTensor(raw))
    }

    /// The same as a `DLManagedTensor`, for a consumer that predates DLPack 1. That consumer must
    /// call its deleter.
    pub fn into_unversioned_dlpack(
        self,
        dims: &[i64],
    ) -> Result<*mut sys::jitc_dl_unversioned_tensor> {
        let (buffer, dtype, mut raw) = (self.handle.get(), T::DTYPE as i32, ptr::null_mut());
        let (rank, dims) = (dims.len(), dims.as_ptr());
        // SAFETY: the arguments are live, and the tensor keeps the memory alive.
        unsafe {
            check(sys::jitc_buffer_to_dlpack_unversioned(buffer, dtype, dims, rank, &mut raw))
        }?;
        Ok(raw)
    }
}

impl Executable {
    /// Queues a run on `DLTensor`s, whose types, layouts and devices are checked.
    ///
    /// # Safety
    ///
    /// Each tensor describes memory that is as [`DevicePointer::new`](crate::DevicePointer::new)
    /// requires.
    pub unsafe fn launch_dlpack(
        &self,
        state: Option<&mut LaunchState>,
        inputs: &[&sys::jitc_dl_tensor],
        outputs: &[&sys::jitc_dl_tensor],
    ) -> Result<()> {
        // SAFETY: the caller's promise. References are laid out as pointers.
        unsafe {
            check(sys::jitc_executable_launch_dlpack(
                self.handle.get(),
                raw_state(state),
                inputs.as_ptr().cast(),
                inputs.len(),
                outputs.as_ptr().cast(),
                outputs.len(),
            ))
        }
    }
}

/// The work that a stream had been given at one moment. A tensor names no stream, so events order
/// the work of the libraries that share it. `None` is the device's default stream.
#[derive(Debug)]
pub struct Event(Handle<sys::jitc_event>);

fn raw_stream(stream: Option<&Stream>) -> *const sys::jitc_stream {
    stream.map_or(ptr::null(), |stream| stream.0.get())
}

impl Event {
    /// Stands for the work that has been queued on `stream` so far.
    pub fn record(device: &Device, stream: Option<&Stream>) -> Result<Self> {
        // SAFETY: the arguments are live.
        let handle = unsafe {
            Handle::create(sys::jitc_event_release, |out| {
                sys::jitc_event_record(device.raw(), raw_stream(stream), out)
            })
        }?;
        Ok(Self(handle))
    }

    /// Makes later work on `stream` wait for the event's. The caller does not wait.
    pub fn order_before(&self, stream: Option<&Stream>) -> Result<()> {
        // SAFETY: the arguments are live.
        unsafe { check(sys::jitc_event_order_before(self.0.get(), raw_stream(stream))) }
    }
}
