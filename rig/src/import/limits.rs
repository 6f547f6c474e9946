//! How much a file may ask for. The README lists these.

use super::error::{Fault, fault};

/// Of one file.
pub const FILE_BYTES: usize = 1 << 30;
/// Joints from the top of a skeleton to its farthest tip.
pub const DEPTH: usize = 1024;

/// The joints that one vertex of an FBX mesh follows; weaker ones are dropped.
#[cfg(feature = "fbx")]
pub const INFLUENCES: usize = 32;

pub fn check(what: &str, count: usize, limit: usize) -> Result<(), Fault> {
    if count > limit { Err(fault!("{count} {what} are beyond the limit of {limit}")) } else { Ok(()) }
}

/// A total that a whole file draws on. It grows with the file, so that a small one cannot cost much time or memory by
/// using the same data over and over.
pub struct Budget {
    what: &'static str,
    used: usize,
    limit: usize,
}

impl Budget {
    /// `base`, and `per_byte` more for each of the file's `bytes`.
    pub fn new(what: &'static str, base: usize, per_byte: usize, bytes: usize) -> Self {
        Self { what, used: 0, limit: base.saturating_add(per_byte.saturating_mul(bytes)) }
    }

    pub fn left(&self) -> usize {
        self.limit.saturating_sub(self.used)
    }

    pub fn spend(&mut self, count: usize) -> Result<(), Fault> {
        self.used = self.used.saturating_add(count);
        check(self.what, self.used, self.limit).map_err(|Fault { why, .. }| fault!("{why} for a file of this size"))
    }
}
