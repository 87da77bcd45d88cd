//! Runs a model that was compiled ahead of time. The program does not need jitc.
use std::ffi::{CStr, c_char};

unsafe extern "C" {
    fn classify(features: &[f32; 4], chances: &mut [f32; 3]) -> *const c_char;
}

fn main() -> Result<(), String> {
    let mut chances = [0.0; 3];
    // SAFETY: the arrays have the types that classify.h states.
    let error = unsafe { classify(&[1.0, 2.0, 1.0, 2.0], &mut chances) };
    if !error.is_null() {
        // SAFETY: the message ends with a NUL, and lasts until this thread's next failure.
        return Err(unsafe { CStr::from_ptr(error) }.to_string_lossy().into());
    }
    println!("{:.2} {:.2} {:.2}", chances[0], chances[1], chances[2]);
    Ok(())
}
