//! Results that the crate allocates, once the library knows their sizes.

use std::ffi::c_void;
use std::ptr;

use crate::array::{Place, Private, RawArray, Shape};
use crate::ffi::{contain, list};
use crate::{Buffer, Code, DType, Device, Element, Error, Input, Result, Type, View};

const BUFFER_ALIGNMENT: usize = 64;

/// A dense result that owns its memory, on the device that computed it. It is an [`Input`] too.
#[derive(Debug)]
pub struct Array {
    buffer: Buffer<u8>,
    /// The bytes before the first element, which align it.
    skipped: usize,
    size: usize,
    dtype: DType,
    dims: Vec<i64>,
}

impl Array {
    /// The type of each element.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The outermost first.
    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    /// The address in the device's memory.
    pub fn as_ptr(&self) -> *const c_void {
        self.buffer.as_ptr().wrapping_add(self.skipped).cast()
    }

    /// All of it, as the input of another call.
    pub fn view(&self) -> View<'_> {
        View::new(self, &self.dims)
    }

    /// The elements, if the device uses host memory.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        let len = self.len::<T>()?;
        if !self.buffer.device().uses_host_memory() {
            return Err(Error::invalid("the array is not in host memory: use to_vec".into()));
        }
        // SAFETY: the call wrote each element, its bools were repaired, and nothing writes again.
        Ok(unsafe { list(self.as_ptr().cast(), len) })
    }

    /// Copies the elements to the host.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        let mut data = vec![T::default(); self.len::<T>()?];
        let to = RawArray::new(data.as_mut_ptr(), data.len(), Place::Host);
        // SAFETY: without a stream, the copy is complete on return.
        let result = unsafe { self.buffer.read_on(ptr::null(), self.skipped, to) };
        // SAFETY: nothing else is using the vector.
        unsafe { to.repair_bools() };
        result.map(|()| data)
    }

    fn len<T: Element>(&self) -> Result<usize> {
        if T::DTYPE != self.dtype {
            return Err(Error::invalid(format!(
                "the array is of {}, not {}",
                self.dtype,
                T::DTYPE
            )));
        }
        Ok(self.size / size_of::<T>())
    }
}

impl Input for Array {
    fn raw(&self, _: Private) -> RawArray {
        let (data, place) = (self.as_ptr().cast_mut(), Place::of(self.buffer.device()));
        RawArray { data, size: self.size, dtype: self.dtype, place }
    }

    fn shape(&self, _: Private) -> Shape<'_> {
        Shape::Stated(&self.dims)
    }
}

/// The `user_data` of [`allocate`], for one call.
pub struct Allocations<'a> {
    device: &'a Device,
    types: &'a [Type],
    alignment: usize,
    arrays: Vec<Option<Array>>,
    error: Option<Error>,
}

impl<'a> Allocations<'a> {
    pub fn new(device: &'a Device, types: &'a [Type], alignment: usize) -> Self {
        let arrays = types.iter().map(|_| None).collect();
        Self { device, types, alignment, arrays, error: None }
    }

    fn add(&mut self, result: usize, dims: &[i64], size: usize) -> Result<*mut c_void> {
        let slack = if self.alignment > BUFFER_ALIGNMENT { self.alignment } else { 0 };
        let buffer = Buffer::<u8>::uninitialized(self.device, size.saturating_add(slack))?;
        let skipped = buffer.as_ptr().addr().wrapping_neg() % self.alignment;
        let (dtype, dims) = (self.types[result].dtype(), dims.to_vec());
        let array = self.arrays[result].insert(Array { buffer, skipped, size, dtype, dims });
        Ok(array.as_ptr().cast_mut())
    }

    /// `outcome` is that of the call, which has finished. A failed allocation is its cause.
    pub fn finish(self, outcome: Result<()>) -> Result<Vec<Array>> {
        self.error.map_or(outcome, Err)?;
        let arrays: Option<Vec<_>> = self.arrays.into_iter().collect();
        let arrays = arrays.ok_or_else(|| Error::new(Code::Internal, "a result was not made"))?;
        for array in &arrays {
            // SAFETY: the array is new, and its call has finished.
            unsafe { array.raw(Private).repair_bools() }
        }
        Ok(arrays)
    }
}

/// Safety: `allocations` is an [`Allocations`] that nothing else is using, and `dims` has `rank`
/// elements.
pub unsafe extern "C" fn allocate(
    allocations: *mut c_void,
    result: usize,
    dims: *const i64,
    rank: usize,
    size: usize,
) -> *mut c_void {
    // SAFETY: the caller's promise.
    let (allocations, dims) =
        unsafe { (&mut *allocations.cast::<Allocations>(), list(dims, rank)) };
    let outcome = contain(|| allocations.add(result, dims, size));
    outcome.unwrap_or_else(|panic| Err(Error::new(Code::Internal, panic))).unwrap_or_else(|error| {
        allocations.error.get_or_insert(error);
        ptr::null_mut()
    })
}
