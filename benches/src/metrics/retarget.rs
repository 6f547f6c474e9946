//! The figures of `sinew-retarget`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
