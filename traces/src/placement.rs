//! Which placements can be swept.

use glam::Vec3;

use crate::{Placement, Status};

/// Largest coordinate accepted, in metres. Products of a few of them stay finite in `f32`.
pub(crate) const FARTHEST: f32 = 1e7;

pub(crate) trait Checked: Sized {
    /// The same placement with a unit rotation, if it is usable.
    fn checked(self) -> Result<Self, Status>;
}

impl Checked for Placement {
    #[inline(always)]
    fn checked(self) -> Result<Self, Status> {
        let length_squared = self.rotation.length_squared();
        if !in_range(self.position) {
            Err(Status::BadNumber)
        } else if (length_squared - 1.0).abs() < 1e-6 {
            Ok(self)
        } else if (1e-12..1e12).contains(&length_squared) {
            Ok(Self::new(self.position, self.rotation / length_squared.sqrt()))
        } else {
            Err(Status::BadNumber)
        }
    }
}

/// False for NaN too.
#[inline]
pub(crate) fn in_range(v: Vec3) -> bool {
    v.length_squared() <= FARTHEST * FARTHEST
}
