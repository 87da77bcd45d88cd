use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::CString;
use std::ptr;
use std::rc::Rc;

use crate::error::check;
use crate::ffi::{Handle, c_string};
use crate::{Attribute, DType, Element, Error, Graph, Result, Value, sys};

/// A graph that [`Graph::build`] is building. Ops on one value are methods of [`Value`].
///
/// Adding an op changes it through a shared reference, so it and its values stay on one thread:
///
/// ```compile_fail,E0277
/// jitc::Graph::build("", |b| {
///     let x = b.scalar(jitc::DType::F32, 1.0);
///     std::thread::scope(|s| drop(s.spawn(|| drop(x.exp()))));
///     vec![x]
/// });
/// ```
#[derive(Debug)]
pub struct Builder {
    handle: Handle<sys::jitc_graph>,
    // Where ops go: the handle, or the region that a closure is building.
    current: Cell<*mut sys::jitc_graph>,
    // Their values may last as long as the builder.
    regions: RefCell<Vec<Rc<Graph>>>,
    // The first error, if this crate found it and not the library. It also makes the builder !Sync.
    error: OnceCell<Error>,
}

pub(crate) fn raw_values(values: &[Value<'_>]) -> Vec<*mut sys::jitc_value> {
    values.iter().map(|value| value.raw).collect()
}

pub(crate) fn raw_graphs(graphs: &[&Graph]) -> Vec<*const sys::jitc_graph> {
    graphs.iter().map(|graph| graph.raw()).collect()
}

impl Builder {
    pub(crate) fn new(name: &str) -> Result<Self> {
        let name = c_string(name)?;
        // SAFETY: the functions are a pair. Every call allows the null that a lack of memory gives.
        let handle =
            unsafe { Handle::new(sys::jitc_graph_create(name.as_ptr()), sys::jitc_graph_release) };
        let current = Cell::new(handle.get().cast_mut());
        Ok(Self { handle, current, regions: RefCell::default(), error: OnceCell::new() })
    }

    pub(crate) fn finish(&self, results: &[Value<'_>]) -> Result<()> {
        self.check()?;
        let results = raw_values(results);
        // SAFETY: the values are live.
        unsafe { check(sys::jitc_graph_finish(self.raw(), results.as_ptr(), results.len())) }
    }

    pub(crate) fn into_graph(self) -> Graph {
        Graph(self.handle)
    }

    pub(crate) fn raw(&self) -> *mut sys::jitc_graph {
        self.current.get()
    }

    /// Builds a nested graph whose parameters are `like` those values, and gives its results too.
    pub(crate) fn region<'b>(
        &'b self,
        like: &[Value<'b>],
        body: impl FnOnce(Vec<Value<'b>>) -> Vec<Value<'b>>,
    ) -> (Rc<Graph>, Vec<Value<'b>>) {
        // SAFETY: the functions are a pair, and the outer graph is live.
        let region = Rc::new(Graph(unsafe {
            Handle::new(
                sys::jitc_graph_create_nested(self.raw(), ptr::null()),
                sys::jitc_graph_release,
            )
        }));
        self.regions.borrow_mut().push(region.clone());
        let outer = self.current.replace(region.raw().cast_mut());
        let parameter = |x: &Value<'b>| {
            x.ty()
                .map_or(self.value(ptr::null_mut()), |ty| self.parameter("", ty.dtype(), ty.dims()))
        };
        let results = body(like.iter().map(parameter).collect());
        if let Err(error) = self.finish(&results) {
            self.error.get_or_init(|| error);
        }
        self.current.set(outer);
        (region, results)
    }

    pub(crate) fn value(&self, raw: *mut sys::jitc_value) -> Value<'_> {
        Value { builder: self, raw }
    }

    pub(crate) fn values(&self, raw: Vec<*mut sys::jitc_value>) -> Vec<Value<'_>> {
        raw.into_iter().map(|raw| self.value(raw)).collect()
    }

    pub(crate) fn fail(&self, error: Error) {
        if self.check().is_ok() {
            self.error.get_or_init(|| error);
        }
    }

    pub(crate) fn c_string(&self, text: &str) -> CString {
        c_string(text).map_err(|error| self.fail(error)).unwrap_or_default()
    }

    /// Never more than the shortest, so that the library stays within each of the `lists`.
    pub(crate) fn common_length(&self, lists: &str, lengths: &[usize]) -> usize {
        if lengths.iter().all(|&length| length == lengths[0]) {
            return lengths[0];
        }
        self.fail(Error::invalid(format!("{lists} must be of one length, not {lengths:?}")));
        0
    }

    /// The first error so far.
    pub fn check(&self) -> Result<()> {
        match self.error.get() {
            Some(error) => Err(error.clone()),
            // SAFETY: the handle is live.
            None => unsafe { check(sys::jitc_graph_check(self.raw())) },
        }
    }

    /// Adds the next parameter. Its `dims` may include [`UNKNOWN_DIM`](crate::UNKNOWN_DIM).
    pub fn parameter(&self, name: &str, dtype: DType, dims: &[i64]) -> Value<'_> {
        let (name, dtype) = (self.c_string(name), dtype as i32);
        // SAFETY: the arguments are live.
        self.value(unsafe {
            sys::jitc_graph_add_parameter(
                self.raw(),
                name.as_ptr(),
                dtype,
                dims.as_ptr(),
                dims.len(),
            )
        })
    }

    /// Copies `data`: all the elements, or one that fills the array.
    #[must_use]
    pub fn constant<T: Element>(&self, dims: &[i64], data: &[T]) -> Value<'_> {
        let (dtype, size, data) = (T::DTYPE as i32, size_of_val(data), data.as_ptr().cast());
        // SAFETY: the arguments are live.
        self.value(unsafe {
            sys::jitc_op_constant(self.raw(), dtype, dims.as_ptr(), dims.len(), data, size)
        })
    }

    /// Gives the ops that follow a position in your own source, which errors and exported IR quote.
    pub fn set_location(&self, file: &str, line: i32, column: i32) {
        let file = self.c_string(file);
        // SAFETY: the arguments are live.
        unsafe { sys::jitc_graph_set_location(self.raw(), file.as_ptr(), line, column) }
    }

    /// Starts a set of named arguments, for ops such as gather and convolution.
    pub fn attributes(&self) -> Attributes<'_> {
        // SAFETY: the handle is live.
        Attributes { builder: self, raw: unsafe { sys::jitc_graph_add_attributes(self.raw()) } }
    }

    /// Calls the function that [`Context::register_custom_call`](crate::Context::register_custom_call)
    /// gave this `name`. `config` is any bytes, for it to read.
    pub fn custom_call(
        &self,
        name: &str,
        operands: &[Value<'_>],
        config: &[u8],
        result_types: &[(DType, &[i64])],
    ) -> Vec<Value<'_>> {
        let (dtypes, ranks): (Vec<_>, Vec<_>) =
            result_types.iter().map(|&(dtype, dims)| (dtype as i32, dims.len())).unzip();
        let dims: Vec<i64> = result_types.iter().flat_map(|&(_, dims)| dims).copied().collect();
        let mut results = vec![ptr::null_mut(); result_types.len()];
        // SAFETY: the arguments are live, and each list has its stated length.
        unsafe {
            sys::jitc_op_custom_call(
                self.raw(),
                self.c_string(name).as_ptr(),
                raw_values(operands).as_ptr(),
                operands.len(),
                config.as_ptr().cast(),
                config.len(),
                dtypes.as_ptr(),
                ranks.as_ptr(),
                dims.as_ptr(),
                results.as_mut_ptr(),
                results.len(),
            );
        }
        self.values(results)
    }

    /// Adds any op by its StableHLO name, without the dialect. Operands are not broadcast.
    pub fn op(
        &self,
        name: &str,
        operands: &[Value<'_>],
        attributes: Option<Attributes<'_>>,
        regions: &[&Graph],
        result_count: usize,
    ) -> Vec<Value<'_>> {
        let mut results = vec![ptr::null_mut(); result_count];
        // SAFETY: the arguments are live, and each list has its stated length.
        unsafe {
            sys::jitc_graph_add_op(
                self.raw(),
                self.c_string(name).as_ptr(),
                raw_values(operands).as_ptr(),
                operands.len(),
                attributes.map_or(ptr::null(), |attributes| attributes.raw),
                raw_graphs(regions).as_ptr(),
                regions.len(),
                results.as_mut_ptr(),
                result_count,
            );
        }
        self.values(results)
    }
}

/// Named compile-time arguments, from [`Builder::attributes`]. Copies refer to the same set.
#[derive(Clone, Copy, Debug)]
pub struct Attributes<'b> {
    builder: &'b Builder,
    pub(crate) raw: *mut sys::jitc_attributes,
}

impl Attributes<'_> {
    /// Sets an integer. A flag is 0 or 1, and an enum is `DType::F32 as i64`.
    pub fn int(self, key: Attribute, value: i64) -> Self {
        // SAFETY: the builder keeps the attributes alive.
        unsafe { sys::jitc_attributes_set_int(self.raw, key as i32, value) };
        self
    }

    /// Sets a list of integers.
    pub fn ints(self, key: Attribute, values: &[i64]) -> Self {
        // SAFETY: the builder keeps the attributes alive.
        unsafe {
            sys::jitc_attributes_set_ints(self.raw, key as i32, values.as_ptr(), values.len())
        };
        self
    }

    /// Sets text.
    pub fn text(self, key: Attribute, text: &str) -> Self {
        let text = self.builder.c_string(text);
        // SAFETY: the builder keeps the attributes alive.
        unsafe { sys::jitc_attributes_set_text(self.raw, key as i32, text.as_ptr()) };
        self
    }
}
