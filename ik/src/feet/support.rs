//! What a sole stands on: a plane, which may end under the foot at the nose of a step.

use glam::Vec3;

use crate::ground::{Probe, Surface};

/// How often the search for the nose of a step halves the sole.
const HALVINGS: u32 = 4;
/// A sole is flat if its ends differ in height by less than this fraction of its length.
const FLAT: f32 = 1e-3;

/// Heel and ball of a foot, in world space.
pub(super) type Sole = [Vec3; 2];

#[inline]
pub(super) fn along(sole: Sole, share: f32) -> Vec3 {
    sole[0].lerp(sole[1], share)
}

#[inline]
pub(super) fn shifted(sole: Sole, shift: Vec3) -> Sole {
    [sole[0] + shift, sole[1] + shift]
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Support {
    pub surface: Surface,
    /// Whether a ray found it. If not, it is the root's own plane.
    pub found: bool,
    /// The part of the sole, from heel (0) to ball (1), that is over the surface.
    span: [f32; 2],
    /// How far the ground falls away beyond that part.
    drop: f32,
}

impl Support {
    pub fn find(probe: &mut Probe<'_>, sole: Sole, edge: f32) -> Self {
        let up = probe.up;
        let ends = [probe.under(sole[0]), probe.under(sole[1])];
        let height = |end: Option<Surface>| end.map_or(f32::NEG_INFINITY, |surface| probe.height(surface.point));
        let high = usize::from(height(ends[1]) > height(ends[0]));
        let Some(surface) = ends[high] else {
            let surface = Surface::new(probe.flatten(sole[0]), up);
            return Self { surface, found: false, span: [0.0, 1.0], drop: 0.0 };
        };
        let below = |other: Option<Surface>| other.map_or(1e3, |other| -surface.clearance(other.point, up));
        let drop = below(ends[1 - high]);
        if drop < edge {
            // Where the ground curves up under the other end, the sole bridges the hollow.
            let normal = match ends[1 - high] {
                Some(other) if drop < -0.1 * edge => {
                    let chord = (other.point - surface.point).normalize_or_zero();
                    (surface.normal - chord * chord.dot(surface.normal)).normalize_or(up)
                }
                _ => surface.normal,
            };
            return Self { surface: Surface::new(surface.point, normal), found: true, span: [0.0, 1.0], drop: 0.0 };
        }
        let (mut on, mut off) = (high as f32, 1.0 - high as f32);
        for _ in 0..HALVINGS {
            let middle = 0.5 * (on + off);
            if below(probe.under(along(sole, middle))) < edge { on = middle } else { off = middle }
        }
        Self { surface, found: true, span: if high == 0 { [0.0, on] } else { [on, 1.0] }, drop }
    }

    /// The move along the sole that takes all of it off the step, if it is over the nose of one.
    pub fn way_off(&self, sole: Sole) -> Option<Vec3> {
        let share = self.span[1] - self.span[0] + 1.0 / (1 << HALVINGS) as f32;
        (self.drop > 0.0).then(|| (sole[1] - sole[0]) * if self.span[0] == 0.0 { share } else { -share })
    }

    /// The point on which the sole stands, as a fraction from heel to ball. A flat one stands on its front, or rounding
    /// would choose the end that it turns about.
    #[inline]
    pub fn pivot(&self, sole: Sole, up: Vec3) -> f32 {
        self.nearest([sole[0] + up * FLAT * sole[0].distance(sole[1]), sole[1]], up).0
    }

    /// The point of the sole that is nearest the ground, as a share from heel to ball, and its height above it.
    #[inline]
    pub fn nearest(&self, sole: Sole, up: Vec3) -> (f32, f32) {
        let [heel, ball] = [self.surface.clearance(sole[0], up), self.surface.clearance(sole[1], up)];
        let at = |share: f32, drop: f32| (share, heel * (1.0 - share) + ball * share + drop);
        let lower = |best: (f32, f32), next: (f32, f32)| if next.1 < best.1 { next } else { best };
        if self.drop == 0.0 {
            return lower((0.0, heel), (1.0, ball));
        }
        [at(self.span[1], 0.0), at(0.0, self.drop), at(1.0, self.drop)].into_iter().fold(at(self.span[0], 0.0), lower)
    }
}
