//! Arrays with strides, over borrowed memory.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

use crate::array::{Place, Private, RawArray};
use crate::error::check;
use crate::ffi::list;
use crate::{DType, Device, Error, Input, Output, Result, sys};

/// The size of memory whose extent is not known, which the library leaves unchecked.
const UNCHECKED: usize = usize::MAX;

/// Part of an [`Input`], as an array that a [`Function`](crate::Function) reads in place.
///
/// Its element `(i, j)` is element `offset + i * strides[0] + j * strides[1]` of the input. A call
/// checks that every element lies within it. A view of [`InPlace`](crate::InPlace) is one of all
/// the memory that an output's view was made from.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) memory: RawArray,
    offset: usize,
    dims: &'a [i64],
    strides: Option<&'a [i64]>,
}

impl<'a> View<'a> {
    /// A dense, row-major array at the start of `memory`.
    pub fn new(memory: &'a dyn Input, dims: &'a [i64]) -> Self {
        Self { memory: memory.raw(Private), offset: 0, dims, strides: None }
    }

    /// Sets where the element whose indices are all 0 is, in elements.
    #[must_use]
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Sets the elements from one index to the next, for each axis. They may be negative or 0.
    #[must_use]
    pub fn strides(self, strides: &'a [i64]) -> Self {
        Self { strides: Some(strides), ..self }
    }

    /// A `DLTensor` with any strides, which must be on `device`.
    ///
    /// # Safety
    ///
    /// The tensor is valid for `'a`. A tensor does not tell how far its memory reaches, so every
    /// element of the view, with any offset and strides that it is given later, must be in memory
    /// that is as [`DevicePointer::new`](crate::DevicePointer::new) requires.
    pub unsafe fn from_dlpack(tensor: &'a sys::jitc_dl_tensor, device: &'a Device) -> Result<Self> {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: the caller's promise. The library fills the view, whose lists are the tensor's.
        unsafe {
            check(sys::jitc_dl_tensor_view(tensor, device.raw(), raw.as_mut_ptr()))?;
            let sys::jitc_view { data, dtype, rank, dims, strides, .. } = raw.assume_init();
            let (dtype, place) = (DType::from_raw(dtype), Place::of(device));
            Ok(Self {
                memory: RawArray { data, size: UNCHECKED, dtype, place },
                offset: 0,
                dims: list(dims, rank),
                strides: (!strides.is_null()).then(|| list(strides, rank)),
            })
        }
    }

    pub(crate) fn has_extent(&self) -> bool {
        self.memory.size != UNCHECKED
    }

    /// Gives a view of [`InPlace`](crate::InPlace) its output's memory.
    pub(crate) fn resolve(self, outputs: &[View<'_>]) -> Result<Self> {
        let Place::Output(i) = self.memory.place else { return Ok(self) };
        let why = match outputs.get(i) {
            Some(output) if output.has_extent() => {
                return Ok(Self { memory: output.memory, ..self });
            }
            Some(_) => "is a DLPack tensor",
            None => "was not given",
        };
        Err(Error::invalid(format!("an input is in place of output {i}, which {why}")))
    }

    /// The library checks the rest.
    pub(crate) fn raw(&self, what: &str, i: usize) -> Result<sys::jitc_view> {
        let Self { memory: RawArray { data, size, dtype, .. }, offset, dims, strides } = *self;
        if strides.is_some_and(|strides| strides.len() != dims.len()) {
            return Err(Error::invalid(format!("{what} {i} needs one stride for each dimension")));
        }
        let Some(skipped) = offset.checked_mul(dtype.size()).filter(|&bytes| bytes <= size) else {
            return Err(Error::invalid(format!("the offset of {what} {i} is past its memory")));
        };
        Ok(sys::jitc_view {
            data: data.wrapping_byte_add(skipped),
            dtype: dtype as i32,
            rank: dims.len(),
            dims: dims.as_ptr(),
            strides: strides.map_or(ptr::null(), <[i64]>::as_ptr),
            memory: data,
            size,
        })
    }
}

/// Part of an [`Output`], laid out as a [`View`] is, that a [`Function`](crate::Function) fills.
/// The other elements stay as they are. A call checks that no element is written twice.
///
/// ```compile_fail,E0502
/// let mut x = [0f32; 2];
/// let output = jitc::ViewMut::new(&mut x, &[2]);
/// let both = (jitc::View::new(&x, &[2]), output);
/// ```
#[derive(Debug)]
pub struct ViewMut<'a>(pub(crate) View<'a>, PhantomData<&'a mut ()>);

impl<'a> ViewMut<'a> {
    /// A dense, row-major array at the start of `memory`.
    pub fn new(memory: &'a mut dyn Output, dims: &'a [i64]) -> Self {
        Self(View { memory: memory.raw_mut(Private), offset: 0, dims, strides: None }, PhantomData)
    }

    /// As [`View::offset`].
    #[must_use]
    pub fn offset(self, offset: usize) -> Self {
        Self(self.0.offset(offset), PhantomData)
    }

    /// As [`View::strides`].
    #[must_use]
    pub fn strides(self, strides: &'a [i64]) -> Self {
        Self(self.0.strides(strides), PhantomData)
    }

    /// A `DLTensor` with any strides, which must be on `device`.
    ///
    /// # Safety
    ///
    /// As for [`View::from_dlpack`], and the elements may be written.
    pub unsafe fn from_dlpack(tensor: &'a sys::jitc_dl_tensor, device: &'a Device) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { View::from_dlpack(tensor, device) }?, PhantomData))
    }
}
