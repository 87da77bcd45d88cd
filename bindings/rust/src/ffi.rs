//! Owned handles, conversions of text, and what callbacks need.

use std::ffi::{CStr, CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{ptr, slice};

use crate::error::check;
use crate::{Code, Error, Result, sys};

/// Owns a handle of the library, and releases it.
#[derive(Debug)]
pub struct Handle<T> {
    raw: *mut T,
    release: unsafe extern "C" fn(*mut T),
}

// SAFETY: any thread may use or release a handle.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: calls that take a const handle may run at once, and `&Handle` gives only const pointers.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// Safety: `raw` is null, or is the caller's to pass to `release`.
    pub unsafe fn new(raw: *mut T, release: unsafe extern "C" fn(*mut T)) -> Self {
        Self { raw, release }
    }

    /// Safety: `create` follows the C API's rules for errors and `out_` handles.
    pub unsafe fn create(
        release: unsafe extern "C" fn(*mut T),
        create: impl FnOnce(*mut *mut T) -> *mut sys::jitc_error,
    ) -> Result<Self> {
        let mut handle = Self { raw: ptr::null_mut(), release };
        // SAFETY: the caller's promise.
        unsafe { check(create(&mut handle.raw)) }?;
        Ok(handle)
    }

    pub fn get(&self) -> *const T {
        self.raw
    }

    pub fn get_mut(&mut self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is owned, and this is its last use.
        unsafe { (self.release)(self.raw) }
    }
}

pub fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(text.as_ref()).map_err(|_| {
        Error::invalid(format!("{:?} holds a NUL", String::from_utf8_lossy(text.as_ref())))
    })
}

pub fn c_path(path: impl AsRef<Path>) -> Result<CString> {
    c_string(path.as_ref().as_os_str().as_bytes())
}

/// Safety: `raw` is null, which gives "", or ends with a NUL.
pub unsafe fn text(raw: *const c_char) -> String {
    if raw.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned()
}

/// Safety: `raw` points to `len` elements that last for `'a`, or `len` is 0.
pub unsafe fn list<'a, T>(raw: *const T, len: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if len == 0 { &[] } else { unsafe { slice::from_raw_parts(raw, len) } }
}

/// Safety: as for [`Handle::create`].
pub unsafe fn bytes(
    create: impl FnOnce(*mut *mut sys::jitc_bytes) -> *mut sys::jitc_error,
) -> Result<Vec<u8>> {
    // SAFETY: the data is copied while its handle lives.
    unsafe {
        let handle = Handle::create(sys::jitc_bytes_release, create)?;
        let data = sys::jitc_bytes_data(handle.get()).cast();
        Ok(list(data, sys::jitc_bytes_size(handle.get())).to_vec())
    }
}

/// Keeps a panic from reaching the library, and gives its message.
pub fn contain<R>(callback: impl FnOnce() -> R) -> std::result::Result<R, String> {
    catch_unwind(AssertUnwindSafe(callback)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        message.or(panic.downcast_ref().copied()).unwrap_or_default().to_owned()
    })
}

/// Runs a callback, and gives the library its error or its panic.
pub fn answer(callback: impl FnOnce() -> Result<()>) -> *mut sys::jitc_error {
    let error = match contain(callback) {
        Ok(Ok(())) => return ptr::null_mut(),
        Ok(Err(error)) => error,
        Err(panic) => Error::new(Code::Internal, format!("panicked: {panic}")),
    };
    let message = c_string(error.to_string().replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: the message is live.
    unsafe { sys::jitc_error_create(error.code as i32, message.as_ptr()) }
}

/// Safety: `owned` is a `Box<T>`, and this is its last use.
pub unsafe extern "C" fn release<T>(owned: *mut c_void) {
    // SAFETY: the caller's promise.
    let owned = unsafe { Box::from_raw(owned.cast::<T>()) };
    let _ = contain(|| drop(owned));
}
