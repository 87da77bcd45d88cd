use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use crate::array::{Private, RawArray};
use crate::error::check;
use crate::ffi::Handle;
use crate::{Device, Element, Error, Output, Result, sys};

/// An array in a device's memory, aligned to 64 bytes. Offsets count elements.
#[derive(Debug)]
pub struct Buffer<T> {
    pub(crate) handle: Handle<sys::jitc_buffer>,
    device: Device,
    element: PhantomData<T>,
}

impl<T: Element> Buffer<T> {
    /// Copies `data` to `device`.
    pub fn from_slice(device: &Device, data: &[T]) -> Result<Self> {
        let mut buffer = Self::uninitialized(device, data.len())?;
        buffer.write(0, data)?;
        Ok(buffer)
    }

    /// `len` zeros.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        const CHUNK_LEN: usize = 1 << 18;
        let mut buffer = Self::uninitialized(device, len)?;
        let zeros = vec![T::default(); len.min(CHUNK_LEN)];
        for start in (0..len).step_by(CHUNK_LEN) {
            buffer.write(start, &zeros[..zeros.len().min(len - start)])?;
        }
        Ok(buffer)
    }

    pub(crate) fn uninitialized(device: &Device, len: usize) -> Result<Self> {
        // SAFETY: the device is live.
        let handle = unsafe {
            Handle::create(sys::jitc_buffer_release, |out| {
                sys::jitc_buffer_create(device.raw(), Self::bytes(len), out)
            })
        }?;
        Ok(Self { handle, device: device.clone(), element: PhantomData })
    }

    /// Saturates, so that the library refuses what would overflow.
    fn bytes(count: usize) -> usize {
        count.saturating_mul(size_of::<T>())
    }

    /// The device that it was made on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        // SAFETY: the handle is live.
        unsafe { sys::jitc_buffer_size(self.handle.get()) / size_of::<T>() }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The address in the device's memory.
    pub fn as_ptr(&self) -> *const T {
        // SAFETY: the handle is live.
        unsafe { sys::jitc_buffer_data(self.handle.get()) }.cast()
    }

    /// Copies all the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = vec![T::default(); self.len()];
        self.read(0, &mut data)?;
        Ok(data)
    }

    /// Overwrites the elements that start at `offset`.
    pub fn write(&mut self, offset: usize, from: &[T]) -> Result<()> {
        // SAFETY: without a stream, the copy is complete on return.
        unsafe { self.write_on(ptr::null(), offset, from) }
    }

    /// Fills `to` with the elements that start at `offset`.
    pub fn read(&self, offset: usize, mut to: &mut [T]) -> Result<()> {
        let to = to.raw_mut(Private);
        // SAFETY: without a stream, the copy is complete on return.
        unsafe {
            let result = self.read_on(ptr::null(), offset, to);
            to.repair_bools();
            result
        }
    }

    /// Overwrites the elements that start at `offset` with a `range` of those in `from`.
    pub fn copy_from(&mut self, offset: usize, from: &Self, range: Range<usize>) -> Result<()> {
        // SAFETY: null is the default stream.
        unsafe { self.copy_on(ptr::null(), offset, from, range) }
    }

    /// Safety: `stream` is live or null, and `from` lasts until the copy is complete.
    pub(crate) unsafe fn write_on(
        &mut self,
        stream: *const sys::jitc_stream,
        offset: usize,
        from: &[T],
    ) -> Result<()> {
        let (to, offset, size) = (self.handle.get(), Self::bytes(offset), size_of_val(from));
        // SAFETY: the caller's promise; the library checks the range.
        unsafe { check(sys::jitc_buffer_write(to, offset, from.as_ptr().cast(), size, stream)) }
    }

    /// Safety: `stream` is live or null, and `to` is left alone until the copy is complete.
    pub(crate) unsafe fn read_on(
        &self,
        stream: *const sys::jitc_stream,
        offset: usize,
        to: RawArray,
    ) -> Result<()> {
        let (from, offset) = (self.handle.get(), Self::bytes(offset));
        // SAFETY: the caller's promise; the library checks the range.
        unsafe { check(sys::jitc_buffer_read(from, offset, to.data, to.size, stream)) }
    }

    /// Safety: `stream` is live or null.
    pub(crate) unsafe fn copy_on(
        &mut self,
        stream: *const sys::jitc_stream,
        offset: usize,
        from: &Self,
        range: Range<usize>,
    ) -> Result<()> {
        if range.start > range.end {
            return Err(Error::invalid(format!("the range {range:?} ends before it starts")));
        }
        let (to, from) = (self.handle.get(), from.handle.get());
        let [offset, start, size] = [offset, range.start, range.len()].map(Self::bytes);
        // SAFETY: the library checks both ranges, and releasing a buffer waits for its copies.
        unsafe { check(sys::jitc_buffer_copy(to, offset, from, start, size, stream)) }
    }
}
