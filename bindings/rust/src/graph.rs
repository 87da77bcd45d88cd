use std::fmt;
use std::path::Path;

use crate::error::check;
use crate::ffi::{self, Handle, c_path, c_string, text};
use crate::options::raw_options;
use crate::{
    Builder, Context, Device, Executable, Format, Options, Result, Stage, Type, Value, sys,
};

/// A finished function from arrays to arrays. Compile it, or use it as a region of an op.
#[derive(Debug)]
pub struct Graph(pub(crate) Handle<sys::jitc_graph>);

impl Graph {
    /// Builds a graph whose results `build` returns. Ops do not fail one by one: the first error is
    /// kept, and returned here.
    ///
    /// Values cannot outlive their builder:
    ///
    /// ```compile_fail,E0521
    /// let mut escaped = None;
    /// jitc::Graph::build("", |b| {
    ///     escaped = Some(b.scalar(jitc::DType::F32, 1.0));
    ///     vec![]
    /// });
    /// ```
    pub fn build(name: &str, build: impl FnOnce(&Builder) -> Vec<Value<'_>>) -> Result<Self> {
        Self::try_build(name, |builder| Ok(build(builder)))
    }

    /// Like [`build`](Self::build), for a closure that can fail, as one that builds regions can.
    pub fn try_build(
        name: &str,
        build: impl FnOnce(&Builder) -> Result<Vec<Value<'_>>>,
    ) -> Result<Self> {
        let builder = Builder::new(name)?;
        builder.finish(&build(&builder)?)?;
        Ok(builder.into_graph())
    }

    /// Reads StableHLO, as text or bytecode, or ONNX. `file_name` is only quoted in errors.
    pub fn parse(source: impl AsRef<[u8]>, file_name: &str) -> Result<Self> {
        let (source, file_name) = (source.as_ref(), c_string(file_name)?);
        // SAFETY: the arguments are live.
        unsafe {
            Handle::create(sys::jitc_graph_release, |out| {
                sys::jitc_graph_parse(source.as_ptr().cast(), source.len(), file_name.as_ptr(), out)
            })
        }
        .map(Self)
    }

    /// Like [`parse`](Self::parse), from a file. An ONNX model's external data are read from its
    /// folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = c_path(path)?;
        // SAFETY: the argument is live.
        unsafe {
            Handle::create(sys::jitc_graph_release, |out| sys::jitc_graph_load(path.as_ptr(), out))
        }
        .map(Self)
    }

    pub(crate) fn raw(&self) -> *const sys::jitc_graph {
        self.0.get()
    }

    pub(crate) fn result_count(&self) -> usize {
        // SAFETY: the handle is live.
        unsafe { sys::jitc_graph_result_count(self.raw()) }
    }

    /// Each parameter's name, which may be empty.
    pub fn parameter_names(&self) -> Vec<String> {
        // SAFETY: the handle is live.
        unsafe {
            let indices = 0..sys::jitc_graph_parameter_count(self.raw());
            indices.map(|i| text(sys::jitc_graph_parameter_name(self.raw(), i))).collect()
        }
    }

    /// Each result's name, which may be empty.
    pub fn result_names(&self) -> Vec<String> {
        // SAFETY: the handle is live.
        let name = |i| unsafe { text(sys::jitc_graph_result_name(self.raw(), i)) };
        (0..self.result_count()).map(name).collect()
    }

    /// The index of the first parameter of that name.
    pub fn find_parameter(&self, name: &str) -> Option<usize> {
        let name = c_string(name).ok()?;
        // SAFETY: the arguments are live.
        unsafe { sys::jitc_graph_find_parameter(self.raw(), name.as_ptr()) }.try_into().ok()
    }

    /// The index of the first result of that name.
    pub fn find_result(&self, name: &str) -> Option<usize> {
        let name = c_string(name).ok()?;
        // SAFETY: the arguments are live.
        unsafe { sys::jitc_graph_find_result(self.raw(), name.as_ptr()) }.try_into().ok()
    }

    /// Each parameter's type.
    pub fn parameter_types(&self) -> Vec<Type> {
        // SAFETY: the handle is live.
        unsafe {
            Type::list(self.raw(), sys::jitc_graph_parameter_count, sys::jitc_graph_parameter_type)
        }
    }

    /// Each result's type.
    pub fn result_types(&self) -> Vec<Type> {
        // SAFETY: the handle is live.
        unsafe { Type::list(self.raw(), sys::jitc_graph_result_count, sys::jitc_graph_result_type) }
    }

    /// Compiles the graph and loads it on `device`.
    pub fn compile(&self, device: &Device, options: Option<&Options>) -> Result<Executable> {
        // SAFETY: the arguments are live.
        unsafe {
            Executable::create(Some(device), |out| {
                sys::jitc_graph_compile(self.raw(), device.raw(), raw_options(options), out)
            })
        }
    }

    /// Compiles for a target that this machine need not have. The result can be inspected and
    /// serialised, but not run.
    pub fn compile_for_target(
        &self,
        context: &Context,
        target: &str,
        options: Option<&Options>,
    ) -> Result<Executable> {
        let (context, target, options) = (context.0.get(), c_string(target)?, raw_options(options));
        // SAFETY: the arguments are live.
        unsafe {
            Executable::create(None, |out| {
                sys::jitc_graph_compile_for_target(
                    self.raw(),
                    context,
                    target.as_ptr(),
                    options,
                    out,
                )
            })
        }
    }

    /// Writes `name.h` and `libname.a`, which run the graph without jitc.
    pub fn compile_ahead(
        &self,
        context: &Context,
        targets: &str,
        options: Option<&Options>,
        name: &str,
        output_dir: impl AsRef<Path>,
    ) -> Result<()> {
        let (targets, name, output_dir) =
            (c_string(targets)?, c_string(name)?, c_path(output_dir)?);
        // SAFETY: the arguments are live.
        unsafe {
            check(sys::jitc_graph_compile_ahead(
                self.raw(),
                context.0.get(),
                targets.as_ptr(),
                raw_options(options),
                name.as_ptr(),
                output_dir.as_ptr(),
            ))
        }
    }

    /// Compiles as far as `stage`, and gives the program as it is there. No device is needed.
    pub fn export(
        &self,
        context: &Context,
        target: &str,
        options: Option<&Options>,
        stage: Stage,
        format: Format,
    ) -> Result<Vec<u8>> {
        let (context, target, options) = (context.0.get(), c_string(target)?, raw_options(options));
        let (stage, format) = (stage as i32, format as i32);
        // SAFETY: the arguments are live.
        unsafe {
            ffi::bytes(|out| {
                sys::jitc_graph_export(
                    self.raw(),
                    context,
                    target.as_ptr(),
                    options,
                    stage,
                    format,
                    out,
                )
            })
        }
    }
}

/// StableHLO text, which [`Graph::parse`] reads.
impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the handle is live.
        let text = unsafe { ffi::bytes(|out| sys::jitc_graph_print(self.raw(), out)) };
        f.write_str(&String::from_utf8_lossy(&text.map_err(|_| fmt::Error)?))
    }
}
