//! The figures of `sinew-anim-graph`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
