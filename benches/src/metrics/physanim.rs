//! The figures of `sinew-physanim`.

use crate::Report;

pub(super) fn measure(_report: &mut Report) {}
