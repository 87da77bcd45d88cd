use std::ops::{self, RangeInclusive};

use crate::{Builder, DType, Error, Result, Type, sys};

/// An array that a graph computes.
///
/// The operators broadcast as NumPy's do. A number on either side takes the value's element type,
/// and is an error if that is an integer type which cannot hold it.
#[derive(Clone, Copy, Debug)]
pub struct Value<'b> {
    pub(crate) builder: &'b Builder,
    pub(crate) raw: *mut sys::jitc_value,
}

impl<'b> Value<'b> {
    /// The builder that it belongs to.
    pub fn builder(self) -> &'b Builder {
        self.builder
    }

    /// Its type, or the graph's first error.
    pub fn ty(self) -> Result<Type> {
        self.builder.check()?;
        // SAFETY: the builder keeps the value alive, and without an error it is not null.
        Ok(unsafe { Type::from_raw(sys::jitc_value_type(self.raw)) })
    }

    /// Names a dimension. Those with one name must be of one size when the graph is compiled.
    pub fn name_dimension(self, axis: i64, name: &str) -> Self {
        let name = self.builder.c_string(name);
        // SAFETY: the arguments are live.
        unsafe {
            sys::jitc_graph_name_dimension(self.builder.raw(), self.raw, axis, name.as_ptr())
        };
        self
    }

    fn dtype(self) -> DType {
        self.ty().map_or(DType::Unknown, |ty| ty.dtype())
    }

    /// Keeps the sign of signed integers, as Rust's `>>` does.
    fn shift_right(self, count: impl Operand) -> Self {
        match integer_range(self.dtype()) {
            Some(range) if *range.start() == 0 => self.shift_right_logical(count),
            _ => self.shift_right_arithmetic(count),
        }
    }

    /// A scalar of the same element type. `integer` is `real` exactly, if that is a whole number.
    fn number(self, real: f64, integer: Option<i128>) -> Self {
        let dtype = self.dtype();
        let Some(range) = integer_range(dtype) else {
            return self.scalar_like(real);
        };
        let integer = integer.filter(|integer| range.contains(integer));
        if integer.is_none() {
            self.builder.fail(Error::invalid(format!("{real} is not a value of {dtype}")));
        }
        self.builder.scalar_int(dtype, integer.unwrap_or(0) as i64)
    }
}

fn integer_range(dtype: DType) -> Option<RangeInclusive<i128>> {
    let count = || 1i128 << (8 * dtype.size());
    match dtype {
        DType::Bool => Some(0..=1),
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => Some(0..=count() - 1),
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => Some(-count() / 2..=count() / 2 - 1),
        DType::U4 => Some(0..=15),
        DType::I4 => Some(-8..=7),
        DType::U2 => Some(0..=3),
        DType::I2 => Some(-2..=1),
        _ => None,
    }
}

/// A [`Value`], or a number that stands for a scalar.
pub trait Operand {
    /// A number becomes a scalar with the element type of `like`. A value is left as it is.
    fn into_value<'b>(self, like: Value<'b>) -> Value<'b>
    where
        Self: 'b;
}

impl Operand for Value<'_> {
    fn into_value<'b>(self, _: Value<'b>) -> Value<'b>
    where
        Self: 'b,
    {
        self
    }
}

macro_rules! operators {
    ($($trait:ident $function:ident $method:ident),*) => {$(
        impl<T: Operand> ops::$trait<T> for Value<'_> {
            type Output = Self;
            fn $function(self, rhs: T) -> Self {
                Value::$method(self, rhs)
            }
        }
        operators!(@numbers $trait $function $method: f64, i32);
    )*};
    // One float and one integer type, so that a literal on the left needs no suffix.
    (@numbers $trait:ident $function:ident $method:ident: $($number:ty),*) => {$(
        impl<'b> ops::$trait<Value<'b>> for $number {
            type Output = Value<'b>;
            fn $function(self, rhs: Value<'b>) -> Value<'b> {
                Value::$method(self.into_value(rhs), rhs)
            }
        }
    )*};
}

operators! {
    Add add add, Sub sub subtract, Mul mul multiply, Div div divide, Rem rem remainder,
    BitAnd bitand and, BitOr bitor or, BitXor bitxor xor, Shl shl shift_left, Shr shr shift_right
}

macro_rules! numbers {
    ($($number:ty),* => |$x:ident| $integer:expr) => {$(
        impl Operand for $number {
            fn into_value<'b>(self, like: Value<'b>) -> Value<'b>
            where
                Self: 'b,
            {
                let $x = self;
                like.number(self as f64, $integer)
            }
        }
    )*};
}

numbers!(f32, f64 => |x| (x.fract() == 0.0).then_some(x as i128));
numbers!(i32, i64, u32, u64 => |x| Some(x.into()));

impl ops::Neg for Value<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.negate()
    }
}

impl ops::Not for Value<'_> {
    type Output = Self;
    fn not(self) -> Self {
        Value::not(self)
    }
}
