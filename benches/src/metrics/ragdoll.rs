//! The figures of `sinew-ragdoll`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
