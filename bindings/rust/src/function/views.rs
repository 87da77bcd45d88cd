//! The calls that take views, and allow results whose sizes depend on data.

use std::collections::HashMap;
use std::ptr;

use crate::error::check;
use crate::launch::{self, Arrays, raw_state};
use crate::results::{Allocations, allocate};
use crate::{Array, Error, Function, LaunchState, Result, View, ViewMut, sys};

impl Function {
    /// Returns the results in new memory on the device, each with its actual shape. It waits.
    pub fn evaluate(&self, inputs: &[View<'_>]) -> Result<Vec<Array>> {
        self.evaluate_on(None, inputs)
    }

    /// Like [`evaluate`](Self::evaluate), with the stream, workspace and cancel flag of `state`.
    pub fn evaluate_with(
        &self,
        state: &mut LaunchState,
        inputs: &[View<'_>],
    ) -> Result<Vec<Array>> {
        self.evaluate_on(Some(state), inputs)
    }

    /// Like [`evaluate`](Self::evaluate), from a map or a list of pairs. A result without a name
    /// goes by its index: "0", "1" and so on.
    pub fn evaluate_named<'a>(
        &self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, View<'a>)>,
    ) -> Result<HashMap<String, Array>> {
        let mut given = HashMap::new();
        for (name, view) in inputs {
            let name = name.as_ref();
            let Some(known) = self.parameter_names.iter().find(|known| *known == name) else {
                return Err(Error::invalid(format!("the graph has no parameter '{name}'")));
            };
            if given.insert(known, view).is_some() {
                return Err(Error::invalid(format!("there are two inputs for '{name}'")));
            }
        }
        let input = |(i, name): (usize, &String)| match given.get(name) {
            _ if name.is_empty() => Err(Error::invalid(format!("parameter {i} has no name"))),
            None => Err(Error::invalid(format!("there is no input for '{name}'"))),
            Some(&view) => Ok(view),
        };
        let inputs: Result<Vec<_>> = self.parameter_names.iter().enumerate().map(input).collect();
        let key = |(i, name): (usize, &String)| {
            if name.is_empty() { i.to_string() } else { name.clone() }
        };
        Ok(self.result_names.iter().enumerate().map(key).zip(self.evaluate(&inputs?)?).collect())
    }

    /// Like [`call`](Self::call), on arrays with strides. Returns each result's actual shape.
    ///
    /// Where data decide a dimension, the output has no strides and has the shape that
    /// [`result_bounds`](Self::result_bounds) gives. The result is stored densely at its start.
    pub fn call_views(
        &self,
        inputs: &[View<'_>],
        outputs: &mut [ViewMut<'_>],
    ) -> Result<Vec<Vec<i64>>> {
        // SAFETY: the arrays stay borrowed until the wait is over.
        launch::wait(unsafe { self.launch_views(None, inputs, outputs) }, &self.device, None)
    }

    /// Like [`call_views`](Self::call_views), with the stream, workspace and cancel flag of `state`.
    pub fn call_views_with(
        &self,
        state: &mut LaunchState,
        inputs: &[View<'_>],
        outputs: &mut [ViewMut<'_>],
    ) -> Result<Vec<Vec<i64>>> {
        // SAFETY: the arrays stay borrowed until the wait is over.
        let launched = unsafe { self.launch_views(Some(state), inputs, outputs) };
        launch::wait(launched, &self.device, Some(state))
    }

    /// Queues [`call_views`](Self::call_views), and waits only for sizes that depend on data.
    ///
    /// # Safety
    ///
    /// As for [`Executable::launch`](crate::Executable::launch).
    pub unsafe fn launch_views(
        &self,
        state: Option<&mut LaunchState>,
        inputs: &[View<'_>],
        outputs: &mut [ViewMut<'_>],
    ) -> Result<Vec<Vec<i64>>> {
        let outputs: Vec<_> = outputs.iter().map(|output| output.0).collect();
        let raw_inputs = self.raw_inputs(inputs, &outputs)?;
        let raw_outputs = self.raw_views("output", &outputs, &[])?;
        self.with_result_dims(|dims| {
            // SAFETY: the memory is borrowed and is where the device expects. The library checks
            // each view's type, and that it stays in its memory.
            unsafe {
                let error = sys::jitc_function_run(
                    self.handle.get(),
                    raw_state(state),
                    raw_inputs.as_ptr(),
                    raw_inputs.len(),
                    raw_outputs.as_ptr(),
                    raw_outputs.len(),
                    None,
                    ptr::null_mut(),
                    dims.as_mut_ptr(),
                    dims.len(),
                );
                for output in outputs.iter().filter(|view| view.has_extent()) {
                    output.memory.repair_bools();
                }
                check(error)
            }
        })
    }

    fn evaluate_on(
        &self,
        mut state: Option<&mut LaunchState>,
        inputs: &[View<'_>],
    ) -> Result<Vec<Array>> {
        let inputs = self.raw_inputs(inputs, &[])?;
        let mut allocations = Allocations::new(&self.device, &self.results, self.result_alignment);
        // SAFETY: as above. The inputs and the new arrays last until the wait is over.
        let launched = unsafe {
            check(sys::jitc_function_run(
                self.handle.get(),
                raw_state(state.as_deref_mut()),
                inputs.as_ptr(),
                inputs.len(),
                ptr::null(),
                0,
                Some(allocate),
                (&raw mut allocations).cast(),
                ptr::null_mut(),
                0,
            ))
        };
        allocations.finish(launch::wait(launched, &self.device, state.as_deref()))
    }

    fn raw_inputs(&self, inputs: &[View<'_>], outputs: &[View<'_>]) -> Result<Vec<sys::jitc_view>> {
        let inputs: Result<Vec<_>> = inputs.iter().map(|input| input.resolve(outputs)).collect();
        self.raw_views("input", &inputs?, &self.statics)
    }

    fn raw_views(
        &self,
        what: &str,
        views: &[View<'_>],
        on_host: &[usize],
    ) -> Result<Vec<sys::jitc_view>> {
        let memory = Arrays::new(views.iter().map(|view| view.memory).collect());
        memory.check_places(what, &self.device, on_host)?;
        views.iter().enumerate().map(|(i, view)| view.raw(what, i)).collect()
    }
}
