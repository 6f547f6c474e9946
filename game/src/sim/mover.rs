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
/// From the root up to the middle of the capsule.
const CENTRE: Vec3 = Vec3::new(0.0, HEIGHT / 2.0 + SKIN, 0.0);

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
    falling: f32,
    shape: Capsule,
    body: RigidBodyHandle,
}

impl Mover {
    pub fn spawn(world: &mut PhysicsWorld, root: Transform, radius: f32) -> Self {
        let half_length = HEIGHT / 2.0 - radius;
        let body = RigidBodyBuilder::kinematic_position_based().translation(root.translation + CENTRE);
        let (body, _) =
            world.insert(body, ColliderBuilder::capsule_y(half_length, radius).collision_groups(groups::CONTROLLER));
        let shape = Capsule::new_y(half_length, radius);
        Self { root, root_before: root, velocity: Vec3::ZERO, blocked: false, falling: 0.0, shape, body }
    }

    /// Turns by `yaw` radians, and slides as far as it can along `shift`, up steps and down under gravity.
    pub fn step(&mut self, world: &PhysicsWorld, shift: Vec3, yaw: f32) {
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(0.3),
                min_width: CharacterLength::Absolute(0.1),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(CharacterLength::Absolute(0.3)),
            max_slope_climb_angle: 1.0,
            min_slope_slide_angle: 1.0,
            ..Default::default()
        };
        self.falling -= world.gravity.y * TICK;
        let queries = world
            .query_pipeline_with_filter(QueryFilter::new().groups(groups::CONTROLLER).exclude_rigid_body(self.body));
        let at = Pose::from_translation(self.root.translation + CENTRE);
        let moved = controller.move_shape(TICK, &queries, &self.shape, &at, shift.with_y(-self.falling * TICK), |_| {});
        if moved.grounded {
            self.falling = 0.0;
        }
        self.blocked = moved.translation.dot(shift) < 0.3 * shift.length_squared();
        if self.blocked {
            self.velocity *= 0.8;
        }
        self.root_before = self.root;
        self.root.translation += moved.translation;
        self.root.rotation = (Quat::from_rotation_y(yaw) * self.root.rotation).normalize();
    }

    /// Puts it somewhere at rest, without passing through the space between.
    pub fn place(&mut self, root: Transform) {
        (self.root, self.root_before, self.velocity, self.falling) = (root, root, Vec3::ZERO, 0.0);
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
