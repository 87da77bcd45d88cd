#![doc = include_str!("../README.md")]

mod array;
mod buffer;
mod builder;
mod closures;
mod context;
mod custom_call;
mod device;
mod dlpack;
mod error;
mod exchanges;
mod executable;
mod ffi;
mod function;
mod graph;
mod host;
mod launch;
pub mod narrow;
mod options;
mod partition;
mod random;
mod results;
mod sizes;
mod state;
mod transform;
mod types;
mod value;
mod view;
mod weights;
mod generated {
    pub mod enums;
    pub mod ops;
}

pub use array::{DevicePointer, InPlace, Input, Output, Shaped};
pub use buffer::Buffer;
pub use builder::{Attributes, Builder};
pub use closures::Values;
pub use context::{Context, ContextOptions};
pub use custom_call::Call;
pub use device::{Device, Stream};
pub use dlpack::{DlPackTensor, Event};
pub use error::{Error, Location, Result};
pub use exchanges::{Collectives, Group, Message, Transfer};
pub use executable::{Executable, KernelProfile};
pub use function::Function;
pub use generated::enums::*;
pub use graph::Graph;
pub use jitc_sys as sys;
pub use options::Options;
pub use partition::Tile;
pub use random::Key;
pub use results::Array;
pub use sizes::{Size, Sizes};
pub use state::{Canceller, LaunchState, Queue};
pub use types::{Bf16, Complex, Element, F16, Type, UNKNOWN_DIM};
pub use value::{Operand, Value};
pub use view::{View, ViewMut};
pub use weights::Weights;

/// The version of the library that is loaded, such as "0.1.0".
pub fn version() -> String {
    // SAFETY: the library returns a static string.
    unsafe { ffi::text(sys::jitc_version()) }
}
