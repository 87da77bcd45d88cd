//! Derivatives and batched forms of whole graphs.

use crate::ffi::Handle;
use crate::{Graph, Result, sys};

impl Graph {
    /// Safety: `make` follows the C API's rules for errors and `out_` handles.
    unsafe fn made(
        make: impl FnOnce(*mut *mut sys::jitc_graph) -> *mut sys::jitc_error,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Handle::create(sys::jitc_graph_release, make) }.map(Self)
    }

    /// A graph that gives this one's results, then the gradient of the first, a scalar float, for
    /// each of `parameters`.
    pub fn value_and_grad(&self, parameters: &[usize]) -> Result<Self> {
        let list: Vec<_> = parameters.iter().map(|&i| i.try_into().unwrap_or(i64::MAX)).collect();
        // SAFETY: the arguments are live.
        unsafe {
            Self::made(|out| {
                sys::jitc_graph_value_and_grad(self.raw(), list.as_ptr(), list.len(), out)
            })
        }
    }

    /// Reverse mode. The new graph takes this one's parameters, then a cotangent for each result of
    /// floats or complex numbers. It gives a cotangent for each such parameter.
    pub fn vjp(&self) -> Result<Self> {
        // SAFETY: the handle is live.
        unsafe { Self::made(|out| sys::jitc_graph_vjp(self.raw(), out)) }
    }

    /// Forward mode. The new graph takes this one's parameters, then a tangent for each that holds
    /// floats or complex numbers. It gives the results, then a tangent for each such result.
    pub fn jvp(&self) -> Result<Self> {
        // SAFETY: the handle is live.
        unsafe { Self::made(|out| sys::jitc_graph_jvp(self.raw(), out)) }
    }

    /// A graph that runs this one for each member of a batch of `size`, which may be
    /// [`UNKNOWN_DIM`](crate::UNKNOWN_DIM). Each parameter gains the batch as the dimension that
    /// `axes` gives it, or is shared if that is `None`. Each result gains it as its first.
    pub fn vmap(&self, axes: &[Option<usize>], size: i64) -> Result<Self> {
        let raw = |axis: usize| axis.try_into().unwrap_or(i64::MAX);
        let axes: Vec<_> =
            axes.iter().map(|axis| axis.map_or(sys::JITC_NOT_MAPPED.into(), raw)).collect();
        // SAFETY: the arguments are live.
        unsafe {
            Self::made(|out| sys::jitc_graph_vmap(self.raw(), axes.as_ptr(), axes.len(), size, out))
        }
    }
}
