use crate::{DType, Size, Sizes, Value};

/// A source of random numbers. One key always gives the same bits, on every device, so each sampler
/// consumes its key, and the compiler catches one that is used twice:
///
/// ```compile_fail,E0382
/// jitc::Graph::build("", |b| {
///     let key = jitc::Key::from_seed(b.parameter("seed", jitc::DType::I64, &[]));
///     vec![key.normal(jitc::DType::F32, [3]), key.normal(jitc::DType::F32, [3])]
/// });
/// ```
///
/// A loop's body is built once, so it needs [`fold_in`](Self::fold_in) to get new numbers each step.
#[derive(Debug)]
pub struct Key<'b>(
    /// A u64 scalar, which can be a parameter, a result or part of a loop's state.
    pub Value<'b>,
);

impl<'b> Key<'b> {
    /// The key for an integer scalar. Seeds that are close give unrelated keys.
    pub fn from_seed(seed: Value<'b>) -> Self {
        Self(seed.random_key())
    }

    /// New keys: `let [a, b] = key.split();`
    pub fn split<const N: usize>(self) -> [Self; N] {
        std::array::from_fn(|i| self.fold_in(i as i64))
    }

    /// A new key for each `number`. It is the key that [`split`](Self::split) has at that index.
    pub fn fold_in(&self, number: impl Size<'b>) -> Self {
        Self(self.0.random_fold_in(number.into_size(self.0.builder)))
    }

    /// Floats from 0 up to, and without, 1.
    pub fn uniform(self, dtype: DType, shape: impl Sizes<'b>) -> Value<'b> {
        self.0.random_uniform(dtype, &shape.into_sizes(self.0.builder))
    }

    /// Floats with a mean of 0 and a variance of 1.
    pub fn normal(self, dtype: DType, shape: impl Sizes<'b>) -> Value<'b> {
        self.0.random_normal(dtype, &shape.into_sizes(self.0.builder))
    }

    /// Integers in `range`, whose ends are broadcast. Numbers there give i64.
    pub fn integer(
        self,
        range: std::ops::Range<impl Size<'b>>,
        shape: impl Sizes<'b>,
    ) -> Value<'b> {
        let b = self.0.builder;
        self.0.random_integer(
            range.start.into_size(b),
            range.end.into_size(b),
            &shape.into_sizes(b),
        )
    }

    /// Bools that are true with the given probability, which is broadcast.
    pub fn bernoulli(self, probability: Value<'b>, shape: impl Sizes<'b>) -> Value<'b> {
        self.0.random_bernoulli(probability, &shape.into_sizes(self.0.builder))
    }

    /// An i32 index along `axis` for each row of `logits`, drawn with the odds of their softmax.
    pub fn categorical(self, logits: Value<'b>, axis: i64) -> Value<'b> {
        self.0.random_categorical(logits, axis)
    }

    /// The i32 numbers below `length`, in a random order.
    pub fn permutation(self, length: impl Size<'b>) -> Value<'b> {
        self.0.random_permutation(length.into_size(self.0.builder))
    }
}
