//! Channels to the host, and collectives between ranks.

use std::ffi::c_void;
use std::{ptr, slice};

use crate::error::check;
use crate::ffi::{self, answer, release};
use crate::{DType, Element, Error, LaunchState, Result, Type, Value, sys};

impl<'b> Value<'b> {
    /// Of a token: an array from the host, and the next token.
    #[must_use]
    pub fn recv(self, channel: i64, dtype: DType, dims: &[i64]) -> (Value<'b>, Value<'b>) {
        let (graph, mut token) = (self.builder.raw(), ptr::null_mut());
        let (dtype, rank) = (dtype as i32, dims.len());
        // SAFETY: the arguments are live, and `dims` has its stated length.
        let array = unsafe {
            sys::jitc_op_recv(graph, self.raw, channel, dtype, dims.as_ptr(), rank, &mut token)
        };
        (self.builder.value(array), self.builder.value(token))
    }
}

/// The array of one send or recv, in host memory.
#[derive(Debug)]
pub struct Message {
    /// As the op has it.
    pub channel: i64,
    array_type: Type,
    data: *mut c_void,
}

impl Message {
    /// The array's type.
    pub fn array_type(&self) -> &Type {
        &self.array_type
    }

    /// Its elements. Read `bool`s as `u8`s, of which any but 0 is true.
    pub fn elements<T: Element>(&self) -> Result<&[T]> {
        let dtype = self.array_type.dtype();
        let len = self.length::<T>(if dtype == DType::Bool { DType::U8 } else { dtype })?;
        // SAFETY: the array has this type, and any bits are valid for it.
        Ok(unsafe { ffi::list(self.data.cast(), len) })
    }

    /// The elements of a recv, which start as zeros.
    pub fn elements_mut<T: Element>(&mut self) -> Result<&mut [T]> {
        let len = self.length::<T>(self.array_type.dtype())?;
        if len == 0 {
            return Ok(&mut []);
        }
        // SAFETY: the array has this type, holds valid elements, and is lent only here.
        Ok(unsafe { slice::from_raw_parts_mut(self.data.cast(), len) })
    }

    fn length<T: Element>(&self, dtype: DType) -> Result<usize> {
        if dtype == T::DTYPE && self.data.cast::<T>().is_aligned() {
            return Ok(self.array_type.element_count());
        }
        Err(Error::invalid(format!("the array holds {dtype}, not aligned {}", T::DTYPE)))
    }
}

/// The ranks that take part in one exchange.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// In the order of their parts.
    pub ranks: &'a [i32],
    /// Of the caller, in `ranks`.
    pub position: usize,
}

/// The bytes of one exchange.
#[derive(Debug)]
pub struct Transfer {
    from: *const [u8],
    to: *mut [u8],
    stream: *mut c_void,
    is_on_host: bool,
}

impl Transfer {
    /// On the CPU: what this rank gives, and the room for what it gets, which is filled with zeros.
    pub fn bytes(&mut self) -> Result<(&[u8], &mut [u8])> {
        if !self.is_on_host {
            return Err(Error::invalid("the bytes are not in host memory".into()));
        }
        // SAFETY: the two do not overlap, last as long as `self`, and are lent only here.
        unsafe {
            self.to.cast::<u8>().write_bytes(0, self.to.len());
            Ok((&*self.from, &mut *self.to))
        }
    }

    /// The same two in the device's memory.
    pub fn pointers(&self) -> (*const [u8], *mut [u8]) {
        (self.from, self.to)
    }

    /// The `CUstream` to queue work on. Null on the CPU, and for CUDA's default stream.
    pub fn stream(&self) -> *mut c_void {
        self.stream
    }
}

/// Moves bytes between ranks. If a method fails or panics, the launch returns that as an error.
pub trait Collectives: Send + 'static {
    /// Part i of what it gets is what member i gives.
    fn all_gather(&mut self, group: Group<'_>, transfer: &mut Transfer) -> Result<()>;
    /// Part j of what member i gives becomes part i of what member j gets.
    fn all_to_all(&mut self, group: Group<'_>, transfer: &mut Transfer) -> Result<()>;
    /// Gives to `target` and gets from `source`, at once.
    fn permute(
        &mut self,
        source: Option<i32>,
        target: Option<i32>,
        transfer: &mut Transfer,
    ) -> Result<()>;
}

struct Table<C> {
    collectives: C,
    is_on_host: bool,
}

impl<C: Collectives> Table<C> {
    fn transfer(
        &self,
        from: (*const c_void, usize),
        to: (*mut c_void, usize),
        stream: *mut c_void,
    ) -> Transfer {
        Transfer {
            from: ptr::slice_from_raw_parts(from.0.cast(), from.1),
            to: ptr::slice_from_raw_parts_mut(to.0.cast(), to.1),
            stream,
            is_on_host: self.is_on_host,
        }
    }

    unsafe extern "C" fn in_group<const GATHERS: bool>(
        own: *mut c_void,
        group: *const sys::jitc_group,
        from: *const c_void,
        to: *mut c_void,
        size: usize,
        stream: *mut c_void,
    ) -> *mut sys::jitc_error {
        // SAFETY: `own` is this table, which one launch uses at a time, and `group` is live.
        let (table, ranks, position) = unsafe {
            (&mut *own.cast::<Self>(), ffi::list((*group).ranks, (*group).size), (*group).position)
        };
        let all = size * ranks.len();
        let mut transfer =
            table.transfer((from, if GATHERS { size } else { all }), (to, all), stream);
        let call = if GATHERS { C::all_gather } else { C::all_to_all };
        answer(|| call(&mut table.collectives, Group { ranks, position }, &mut transfer))
    }

    unsafe extern "C" fn permute(
        own: *mut c_void,
        source: i32,
        target: i32,
        from: *const c_void,
        to: *mut c_void,
        size: usize,
        stream: *mut c_void,
    ) -> *mut sys::jitc_error {
        // SAFETY: as above.
        let table = unsafe { &mut *own.cast::<Self>() };
        let mut transfer = table.transfer((from, size), (to, size), stream);
        let [source, target] = [source, target].map(|rank| (rank >= 0).then_some(rank));
        answer(|| table.collectives.permute(source, target, &mut transfer))
    }
}

impl LaunchState {
    /// Serves the channels of later launches. If either function fails or panics, the launch returns that as an error.
    pub fn set_channels<S, R>(&mut self, send: S, recv: R) -> Result<()>
    where
        S: FnMut(&Message) -> Result<()> + Send + 'static,
        R: FnMut(&mut Message) -> Result<()> + Send + 'static,
    {
        unsafe extern "C" fn on_send<S: FnMut(&Message) -> Result<()>, R>(
            own: *mut c_void,
            channel: i64,
            raw: *const sys::jitc_type,
            data: *const c_void,
        ) -> *mut sys::jitc_error {
            // SAFETY: `own` is the box below, which one launch uses at a time, and `raw` is live.
            let ((send, _), array_type) =
                unsafe { (&mut *own.cast::<(S, R)>(), Type::from_raw(raw)) };
            answer(|| send(&Message { channel, array_type, data: data.cast_mut() }))
        }
        unsafe extern "C" fn on_recv<S, R: FnMut(&mut Message) -> Result<()>>(
            own: *mut c_void,
            channel: i64,
            raw: *const sys::jitc_type,
            data: *mut c_void,
        ) -> *mut sys::jitc_error {
            // SAFETY: as above.
            let ((_, recv), array_type) =
                unsafe { (&mut *own.cast::<(S, R)>(), Type::from_raw(raw)) };
            if array_type.byte_size() > 0 {
                // SAFETY: `data` has this size.
                unsafe { data.write_bytes(0, array_type.byte_size()) };
            }
            answer(|| recv(&mut Message { channel, array_type, data }))
        }
        let own = Box::into_raw(Box::new((send, recv))).cast();
        // SAFETY: no launch is using the state. The library takes the box, and releases it once.
        unsafe {
            check(sys::jitc_launch_state_set_channels(
                self.raw(),
                Some(on_send::<S, R>),
                Some(on_recv::<S, R>),
                own,
                Some(release::<(S, R)>),
            ))
        }
    }

    /// Gives later launches their rank, and what serves their collectives.
    pub fn set_collectives<C: Collectives>(&mut self, rank: i32, collectives: C) -> Result<()> {
        let functions = sys::jitc_collectives {
            struct_size: size_of::<sys::jitc_collectives>(),
            all_gather: Some(Table::<C>::in_group::<true>),
            all_to_all: Some(Table::<C>::in_group::<false>),
            permute: Some(Table::<C>::permute),
        };
        let is_on_host = self.device.uses_host_memory();
        let own = Box::into_raw(Box::new(Table { collectives, is_on_host })).cast();
        // SAFETY: no launch is using the state. The library takes the box, and releases it once.
        unsafe {
            check(sys::jitc_launch_state_set_collectives(
                self.raw(),
                rank,
                &functions,
                own,
                Some(release::<Table<C>>),
            ))
        }
    }
}
