//! How dormant characters, which are not in the simulation, notice each other in time to be solid.

use super::Ragdoll;
use crate::def::Capsule;
use crate::glam::Vec3;
use crate::world::World;

/// Its marker is moved once its pelvis has gone this far, in sizes.
const MARKER_STEP: f32 = 0.04;
/// It looks for markers while it is faster than this over the ground, m/s.
const WALKING_SPEED: f32 = 0.05;
/// It wakes when one is within this of its trunk (in sizes), or would be after this time (s).
const ELBOW_ROOM: f32 = 0.25;
const FORESIGHT: f32 = 0.1;

impl Ragdoll {
    /// From the pelvis to the head, in world space.
    fn trunk(&self) -> Capsule {
        let def = &self.def.0;
        let (top, radius) = (def.anatomy.head.unwrap_or(def.anatomy.chest), def.bodies[def.anatomy.chest].shape.radius);
        Capsule::new(self.shown_frames()[0].position, self.shown_frames()[top].position, radius)
    }

    /// Keeps a marker in the world for as long as it is dormant and solid.
    pub(super) fn update_marker(&mut self, world: &mut dyn World) {
        let pelvis = (self.dormant && self.settings.standing_collide).then(|| self.shown_frames()[0].position);
        let is_outdated = match (self.marked_at, pelvis) {
            (Some(marked), Some(pelvis)) => marked.distance(pelvis) > MARKER_STEP * self.def.0.anatomy.size,
            (marked, pelvis) => marked != pelvis,
        };
        if is_outdated {
            let trunk = pelvis.map(|_| self.trunk());
            world.mark_dormant(&mut self.physics.set, trunk);
            self.marked_at = pelvis;
        }
    }

    /// Whether it is about to walk into a dormant character. `velocity` is its own over the ground, m/s.
    pub(super) fn nears_dormant(&self, world: &dyn World, velocity: Vec3) -> bool {
        let is_solid = self.settings.standing_collide && self.settings.dormant_after.is_some();
        if !is_solid || velocity.length_squared() < WALKING_SPEED * WALKING_SPEED {
            return false;
        }
        let Capsule { a, b, radius } = self.trunk();
        let (room, ahead) = (radius + ELBOW_ROOM * self.def.0.anatomy.size, velocity * FORESIGHT);
        let (min, max) = (a.min(b) - room + ahead.min(Vec3::ZERO), a.max(b) + room + ahead.max(Vec3::ZERO));
        world.finds_dormant(&self.physics.set, min, max)
    }
}
