//! Moves a fighter's root through the level with rapier's kinematic character controller.

use crate::TICK;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;
use sinew_ragdoll::groups;
use sinew_rig::Transform;
use sinew_rig::glam::{Quat, Vec3};

const HEIGHT: f32 = 1.8;
/// The gap that the controller keeps to all that it touches, in metres.
const SKIN: f32 = 0.02;
/// The highest step that it walks up or down, in metres.
const STEP: f32 = 0.3;
/// How fast it comes out of something that it was placed in, in m/s.
const EASING: f32 = 1.5;
/// From the root up to the middle of the capsule.
const CENTRE: Vec3 = Vec3::new(0.0, HEIGHT / 2.0 + SKIN, 0.0);

/// The controller ignores a collider that is in this group alone, which then meets the ragdoll instead.
pub(crate) const NO_OBSTACLE: Group = Group::GROUP_2;

#[derive(Clone, Debug)]
pub(crate) struct Mover {
    /// On the ground between the feet, at the end of the tick.
    pub root: Transform,
    /// The same at the start of the tick.
    pub root_before: Transform,
    /// The velocity that walking adds, in world space.
    pub velocity: Vec3,
    /// Whether most of the last move was stopped.
    pub blocked: bool,
    /// Whether it may be inside something, as it is where a fallen body lay against a wall, a slope or another fighter.
    wedged: bool,
    falling: f32,
    /// The part of its way that it has yet to go, in world space.
    owed: Vec3,
    shape: Capsule,
    body: RigidBodyHandle,
}

impl Mover {
    pub fn spawn(world: &mut PhysicsWorld, root: Transform, radius: f32) -> Self {
        let half_length = HEIGHT / 2.0 - radius;
        let body = RigidBodyBuilder::kinematic_position_based().translation(root.translation + CENTRE);
        // Only other controllers meet the capsule. Props go through it to the ragdoll, which kicks them or is struck by them.
        let groups = groups::CONTROLLER.with_filter(groups::CONTROLLER.memberships);
        let (body, _) = world.insert(body, ColliderBuilder::capsule_y(half_length, radius).collision_groups(groups));
        let shape = Capsule::new_y(half_length, radius);
        Self {
            root,
            root_before: root,
            velocity: Vec3::ZERO,
            blocked: false,
            wedged: false,
            falling: 0.0,
            owed: Vec3::ZERO,
            shape,
            body,
        }
    }

    /// Turns by `yaw` radians, and leaves `shift` for the next [`step`](Self::step).
    pub fn put_off(&mut self, shift: Vec3, yaw: f32) {
        self.root_before = self.root;
        self.root.rotation = (Quat::from_rotation_y(yaw) * self.root.rotation).normalize();
        self.owed += shift;
    }

    /// Turns by `yaw` radians, and slides as far as it can along `shift`, up steps and down under gravity.
    pub fn step(&mut self, world: &PhysicsWorld, shift: Vec3, yaw: f32) {
        self.put_off(shift, yaw);
        let shift = std::mem::take(&mut self.owed);
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(STEP),
                min_width: CharacterLength::Absolute(0.1),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: None,
            max_slope_climb_angle: 1.0,
            min_slope_slide_angle: 1.0,
            ..Default::default()
        };
        let on_ground = self.falling == 0.0;
        self.falling -= world.gravity.y * TICK;
        let obstacles = groups::CONTROLLER.with_filter(groups::CONTROLLER.filter - NO_OBSTACLE);
        let queries = world
            .query_pipeline_with_filter(QueryFilter::exclude_dynamic().groups(obstacles).exclude_rigid_body(self.body));
        let from = |root: Vec3| Pose::from_translation(root + CENTRE);
        // Across, just clear of the ground, and then down. In one move the controller now and then catches on a flat floor.
        let mut lifted = self.root.translation + Vec3::Y * SKIN;
        // Asked for no move, the controller jumps out of an overlap by up to 45 cm, and asked for one, it stays inside.
        let still = shift.with_y(0.0).length() < 1e-4;
        if self.wedged || still {
            let out = controller.move_shape(TICK, &queries, &self.shape, &from(lifted), Vec3::ZERO, |_| {}).translation;
            self.wedged = out != Vec3::ZERO;
            lifted += out.clamp_length_max(EASING * TICK);
        }
        let across = if still {
            Vec3::ZERO
        } else {
            controller.move_shape(TICK, &queries, &self.shape, &from(lifted), shift.with_y(0.0), |_| {}).translation
        };
        let drop = SKIN + self.falling * TICK;
        let probe = Vec3::NEG_Y * if on_ground { drop + STEP } else { drop };
        let plumb = KinematicCharacterController { slide: false, autostep: None, ..controller };
        let mut landed = false;
        let down =
            plumb.move_shape(TICK, &queries, &self.shape, &from(lifted + across), probe, |_| landed = true).translation;
        if landed {
            self.falling = 0.0;
        }
        self.blocked = across.dot(shift) < 0.3 * shift.length_squared();
        if self.blocked {
            self.velocity *= 0.8;
        }
        self.root.translation = lifted + across + Vec3::Y * if landed { down.y } else { -drop };
    }

    /// Puts it somewhere at rest, without passing through the space between.
    pub fn place(&mut self, root: Transform) {
        (self.root, self.root_before, self.velocity, self.falling) = (root, root, Vec3::ZERO, 0.0);
        self.wedged = true;
    }

    /// The root at `time` seconds into the tick.
    pub fn root_at(&self, time: f32) -> Transform {
        self.root_before.lerp(self.root, time / TICK)
    }

    /// Brings the capsule that other fighters bump into up to date.
    pub fn sync(&self, world: &mut PhysicsWorld) {
        world.bodies[self.body].set_next_kinematic_translation(self.root.translation + CENTRE);
    }

    /// The turn about +Y from the way that it faces to `direction`, in radians from -π to π.
    pub fn angle_to(&self, direction: Vec3) -> f32 {
        let local = self.root.rotation.conjugate() * direction;
        if local.length_squared() > 1e-8 { local.x.atan2(local.z) } else { 0.0 }
    }
}
