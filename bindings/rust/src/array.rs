//! What a launch accepts as its inputs and outputs.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::{ptr, slice};

use crate::{Buffer, DType, Device, Element, sys};

/// Where an array's memory is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Host,
    Device(*const sys::jitc_device),
    /// On whichever device it is launched, as [`DevicePointer::new`]'s caller promised.
    Promised,
    /// In the output with this index.
    Output(usize),
}

impl Place {
    /// That of the device's buffers.
    pub(crate) fn of(device: &Device) -> Self {
        if device.uses_host_memory() { Self::Host } else { Self::Device(device.raw()) }
    }
}

/// An input's shape: the one that its Rust type suggests, or the one that its caller stated.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    Scalar,
    Vector,
    Stated(&'a [i64]),
}

impl Shape<'_> {
    /// Lists the dimensions of `array`, whose shape this is.
    pub(crate) fn append_to(self, dims: &mut Vec<i64>, array: &RawArray) {
        match self {
            Self::Scalar => {}
            Self::Vector => dims.push((array.size / array.dtype.size()) as i64),
            Self::Stated(stated) => dims.extend_from_slice(stated),
        }
    }
}

/// An array without its Rust type. Other crates cannot name it, which seals the traits below.
#[derive(Clone, Copy, Debug)]
pub struct RawArray {
    pub data: *mut c_void,
    pub size: usize,
    pub dtype: DType,
    pub place: Place,
}

impl RawArray {
    pub(crate) fn new<T: Element>(data: *const T, len: usize, place: Place) -> Self {
        let size = len.saturating_mul(size_of::<T>());
        Self { data: data.cast_mut().cast(), size, dtype: T::DTYPE, place }
    }

    /// The library reads any byte but 0 as true, and may pass one on, or stop half-way through a
    /// launch. Rust allows only 0 and 1.
    ///
    /// Safety: the array may be written, and nothing else is using it.
    pub(crate) unsafe fn repair_bools(&self) {
        if self.dtype == DType::Bool && self.place == Place::Host && self.size > 0 {
            // SAFETY: the caller's promise.
            let bytes = unsafe { slice::from_raw_parts_mut(self.data.cast::<u8>(), self.size) };
            bytes.iter_mut().for_each(|byte| *byte = (*byte).min(1));
        }
    }
}

/// An array that a launch reads: a scalar, an array, a `Vec`, a reference to a slice, a [`Buffer`],
/// an [`Array`](crate::Array), a [`DevicePointer`] or [`InPlace`].
///
/// An executable checks its element type and length, and its dimensions if it is [`Shaped`]. For a
/// [`Function`](crate::Function), any other input has the shape of a scalar or a vector.
pub trait Input {
    #[doc(hidden)]
    fn raw(&self, _: Private) -> RawArray;

    #[doc(hidden)]
    fn shape(&self, _: Private) -> Shape<'_> {
        Shape::Vector
    }
}

/// An array that a launch overwrites: a scalar, an array, a `Vec`, a mutable reference to a slice,
/// a [`Buffer`] or a [`DevicePointer`]. It must already have the result's length.
pub trait Output {
    #[doc(hidden)]
    fn raw_mut(&mut self, _: Private) -> RawArray;
}

/// Keeps other crates from calling the traits' methods.
#[derive(Clone, Copy, Debug)]
pub struct Private;

impl<T: Element> Input for T {
    fn raw(&self, _: Private) -> RawArray {
        RawArray::new(self, 1, Place::Host)
    }

    fn shape(&self, _: Private) -> Shape<'_> {
        Shape::Scalar
    }
}

impl<T: Element> Output for T {
    fn raw_mut(&mut self, _: Private) -> RawArray {
        RawArray::new(ptr::from_mut(self), 1, Place::Host)
    }
}

macro_rules! host_arrays {
    ($([$($generics:tt)*] $input:ty, $output:ty;)*) => {$(
        impl<T: Element, $($generics)*> Input for $input {
            fn raw(&self, _: Private) -> RawArray {
                RawArray::new(self.as_ptr(), self.len(), Place::Host)
            }
        }

        impl<T: Element, $($generics)*> Output for $output {
            fn raw_mut(&mut self, _: Private) -> RawArray {
                let len = self.len();
                RawArray::new(self.as_mut_ptr(), len, Place::Host)
            }
        }
    )*};
}

host_arrays! {
    [] &[T], &mut [T];
    [] Vec<T>, Vec<T>;
    [const N: usize] [T; N], [T; N];
}

impl<T: Element> Input for Buffer<T> {
    fn raw(&self, _: Private) -> RawArray {
        RawArray::new(self.as_ptr(), self.len(), Place::of(self.device()))
    }
}

impl<T: Element> Output for Buffer<T> {
    fn raw_mut(&mut self, _: Private) -> RawArray {
        self.raw(Private)
    }
}

/// An input with its dimensions, the outermost first.
#[derive(Clone, Copy)]
pub struct Shaped<'a>(pub &'a dyn Input, pub &'a [i64]);

impl Input for Shaped<'_> {
    fn raw(&self, _: Private) -> RawArray {
        self.0.raw(Private)
    }

    fn shape(&self, _: Private) -> Shape<'_> {
        Shape::Stated(self.1)
    }
}

/// Stands for the output with this index, as the input that was donated to it with
/// [`Options::donate`](crate::Options::donate).
#[derive(Clone, Copy, Debug)]
pub struct InPlace(pub usize);

impl Input for InPlace {
    fn raw(&self, _: Private) -> RawArray {
        RawArray::new::<u8>(ptr::null(), 0, Place::Output(self.0))
    }
}

/// Device memory that another library owns.
#[derive(Debug)]
pub struct DevicePointer<'a, T> {
    data: *mut T,
    len: usize,
    memory: PhantomData<&'a mut [T]>,
}

impl<T: Element> DevicePointer<'_, T> {
    /// # Safety
    ///
    /// `data` is `len` elements in the memory of each device that it is launched on. Until those
    /// launches finish, it stays allocated and nothing else writes it, or reads it if it is an
    /// output. A `bool` output may be left with any byte.
    pub unsafe fn new(data: *mut T, len: usize) -> Self {
        Self { data, len, memory: PhantomData }
    }
}

impl<T: Element> Input for DevicePointer<'_, T> {
    fn raw(&self, _: Private) -> RawArray {
        RawArray::new(self.data, self.len, Place::Promised)
    }
}

impl<T: Element> Output for DevicePointer<'_, T> {
    fn raw_mut(&mut self, _: Private) -> RawArray {
        self.raw(Private)
    }
}
