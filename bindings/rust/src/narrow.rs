//! The bits of the narrow types. One of fewer than 8 bits is the low bits of its byte.

use crate::{DType, Element};

macro_rules! narrow {
    ($($name:ident),*) => {$(
        #[doc = concat!("The bits of a [`DType::", stringify!($name), "`].")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub u8);

        // SAFETY: each element has a byte to itself, and any byte is valid.
        unsafe impl Element for $name {
            const DTYPE: DType = DType::$name;
        }
    )*};
}

narrow! {
    F8E3M4, F8E4M3, F8E4M3B11Fnuz, F8E4M3Fn, F8E4M3Fnuz, F8E5M2, F8E5M2Fnuz, F8E8M0Fnu,
    F4E2M1Fn, I4, U4, I2, U2
}
