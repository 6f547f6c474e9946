//! What each body collides with, and how it is kept from passing through thin walls.

use rapier3d::prelude::{
    GenericJointBuilder, ImpulseJointHandle, InteractionGroups, JointAxesMask, PhysicsWorld, RigidBodyHandle,
};

use super::Physics;
use crate::def::{CORE, Checked};
use crate::groups::{self, FALLEN, OTHERS, STANDING, both_agree};
use crate::settings::Settings;

/// Damping on a fallen body's spin, 1/s, without which round limbs rock for a long time.
const SPIN_DAMPING: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Touch {
    Standing,
    /// Pinned, and passing through scenery.
    Ghost,
    Fallen,
}

impl Touch {
    fn groups(self, settings: &Settings) -> InteractionGroups {
        let others = OTHERS & settings.collides_with;
        match self {
            Self::Standing => both_agree(STANDING, others | FALLEN),
            Self::Ghost => groups::PINNED_LIMB,
            Self::Fallen if settings.fallen_collide => both_agree(FALLEN, others | FALLEN | STANDING),
            Self::Fallen => both_agree(FALLEN, others),
        }
    }
}

/// Keeps two bodies from colliding. rapier honours the contact flag of a disabled joint, which costs the solver nothing
/// and needs no hook in the caller's step.
pub(super) fn keep_apart(world: &mut PhysicsWorld, a: RigidBodyHandle, b: RigidBodyHandle) -> ImpulseJointHandle {
    let mut joint = GenericJointBuilder::new(JointAxesMask::empty()).contacts_enabled(false).build();
    joint.set_enabled(false);
    world.impulse_joints.insert(a, b, joint, false)
}

impl Physics {
    /// Has every collider set up again, after the settings changed.
    pub fn forget_touch(&mut self) {
        self.touch.fill(None);
    }

    pub fn set_touch(
        &mut self,
        world: &mut PhysicsWorld,
        def: &Checked,
        settings: &Settings,
        body: usize,
        touch: Touch,
    ) {
        if self.touch[body].replace(touch) == Some(touch) {
            return;
        }
        let fallen = touch == Touch::Fallen;
        if let Some(collider) = world.colliders.get_mut(self.colliders[body]) {
            collider.set_collision_groups(touch.groups(settings));
            collider.set_friction(settings.friction);
            let [whole, core] = &def.shapes[body];
            collider.set_shape(if fallen { core } else { whole }.clone());
            collider.set_contact_skin(if fallen { (1.0 - CORE) * def.bodies[body].shape.radius } else { 0.0 });
        }
        for held in self.items.iter().filter(|held| held.body == body) {
            held.set_touch(world, settings, fallen);
        }
        if let Some(body) = world.bodies.get_mut(self.handles()[body]) {
            body.set_angular_damping(if fallen { SPIN_DAMPING } else { 0.0 });
        }
    }

    /// Makes rapier take the bodies' bounds afresh. It sizes them for the look-ahead at the end of a step, so without
    /// this a body that is launched beside a wall does not see it in time.
    pub fn refresh_bounds(&self, world: &mut PhysicsWorld) {
        for handle in &self.colliders {
            if let Some(collider) = world.colliders.get_mut(*handle) {
                collider.set_shape(collider.shared_shape().clone());
            }
        }
    }

    fn gap(&self, def: &Checked, pair: [usize; 2]) -> f32 {
        let [a, b] = pair.map(|i| def.bodies[i].shape.placed(self.bodies()[i].placement));
        a.gap(b)
    }

    /// Animation puts limbs inside each other. Pushing them out when the character falls would look like an explosion,
    /// so such pairs are left alone until they have parted.
    pub fn excuse_overlaps(&mut self, world: &mut PhysicsWorld, def: &Checked) {
        for pair in (0..def.bodies.len()).flat_map(|b| (0..b).map(move |a| [a, b])) {
            let [a, b] = pair.map(|i| self.handles()[i]);
            let present = world.bodies.contains(a) && world.bodies.contains(b);
            if present && self.gap(def, pair) < 0.0 && world.impulse_joints.joints_between(a, b).next().is_none() {
                self.overlaps.push((pair, keep_apart(world, a, b)));
            }
        }
    }

    pub fn end_excuses(&mut self, world: &mut PhysicsWorld, def: &Checked) {
        for i in (0..self.overlaps.len()).rev() {
            if self.gap(def, self.overlaps[i].0) > 0.0 {
                world.impulse_joints.remove(self.overlaps.swap_remove(i).1, false);
            }
        }
    }
}
