//! What each body collides with, and how it is kept from passing through thin walls.

use rapier3d::prelude::{
    CoefficientCombineRule, Collider, ColliderHandle, GenericJointBuilder, Group, ImpulseJointHandle,
    InteractionGroups, JointAxesMask, PhysicsWorld, RigidBodyHandle, SharedShape,
};
use sinew_physanim::Body;

use super::Bodies;
use crate::def::{Capsule, Checked};
use crate::glam::Vec3;
use crate::groups::{self, FALLEN, ITEM, OTHERS, SOLID, STANDING, both_agree};
use crate::world::{BodyStep, Collision, Sole};

/// The fraction of its radius that a fallen body's collider keeps; the rest becomes contact skin.
///
/// rapier's swept test stops a fast body where its shape first touches, by itself and after the joints were solved, so
/// an ordinary landing tears them open by centimetres. The test ignores the skin: contacts still act at the full
/// radius, and it is left to catch only what is really about to pass through.
const CORE: f32 = 0.25;
/// The half width of the box inside a body that is solid to others, as a fraction of its radius.
const BOX_WIDTH: f32 = 0.03;

/// The settings that live on rapier's colliders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Material {
    friction: f32,
    /// The user's groups that it meets.
    pub scenery: Group,
    fallen_collide: bool,
    self_collide: bool,
}

impl Material {
    fn groups(&self, collision: Collision) -> InteractionGroups {
        match collision {
            Collision::None => both_agree(STANDING, Group::NONE),
            Collision::MarkedProps => groups::PINNED_LIMB,
            Collision::Standing => both_agree(STANDING, self.scenery | FALLEN),
            Collision::StandingSolid => both_agree(STANDING | SOLID, self.scenery | FALLEN | SOLID),
            Collision::Fallen { .. } if self.fallen_collide => both_agree(FALLEN, self.scenery | FALLEN | STANDING),
            Collision::Fallen { .. } => both_agree(FALLEN, self.scenery),
        }
    }
}

/// One body's capsule, in the forms that its collider takes.
pub(crate) struct Shapes {
    whole: SharedShape,
    /// Two capsules touch at one point, so two chests or hands that are pressed together would rock from end to end. A rounded
    /// box around the same axis touches along a line.
    pressed: SharedShape,
    core: SharedShape,
}

impl Shapes {
    fn new(Capsule { a, b, radius }: Capsule) -> Self {
        let whole = SharedShape::capsule(a, b, radius);
        let rounded_box = |axis: Vec3| {
            let (x, y) = axis.any_orthonormal_pair();
            let corners = [a, b].map(|end| [x, y, -x, -y].map(|side| end + side * BOX_WIDTH * radius));
            SharedShape::round_convex_hull(corners.as_flattened(), (1.0 - BOX_WIDTH) * radius)
        };
        let is_long = a.distance(b) > BOX_WIDTH * radius;
        let pressed = is_long.then(|| rounded_box((b - a).normalize())).flatten().unwrap_or_else(|| whole.clone());
        Self { whole, pressed, core: SharedShape::capsule(a, b, CORE * radius) }
    }
}

pub(super) fn shape(def: &Checked, body: usize, collision: Collision) -> SharedShape {
    let all = || def.bodies.iter().map(|body| Shapes::new(body.shape)).collect();
    let shapes: &Shapes = &def.rapier_shapes.get_or_init(all)[body];
    match collision {
        Collision::Fallen { .. } => shapes.core.clone(),
        Collision::StandingSolid => shapes.pressed.clone(),
        _ => shapes.whole.clone(),
    }
}

/// A hull needs some thickness, so half of the balls' radius goes into that.
fn sole_shape(sole: &Sole) -> SharedShape {
    let [a, b, c, _] = sole.corners;
    let (half, normal) = (0.5 * sole.radius, (b - a).cross(c - b).normalize_or_zero());
    let points = [normal, -normal].map(|side| sole.corners.map(|corner| corner + side * half));
    SharedShape::round_convex_hull(points.as_flattened(), half)
        .unwrap_or_else(|| SharedShape::capsule(a, c, sole.radius))
}

/// Keeps two bodies from colliding. rapier honours the contact flag of a disabled joint, which costs the solver nothing
/// and needs no hook in the caller's step.
pub(super) fn disable_pair(world: &mut PhysicsWorld, [a, b]: [RigidBodyHandle; 2]) -> ImpulseJointHandle {
    let mut joint = GenericJointBuilder::new(JointAxesMask::empty()).contacts_enabled(false).build();
    joint.set_enabled(false);
    world.impulse_joints.insert(a, b, joint, false)
}

/// Inserts colliders, passing over the slots of those that were removed since the last step. rapier 0.36 never frees the
/// broad-phase pairs of a collider whose slot is taken that soon.
#[derive(Default)]
pub(super) struct FreshSlots(Vec<ColliderHandle>);

impl FreshSlots {
    pub fn insert(
        &mut self,
        world: &mut PhysicsWorld,
        collider: impl Into<Collider>,
        body: impl Into<Option<RigidBodyHandle>>,
    ) -> ColliderHandle {
        self.insert_from(world, collider.into(), body.into(), 0)
    }

    /// The same in slot `first` or a later one.
    pub fn insert_from(
        &mut self,
        world: &mut PhysicsWorld,
        collider: Collider,
        body: Option<RigidBodyHandle>,
        first: u32,
    ) -> ColliderHandle {
        loop {
            let handle = world.insert_collider(collider.clone(), body);
            let slot = handle.into_raw_parts().0;
            if slot >= first && world.query_pipeline().bvh.leaf_node(slot).is_none() {
                return handle;
            }
            self.0.push(handle);
        }
    }

    /// Frees the slots that were passed over.
    pub fn finish(self, world: &mut PhysicsWorld) {
        self.0.into_iter().rev().for_each(|handle| _ = world.remove_collider(handle));
    }
}

impl Bodies {
    pub(super) fn set_collisions(&mut self, world: &mut PhysicsWorld, step: &BodyStep<'_>) {
        let (def, settings) = (&*step.def.0, step.settings);
        let scenery = OTHERS & Group::from_bits_retain(settings.collides_with);
        let (fallen_collide, self_collide) = (settings.fallen_collide, settings.self_collide);
        let material = Material { friction: settings.friction, scenery, fallen_collide, self_collide };
        if self.material.replace(material) != Some(material) {
            self.collisions.fill(None);
        }
        for (body, collision) in step.collisions.iter().copied().enumerate() {
            let is_spared = collision == Collision::StandingSolid && !def.bulk[body] && !self.has_company();
            let collision = if is_spared { Collision::Standing } else { collision };
            let before = self.collisions[body].replace(collision);
            if before == Some(collision) {
                continue;
            }
            let fallen = matches!(collision, Collision::Fallen { .. });
            if let Some(collider) = world.colliders.get_mut(self.colliders[body]) {
                collider.set_collision_groups(material.groups(collision));
                let sole = step.soles.iter().find(|sole| sole.body == body);
                collider.set_friction(sole.map_or(material.friction, |sole| sole.friction));
                collider.set_friction_combine_rule(sole.map_or_else(Default::default, |_| CoefficientCombineRule::Min));
                collider.set_shape(sole.map_or_else(|| shape(def, body, collision), sole_shape));
                collider.set_contact_skin(if fallen { (1.0 - CORE) * def.bodies[body].shape.radius } else { 0.0 });
            }
            let solid = collision == Collision::Fallen { items: true };
            for item in self.items.iter().filter(|item| item.body == body) {
                let Some(collider) = world.colliders.get_mut(item.collider) else { continue };
                collider.set_collision_groups(both_agree(ITEM, if solid { scenery } else { Group::NONE }));
                collider.set_friction(material.friction);
            }
            if fallen && !matches!(before, Some(Collision::Fallen { .. })) {
                self.disable_overlapping_pairs(world, def, step.bodies, body);
            }
        }
    }

    /// Makes rapier take the bodies' bounds afresh. It sizes them for the look-ahead at the end of a step, so without
    /// this a body that is launched beside a wall does not see it in time.
    pub(super) fn refresh_bounds(&self, world: &mut PhysicsWorld) {
        for handle in &self.colliders {
            if let Some(collider) = world.colliders.get_mut(*handle) {
                collider.set_shape(collider.shared_shape().clone());
            }
        }
    }

    /// Animation puts limbs inside each other. Pushing them out when one becomes solid would look like an explosion,
    /// so such pairs are left alone until they have parted.
    fn disable_overlapping_pairs(&mut self, world: &mut PhysicsWorld, def: &Checked, states: &[Body], body: usize) {
        for pair in (0..states.len()).filter(|other| *other != body).map(|other| [other, body]) {
            let [a, b] = pair.map(|i| self.handles()[i]);
            let present = world.bodies.contains(a) && world.bodies.contains(b);
            let is_excused =
                !self.material.is_some_and(|material| material.self_collide) || gap(def, states, pair) < 0.0;
            if present && is_excused && world.impulse_joints.joints_between(a, b).next().is_none() {
                self.disabled_pairs.push((pair, disable_pair(world, [a, b])));
            }
        }
    }

    pub(super) fn restore_pairs(&mut self, world: &mut PhysicsWorld, def: &Checked, states: &[Body]) {
        if !self.material.is_some_and(|material| material.self_collide) {
            return;
        }
        self.disabled_pairs.retain(|(pair, joint)| {
            let parted = gap(def, states, *pair) > 0.0;
            if parted {
                world.impulse_joints.remove(*joint, false);
            }
            !parted
        });
    }
}

fn gap(def: &Checked, states: &[Body], pair: [usize; 2]) -> f32 {
    let [a, b] = pair.map(|i| def.bodies[i].shape.placed(states[i].placement));
    a.gap(b)
}
