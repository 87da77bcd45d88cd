use crate::ffi::{Handle, c_string};
use crate::{Graph, Result, sys};

/// Along one axis: which of how many equal tiles a partition holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// From 0.
    pub position: i64,
    /// 1 for an axis that is not cut.
    pub count: i64,
}

impl Tile {
    /// Safety: `tiling` is null or live.
    unsafe fn of(tiling: *const sys::jitc_tiling, partition: usize, axis: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            Self {
                position: sys::jitc_tiling_position(tiling, partition, axis),
                count: sys::jitc_tiling_count(tiling, axis),
            }
        }
    }
}

impl Graph {
    /// Reads StableHLO for several devices, as the graph that each of them runs.
    pub fn parse_partitioned(
        source: impl AsRef<[u8]>,
        file_name: &str,
        replicas: usize,
        partitions: usize,
    ) -> Result<Self> {
        let (source, name) = (source.as_ref(), c_string(file_name)?);
        let (data, size) = (source.as_ptr().cast(), source.len());
        // SAFETY: the arguments are live.
        unsafe {
            Handle::create(sys::jitc_graph_release, |out| {
                sys::jitc_graph_parse_partitioned(
                    data,
                    size,
                    name.as_ptr(),
                    replicas,
                    partitions,
                    out,
                )
            })
        }
        .map(Self)
    }

    /// The part of a parameter that `partition` holds.
    pub fn parameter_tile(&self, index: usize, partition: usize, axis: usize) -> Tile {
        // SAFETY: the handle is live, and so is what it lends.
        unsafe { Tile::of(sys::jitc_graph_parameter_tiling(self.raw(), index), partition, axis) }
    }

    /// The part of a result that `partition` holds.
    pub fn result_tile(&self, index: usize, partition: usize, axis: usize) -> Tile {
        // SAFETY: as above.
        unsafe { Tile::of(sys::jitc_graph_result_tiling(self.raw(), index), partition, axis) }
    }
}
