//! The figures of `sinew-ik`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
