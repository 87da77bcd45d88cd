//! Loops, branches and rules for derivatives, written as closures.

use std::ptr;

use crate::{Builder, Comparison, Graph, Size, Value};

/// What a closure takes or gives: a [`Value`], or an array or a `Vec` of them.
pub trait Values<'b>: Sized {
    /// The values, in order.
    fn into_vec(self) -> Vec<Value<'b>>;
    /// The inverse, for as many values as that gives.
    fn from_vec(values: Vec<Value<'b>>) -> Self;
}

impl<'b> Values<'b> for Value<'b> {
    fn into_vec(self) -> Vec<Value<'b>> {
        vec![self]
    }
    fn from_vec(values: Vec<Value<'b>>) -> Self {
        values[0]
    }
}

impl<'b, const N: usize> Values<'b> for [Value<'b>; N] {
    fn into_vec(self) -> Vec<Value<'b>> {
        self.into()
    }
    fn from_vec(values: Vec<Value<'b>>) -> Self {
        std::array::from_fn(|i| values[i])
    }
}

impl<'b> Values<'b> for Vec<Value<'b>> {
    fn into_vec(self) -> Vec<Value<'b>> {
        self
    }
    fn from_vec(values: Vec<Value<'b>>) -> Self {
        values
    }
}

/// Each closure is called once, to build a region. It may use any value that is in scope, except
/// where a method says otherwise. The values that it makes serve only within it.
impl Builder {
    /// Replaces `state` by `body(state)` for as long as `condition(state)`.
    pub fn while_loop<'b, S: Values<'b>>(
        &'b self,
        state: S,
        condition: impl FnOnce(S) -> Value<'b>,
        body: impl FnOnce(S) -> S,
    ) -> S {
        self.add_loop(state, condition, body, |test, step, state| self.while_(test, step, state))
    }

    /// The same for at most `limit` steps, which lets reverse mode keep them all. A launch in which
    /// the loop would take more fails.
    pub fn bounded_loop<'b, S: Values<'b>>(
        &'b self,
        limit: i64,
        state: S,
        condition: impl FnOnce(S) -> Value<'b>,
        body: impl FnOnce(S) -> S,
    ) -> S {
        self.add_loop(state, condition, body, |test, step, state| {
            self.bounded_while(test, step, limit, state)
        })
    }

    /// Replaces `state` by `body(i, state)` for each `i` from 0 up to, and without, `count`.
    pub fn for_loop<'b, S: Values<'b>>(
        &'b self,
        count: impl Size<'b>,
        state: S,
        body: impl FnOnce(Value<'b>, S) -> S,
    ) -> S {
        let count = count.into_size(self);
        let mut last = self.while_loop(
            [vec![count.scalar_like(0.0)], state.into_vec()].concat(),
            |all| all[0].compare(Comparison::Lt, count),
            |mut all| {
                let next = body(all[0], S::from_vec(all.split_off(1)));
                [vec![all[0] + 1], next.into_vec()].concat()
            },
        );
        S::from_vec(last.split_off(1))
    }

    /// Runs one of the two branches.
    pub fn if_else<'b, R: Values<'b>>(
        &'b self,
        predicate: Value<'b>,
        on_true: impl FnOnce() -> R,
        on_false: impl FnOnce() -> R,
    ) -> R {
        let (first, results) = self.region(&[], |_| on_true().into_vec());
        let (second, _) = self.region(&[], |_| on_false().into_vec());
        self.gathered(self.if_(predicate, &first, &second, &[]), results.len())
    }

    /// Runs `branch(index)`, where `index` is an i32, or the last of the `count` branches if that is
    /// out of range. The closure is called for each.
    ///
    /// # Panics
    ///
    /// If `count` is 0.
    pub fn switch<'b, R: Values<'b>>(
        &'b self,
        index: Value<'b>,
        count: usize,
        mut branch: impl FnMut(usize) -> R,
    ) -> R {
        assert!(count > 0, "a switch needs a branch");
        let regions: Vec<_> =
            (0..count).map(|i| self.region(&[], |_| branch(i).into_vec())).collect();
        let graphs: Vec<&Graph> = regions.iter().map(|(graph, _)| &**graph).collect();
        self.gathered(self.case(index, &graphs, &[]), regions[0].1.len())
    }

    /// What `body` gives. Reverse mode keeps only what that uses, and computes the rest again.
    pub fn recomputed<'b, R: Values<'b>>(&'b self, body: impl FnOnce() -> R) -> R {
        let (callee, results) = self.region(&[], |_| body().into_vec());
        self.gathered(self.recompute(&callee, &[]), results.len())
    }

    /// `function(arguments)`, for which reverse mode takes `rule(arguments, cotangents)` to be the
    /// arguments' cotangents. The closures can use no other value, and all that they take and give
    /// must be floats or complex numbers.
    pub fn custom_vjp<'b, A: Values<'b>, R: Values<'b>>(
        &'b self,
        arguments: A,
        function: impl FnOnce(A) -> R,
        rule: impl FnOnce(A, R) -> A,
    ) -> R {
        let arguments = arguments.into_vec();
        let (callee, results) = self.region(&arguments, |x| function(A::from_vec(x)).into_vec());
        let (rule, _) = self.region(&[&arguments[..], &results].concat(), |mut x| {
            let cotangents = x.split_off(arguments.len());
            rule(A::from_vec(x), R::from_vec(cotangents)).into_vec()
        });
        self.gathered(self.call_with_vjp(&callee, &rule, &arguments), results.len())
    }

    /// The same, where `rule(arguments, tangents)` gives the results and their tangents.
    pub fn custom_jvp<'b, A: Values<'b>, R: Values<'b>>(
        &'b self,
        arguments: A,
        function: impl FnOnce(A) -> R,
        rule: impl FnOnce(A, A) -> (R, R),
    ) -> R {
        let arguments = arguments.into_vec();
        let (callee, results) = self.region(&arguments, |x| function(A::from_vec(x)).into_vec());
        let (rule, _) = self.region(&arguments.repeat(2), |mut x| {
            let tangents = x.split_off(arguments.len());
            let (results, tangents) = rule(A::from_vec(x), A::from_vec(tangents));
            [results.into_vec(), tangents.into_vec()].concat()
        });
        self.gathered(self.call_with_jvp(&callee, &rule, &arguments), results.len())
    }

    fn add_loop<'b, S: Values<'b>>(
        &'b self,
        state: S,
        condition: impl FnOnce(S) -> Value<'b>,
        body: impl FnOnce(S) -> S,
        add: impl FnOnce(&Graph, &Graph, &[Value<'b>]) -> Vec<Value<'b>>,
    ) -> S {
        let state = state.into_vec();
        let (test, _) = self.region(&state, |x| vec![condition(S::from_vec(x))]);
        let (step, _) = self.region(&state, |x| body(S::from_vec(x)).into_vec());
        S::from_vec(add(&test, &step, &state))
    }

    /// A region that has failed has no results, but its user still expects `count`.
    fn gathered<'b, R: Values<'b>>(&'b self, mut results: Vec<Value<'b>>, count: usize) -> R {
        results.resize(count, self.value(ptr::null_mut()));
        R::from_vec(results)
    }
}
