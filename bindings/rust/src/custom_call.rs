use std::cell::{RefCell, RefMut};
use std::ffi::c_void;
use std::slice;

use crate::error::check;
use crate::ffi::{self, answer, c_string, release};
use crate::{Context, DType, Element, Error, Result, Type, sys};

/// The arguments of one custom call.
#[derive(Debug)]
pub struct Call {
    raw: *const sys::jitc_call,
    is_on_host: bool,
    inputs: Vec<Type>,
    outputs: Vec<Type>,
    loans: Vec<RefCell<()>>,
}

impl Context {
    /// Registers `function` as the custom call `name`, for devices of `kind`: "cpu" or "cuda".
    /// It counts as pure. If it fails or panics, the launch returns that as an error.
    pub fn register_custom_call<F>(&self, name: &str, kind: &str, function: F) -> Result<()>
    where
        F: Fn(&Call) -> Result<()> + Send + Sync + 'static,
    {
        unsafe extern "C" fn run<F: Fn(&Call) -> Result<()>>(
            registered: *mut c_void,
            raw: *const sys::jitc_call,
        ) -> *mut sys::jitc_error {
            // SAFETY: `registered` is the box below, and `raw` lasts until this returns.
            unsafe {
                let (function, is_on_host) = &*registered.cast::<(F, bool)>();
                answer(|| function(&Call::new(raw, *is_on_host)))
            }
        }
        let (name, c_kind) = (c_string(name)?, c_string(kind)?);
        let registered = Box::into_raw(Box::new((function, kind == "cpu")));
        // SAFETY: the library takes the box, and releases it once even if the call fails.
        unsafe {
            check(sys::jitc_context_register_custom_call(
                self.0.get(),
                name.as_ptr(),
                c_kind.as_ptr(),
                Some(run::<F>),
                registered.cast(),
                Some(release::<(F, bool)>),
            ))
        }
    }
}

impl Call {
    /// Safety: `raw` outlives the result, and nothing else is made from it.
    unsafe fn new(raw: *const sys::jitc_call, is_on_host: bool) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let inputs = Type::list(raw, sys::jitc_call_input_count, sys::jitc_call_input_type);
            let outputs = Type::list(raw, sys::jitc_call_output_count, sys::jitc_call_output_type);
            for (i, output) in outputs.iter().enumerate() {
                if is_on_host && output.byte_size() > 0 {
                    sys::jitc_call_output(raw, i).write_bytes(0, output.byte_size());
                }
            }
            let loans = vec![RefCell::new(()); outputs.len()];
            Self { raw, is_on_host, inputs, outputs, loans }
        }
    }

    /// The type of each input.
    pub fn input_types(&self) -> &[Type] {
        &self.inputs
    }

    /// The type of each output.
    pub fn output_types(&self) -> &[Type] {
        &self.outputs
    }

    /// An input on the CPU. Read one of `bool`s as `u8`s, of which any but 0 is true.
    pub fn input<T: Element>(&self, index: usize) -> Result<&[T]> {
        let stored = |dtype| if dtype == DType::Bool { DType::U8 } else { dtype };
        let found = self.inputs.get(index).filter(|ty| stored(ty.dtype()) == T::DTYPE);
        let data = self.input_ptr(index).cast::<T>();
        let len = self.length("input", index, found, data)?;
        // SAFETY: the array has this type, any bits are valid for it, and nothing writes to it.
        Ok(unsafe { ffi::list(data, len) })
    }

    /// An output on the CPU, which starts as zeros. It is lent once at a time.
    pub fn output<T: Element>(&self, index: usize) -> Result<RefMut<'_, [T]>> {
        let found = self.outputs.get(index).filter(|ty| ty.dtype() == T::DTYPE);
        let data = self.output_ptr(index).cast::<T>();
        let len = self.length("output", index, found, data)?;
        let loan = self.loans[index].try_borrow_mut();
        let loan =
            loan.map_err(|_| Error::invalid(format!("output {index} is already borrowed")))?;
        // SAFETY: the array has this type and overlaps no other, and `loan` makes this its one user.
        Ok(RefMut::map(loan, |()| unsafe {
            if len == 0 { &mut [][..] } else { slice::from_raw_parts_mut(data, len) }
        }))
    }

    fn length<T: Element>(
        &self,
        what: &str,
        index: usize,
        found: Option<&Type>,
        data: *const T,
    ) -> Result<usize> {
        found.filter(|_| self.is_on_host && data.is_aligned()).map(Type::element_count).ok_or_else(
            || Error::invalid(format!("there is no {what} {index} of {} in host memory", T::DTYPE)),
        )
    }

    /// An input's address in the device's memory. Null if there is no such input.
    pub fn input_ptr(&self, index: usize) -> *const c_void {
        // SAFETY: the call is live.
        unsafe { sys::jitc_call_input(self.raw, index) }
    }

    /// An output's address in the device's memory. Null if there is no such output.
    pub fn output_ptr(&self, index: usize) -> *mut c_void {
        // SAFETY: the call is live.
        unsafe { sys::jitc_call_output(self.raw, index) }
    }

    /// The op's `config`, or in StableHLO its `backend_config`.
    pub fn config(&self) -> &[u8] {
        // SAFETY: the bytes last as long as the call.
        unsafe {
            ffi::list(sys::jitc_call_config(self.raw).cast(), sys::jitc_call_config_size(self.raw))
        }
    }

    /// The `CUstream` to queue work on. Null on the CPU, and for CUDA's default stream.
    pub fn stream(&self) -> *mut c_void {
        // SAFETY: the call is live.
        unsafe { sys::jitc_call_stream(self.raw) }
    }
}
