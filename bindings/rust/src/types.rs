use std::fmt;

use crate::{DType, ffi, sys};

/// A dimension whose size is given only when the graph is compiled or called, or by data.
pub const UNKNOWN_DIM: i64 = sys::JITC_UNKNOWN_DIM as i64;

impl DType {
    /// The size of one element, in bytes.
    pub fn size(self) -> usize {
        // SAFETY: any value is allowed.
        unsafe { sys::jitc_dtype_size(self as i32) }
    }
}

/// As StableHLO spells it: `i1`, `ui8`, `complex<f32>`.
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: any value is allowed, and gives a static string or null.
        f.write_str(&unsafe { ffi::text(sys::jitc_dtype_name(*self as i32)) })
    }
}

/// The element type and shape of a dense, row-major array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    dtype: DType,
    dims: Vec<i64>,
    byte_size: usize,
}

impl Type {
    /// Safety: `raw` is live.
    pub(crate) unsafe fn from_raw(raw: *const sys::jitc_type) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            Self {
                dtype: DType::from_raw(sys::jitc_type_dtype(raw)),
                dims: ffi::list(sys::jitc_type_dims(raw), sys::jitc_type_rank(raw)).to_vec(),
                byte_size: sys::jitc_type_byte_size(raw),
            }
        }
    }

    /// Safety: `owner` is live, and the functions count and index one list of its types.
    pub(crate) unsafe fn list<T>(
        owner: *const T,
        count: unsafe extern "C" fn(*const T) -> usize,
        at: unsafe extern "C" fn(*const T, usize) -> *const sys::jitc_type,
    ) -> Vec<Self> {
        // SAFETY: the caller's promise.
        unsafe { (0..count(owner)).map(|i| Self::from_raw(at(owner, i))).collect() }
    }

    /// The type of each element.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The outermost first. In a graph, some may be [`UNKNOWN_DIM`].
    pub fn dims(&self) -> &[i64] {
        &self.dims
    }

    /// The size of an array of this type, or 0 if a dimension is unknown.
    pub fn byte_size(&self) -> usize {
        self.byte_size
    }

    /// The number of elements, or 0 if a dimension is unknown.
    pub fn element_count(&self) -> usize {
        self.byte_size.checked_div(self.dtype.size()).unwrap_or(0)
    }
}

/// The bits of an IEEE half-precision float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct F16(pub u16);

/// The bits of a bfloat16, which are the high half of an `f32`'s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bf16(pub u16);

/// A complex number, laid out as in C.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

/// A Rust type that arrays are made of. Implement it to use another crate's `f16` or `Complex`.
///
/// # Safety
///
/// The type has the size of `DTYPE`, no padding, and no invalid bit pattern. The one exception is
/// `bool`, whose bytes this crate repairs after the library has written them.
pub unsafe trait Element: Copy + Default + Send + Sync + 'static {
    /// What the library calls this type.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($rust:ty: $dtype:ident),*) => {$(
        // SAFETY: the header defines each dtype as this layout.
        unsafe impl Element for $rust {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

elements! {
    bool: Bool, i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64,
    F16: F16, Bf16: Bf16, f32: F32, f64: F64, Complex<f32>: C64, Complex<f64>: C128
}
