use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use crate::array::{Private, RawArray};
use crate::error::check;
use crate::ffi::Handle;
use crate::{
    Buffer, Device, Element, Executable, Function, Input, Output, Result, Stream, View, ViewMut,
    sys,
};

/// A stream, a workspace and a cancel flag, for one launch at a time.
#[derive(Debug)]
pub struct LaunchState {
    // Shared only with cancellers, whose one call may overlap any other.
    handle: Arc<Handle<sys::jitc_launch_state>>,
    pub(crate) device: Device,
    stream: Option<Stream>,
}

impl LaunchState {
    /// A state on the device's default stream.
    pub fn new(device: &Device) -> Result<Self> {
        // SAFETY: the device is live.
        let handle = unsafe {
            Handle::create(sys::jitc_launch_state_release, |out| {
                sys::jitc_launch_state_create(device.raw(), out)
            })
        }?;
        Ok(Self { handle: Arc::new(handle), device: device.clone(), stream: None })
    }

    pub(crate) fn raw(&mut self) -> *mut sys::jitc_launch_state {
        self.handle.get().cast_mut()
    }

    /// Queues later launches on `stream`, or on the default one.
    pub fn set_stream(&mut self, stream: Option<&Stream>) -> Result<()> {
        // SAFETY: the handles are live, and no launch is using the state.
        unsafe { check(sys::jitc_launch_state_set_stream(self.raw(), raw_stream(stream))) }?;
        self.stream = stream.cloned();
        Ok(())
    }

    /// Waits for the work on its stream, and returns any error that it met.
    pub fn synchronize(&self) -> Result<()> {
        self.stream.as_ref().map_or_else(|| self.device.synchronize(), Stream::synchronize)
    }

    /// Lets another thread stop this state's launches.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.handle.clone())
    }

    /// Lets `work` queue copies and launches on the stream, then waits for them, even if it panics.
    ///
    /// Host memory stays borrowed until then:
    ///
    /// ```compile_fail,E0597
    /// # fn f(state: &mut jitc::LaunchState, buffer: &mut jitc::Buffer<f32>) {
    /// state.scope(|queue| {
    ///     let freed_too_soon = vec![1.0];
    ///     queue.write(buffer, 0, &freed_too_soon)
    /// });
    /// # }
    /// ```
    pub fn scope<'env, R>(
        &'env mut self,
        work: impl FnOnce(&mut Queue<'env>) -> Result<R>,
    ) -> Result<R> {
        let mut scope = Scope(Queue { state: self, reads: Vec::new(), invariant: PhantomData });
        let result = work(&mut scope.0);
        let finished = scope.0.state.synchronize();
        result.and_then(|value| finished.map(|()| value))
    }
}

fn raw_stream(stream: Option<&Stream>) -> *const sys::jitc_stream {
    stream.map_or(ptr::null(), |stream| stream.0.get())
}

/// Stops the launches of a [`LaunchState`] from any thread.
#[derive(Clone, Debug)]
pub struct Canceller(Arc<Handle<sys::jitc_launch_state>>);

impl Canceller {
    /// While this is set, launches stop early with [`Code::Cancelled`](crate::Code::Cancelled).
    pub fn set_cancelled(&self, cancelled: bool) -> Result<()> {
        // SAFETY: the handle is live, and this call is allowed during a launch.
        unsafe { check(sys::jitc_launch_state_set_cancelled(self.0.get().cast_mut(), cancelled)) }
    }
}

/// Queues work that runs in order, and is complete when [`LaunchState::scope`] returns.
///
/// Buffers are borrowed only for each call, so one launch's output can be the next one's input.
/// Using a buffer elsewhere before the scope ends may see or leave stale numbers.
#[derive(Debug)]
pub struct Queue<'env> {
    state: &'env mut LaunchState,
    reads: Vec<RawArray>,
    invariant: PhantomData<&'env mut &'env ()>,
}

struct Scope<'env>(Queue<'env>);

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        // An error here ends the stream's work, and `scope` reports it unless it is unwinding.
        let _ = self.0.state.synchronize();
        for read in &self.0.reads {
            // SAFETY: the slice is still borrowed, and its copy is complete.
            unsafe { read.repair_bools() }
        }
    }
}

impl<'env> Queue<'env> {
    fn stream(&self) -> *const sys::jitc_stream {
        raw_stream(self.state.stream.as_ref())
    }

    /// Queues [`Buffer::write`].
    pub fn write<T: Element>(
        &mut self,
        to: &mut Buffer<T>,
        offset: usize,
        from: &'env [T],
    ) -> Result<()> {
        // SAFETY: `from` outlives the scope.
        unsafe { to.write_on(self.stream(), offset, from) }
    }

    /// Queues [`Buffer::read`].
    pub fn read<T: Element>(
        &mut self,
        from: &Buffer<T>,
        offset: usize,
        mut to: &'env mut [T],
    ) -> Result<()> {
        let to = to.raw_mut(Private);
        self.reads.push(to);
        // SAFETY: `to` is borrowed until the scope ends.
        unsafe { from.read_on(self.stream(), offset, to) }
    }

    /// Queues [`Buffer::copy_from`].
    pub fn copy<T: Element>(
        &mut self,
        to: &mut Buffer<T>,
        offset: usize,
        from: &Buffer<T>,
        range: Range<usize>,
    ) -> Result<()> {
        // SAFETY: the state keeps its stream alive.
        unsafe { to.copy_on(self.stream(), offset, from, range) }
    }

    /// Queues [`Executable::run`].
    pub fn run(
        &mut self,
        executable: &Executable,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<()> {
        // SAFETY: a device that runs later takes only its own memory, to which Rust holds no
        // reference, and releasing a buffer or an executable waits for its work.
        unsafe { executable.launch(Some(self.state), inputs, outputs) }
    }

    /// Queues [`Function::call`].
    pub fn call(
        &mut self,
        function: &Function,
        inputs: &[&dyn Input],
        outputs: &mut [&mut dyn Output],
    ) -> Result<()> {
        // SAFETY: as above. Static inputs are read before the call returns.
        unsafe { function.launch(Some(self.state), inputs, outputs) }
    }

    /// Queues [`Function::call_views`]. It waits for any sizes that depend on data.
    pub fn call_views(
        &mut self,
        function: &Function,
        inputs: &[View<'_>],
        outputs: &mut [ViewMut<'_>],
    ) -> Result<Vec<Vec<i64>>> {
        // SAFETY: as above.
        unsafe { function.launch_views(Some(self.state), inputs, outputs) }
    }
}
