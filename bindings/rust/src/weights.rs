use std::path::Path;
use std::ptr;

use crate::array::{Place, Private};
use crate::error::check;
use crate::ffi::{Handle, c_path, c_string};
use crate::{Error, Graph, Input, Result, sys};

/// Named arrays for [`Graph::bind`].
#[derive(Debug)]
pub struct Weights(Handle<sys::jitc_weights>);

impl Weights {
    /// An empty set.
    pub fn new() -> Result<Self> {
        // SAFETY: the function follows the rules for handles.
        unsafe { Handle::create(sys::jitc_weights_release, |out| sys::jitc_weights_create(out)) }
            .map(Self)
    }

    /// Adds a copy of an array in host memory: a scalar, a vector, or one that is
    /// [`Shaped`](crate::Shaped). A name that is there already is an error.
    pub fn add(&mut self, name: &str, array: &dyn Input) -> Result<&mut Self> {
        let (raw, c_name) = (array.raw(Private), c_string(name)?);
        if raw.place != Place::Host {
            return Err(Error::invalid(format!("the weight '{name}' must be in host memory")));
        }
        let mut dims = Vec::new();
        array.shape(Private).append_to(&mut dims, &raw);
        // SAFETY: the array is borrowed and in host memory. The library checks its size.
        unsafe {
            check(sys::jitc_weights_add(
                self.0.get_mut(),
                c_name.as_ptr(),
                raw.dtype as i32,
                dims.as_ptr(),
                dims.len(),
                raw.data,
                raw.size,
            ))
        }?;
        Ok(self)
    }

    /// Adds all the arrays of a safetensors file, or none if it fails. The file is not copied.
    ///
    /// # Safety
    ///
    /// Nothing writes to the file or shortens it while these weights, or any graph, function or
    /// executable made from them, is in use. It may be deleted or replaced.
    pub unsafe fn map_file(&mut self, path: impl AsRef<Path>) -> Result<&mut Self> {
        let path = c_path(path)?;
        // SAFETY: the caller's promise.
        unsafe { check(sys::jitc_weights_map_file(self.0.get_mut(), path.as_ptr())) }?;
        Ok(self)
    }
}

impl Graph {
    /// This graph, with a constant for each parameter that has a weight of its name.
    ///
    /// If `inputs` names the parameters that stay, every other one that has a name needs a weight.
    pub fn bind(&self, weights: &Weights, inputs: Option<&[&str]>) -> Result<Self> {
        let names = inputs.unwrap_or_default().iter().map(c_string).collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let list = if inputs.is_some() { pointers.as_ptr() } else { ptr::null() };
        // SAFETY: the arguments are live.
        unsafe {
            Handle::create(sys::jitc_graph_release, |out| {
                sys::jitc_graph_bind_weights(self.raw(), weights.0.get(), list, names.len(), out)
            })
        }
        .map(Self)
    }
}
