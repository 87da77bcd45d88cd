//! Numbers and values as the sizes of ops.

use crate::{Builder, DType, Value};

/// An `i64`, or a [`Value`] that is an integer scalar.
pub trait Size<'b> {
    /// A number becomes a constant.
    fn into_size(self, builder: &'b Builder) -> Value<'b>;
}

impl<'b> Size<'b> for i64 {
    fn into_size(self, builder: &'b Builder) -> Value<'b> {
        builder.scalar_int(DType::I64, self)
    }
}

impl<'b> Size<'b> for Value<'b> {
    fn into_size(self, _: &'b Builder) -> Value<'b> {
        self
    }
}

/// A shape: an array of `i64`, or a slice or a `Vec` of any [`Size`].
pub trait Sizes<'b> {
    /// One scalar for each dimension.
    fn into_sizes(self, builder: &'b Builder) -> Vec<Value<'b>>;
}

impl<'b, S: Size<'b> + Copy> Sizes<'b> for &[S] {
    fn into_sizes(self, builder: &'b Builder) -> Vec<Value<'b>> {
        self.iter().map(|size| size.into_size(builder)).collect()
    }
}

impl<'b, S: Size<'b> + Copy> Sizes<'b> for Vec<S> {
    fn into_sizes(self, builder: &'b Builder) -> Vec<Value<'b>> {
        self.as_slice().into_sizes(builder)
    }
}

// For numbers only, so that `[]` has a type.
impl<'b, const N: usize> Sizes<'b> for [i64; N] {
    fn into_sizes(self, builder: &'b Builder) -> Vec<Value<'b>> {
        self.as_slice().into_sizes(builder)
    }
}

impl<'b> Value<'b> {
    /// The size of each dimension, known or not, as an i64 scalar.
    pub fn sizes(self) -> Vec<Value<'b>> {
        let dims = self.ty().map_or(Vec::new(), |ty| ty.dims().to_vec());
        let size = |(axis, dim)| match dim {
            crate::UNKNOWN_DIM => self.get_dimension_size(axis).convert(DType::I64),
            known => known.into_size(self.builder),
        };
        (0..).zip(dims).map(size).collect()
    }
}
