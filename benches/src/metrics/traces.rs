//! The figures of `sinew-traces`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
