//! The figures of `sinew-combat`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
