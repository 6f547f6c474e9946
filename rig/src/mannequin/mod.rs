//! A crash-test dummy made in code, for examples, tests and as a default character.
//!
//! It stands 1.8 m tall on y = 0 in a T-pose, facing +Z, palms down and thumbs forward. Its 53 joints have Unreal's names
//! under a `root` on the ground, and no rest rotation, so every joint's axes are the model's.
//!
//! | Socket | On | +Y | +Z |
//! |---|---|---|---|
//! | `grip_l`, `grip_r` | the middle of the fist | along a held blade | toward its cutting edge |
//! | `shield_l` | the back of the left forearm | toward the thumb | out of the shield's face |
//! | `belt_l` | the left hip | along a sheathed blade | toward its cutting edge |
//! | `back` | between the shoulder blades | up | away from the body |

mod body;
mod surface;

use crate::{Finger, Humanoid, JointId, Model, Role, Side, Skeleton, SkeletonBuilder, Transform};
use glam::{Mat3, Quat, Vec3, vec3};

const VALID: &str = "the mannequin's tables are valid";

/// The skeleton, its roles and three meshes: `shell`, `joints` and `marks`. It has no clips.
pub fn model() -> Model {
    let (skeleton, humanoid) = rig();
    let meshes = body::meshes(&skeleton, &humanoid).expect(VALID);
    Model { meshes, humanoid: Some(humanoid), ..Model::new(skeleton) }
}

/// The skeleton alone.
pub fn skeleton() -> Skeleton {
    rig().0
}

/// The roles of the [`skeleton`]'s joints.
pub fn humanoid() -> Humanoid {
    rig().1
}

/// Adds joints by their position in model space.
#[derive(Default)]
struct Layout {
    builder: SkeletonBuilder,
    positions: Vec<Vec3>,
    roles: Vec<(Role, JointId)>,
}

impl Layout {
    fn add(&mut self, name: &str, role: Role, parent: JointId, position: Vec3) -> JointId {
        let offset = Transform::from_translation(position - self.positions[parent.index()]);
        let joint = self.builder.joint(name, Some(parent), offset);
        self.positions.push(position);
        self.roles.push((role, joint));
        joint
    }

    /// As `add`, given the left side's role and position.
    fn add_on(&mut self, side: Side, name: &str, role: Role, parent: JointId, position: Vec3) -> JointId {
        self.add(&sided(name, side), role.on(side), parent, position * vec3(side.sign(), 1.0, 1.0))
    }

    fn socket(&mut self, name: &str, joint: JointId, offset: Vec3, y: Vec3, z: Vec3) {
        let y = y.normalize();
        let x = y.cross(z).normalize();
        self.builder.socket(name, joint, Transform::new(offset, Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)))));
    }

    fn arm(&mut self, side: Side, chest: JointId) {
        let clavicle = self.add_on(side, "clavicle", Role::LeftShoulder, chest, vec3(0.03, 1.45, 0.0));
        let upper = self.add_on(side, "upperarm", Role::LeftUpperArm, clavicle, vec3(0.195, 1.45, -0.01));
        let lower = self.add_on(side, "lowerarm", Role::LeftLowerArm, upper, vec3(0.485, 1.45, -0.02));
        let wrist = vec3(0.745, 1.45, -0.01);
        let hand = self.add_on(side, "hand", Role::LeftHand, lower, wrist);
        let fingers = [
            ("thumb", vec3(0.025, -0.012, 0.028), vec3(0.026, -0.004, 0.026)),
            ("index", vec3(0.095, 0.0, 0.031), Vec3::X * 0.031),
            ("middle", vec3(0.098, 0.0, 0.01), Vec3::X * 0.033),
            ("ring", vec3(0.095, 0.0, -0.011), Vec3::X * 0.031),
            ("pinky", vec3(0.089, 0.0, -0.031), Vec3::X * 0.026),
        ];
        for (finger, (name, knuckle, bone)) in Finger::ALL.into_iter().zip(fingers) {
            let mut parent = hand;
            for (i, role) in finger.roles(side).into_iter().enumerate() {
                parent =
                    self.add_on(side, &format!("{name}_0{}", i + 1), role, parent, wrist + knuckle + bone * i as f32);
            }
        }
        let out = Vec3::X * side.sign();
        self.socket(&sided("grip", side), hand, out * 0.085 - Vec3::Y * 0.028, Vec3::Z, out);
        if side == Side::Left {
            self.socket("shield_l", lower, vec3(0.19, 0.065, 0.005), Vec3::Z, Vec3::Y);
        }
    }

    fn leg(&mut self, side: Side, pelvis: JointId) {
        let thigh = self.add_on(side, "thigh", Role::LeftUpperLeg, pelvis, vec3(0.095, 0.93, 0.0));
        let calf = self.add_on(side, "calf", Role::LeftLowerLeg, thigh, vec3(0.095, 0.51, 0.012));
        let foot = self.add_on(side, "foot", Role::LeftFoot, calf, vec3(0.095, 0.085, -0.01));
        self.add_on(side, "ball", Role::LeftToes, foot, vec3(0.095, 0.025, 0.12));
    }
}

fn sided(name: &str, side: Side) -> String {
    format!("{name}_{}", if side == Side::Left { 'l' } else { 'r' })
}

fn rig() -> (Skeleton, Humanoid) {
    let mut layout = Layout::default();
    let root = layout.builder.joint("root", None, Transform::IDENTITY);
    layout.positions.push(Vec3::ZERO);
    let pelvis = layout.add("pelvis", Role::Hips, root, vec3(0.0, 0.98, 0.0));
    let waist = layout.add("spine_01", Role::Spine, pelvis, vec3(0.0, 1.08, 0.0));
    let ribs = layout.add("spine_02", Role::Chest, waist, vec3(0.0, 1.2, 0.0));
    let chest = layout.add("spine_03", Role::UpperChest, ribs, vec3(0.0, 1.33, 0.0));
    let neck = layout.add("neck_01", Role::Neck, chest, vec3(0.0, 1.51, -0.01));
    layout.add("head", Role::Head, neck, vec3(0.0, 1.61, 0.0));
    for side in Side::BOTH {
        layout.arm(side, chest);
    }
    for side in Side::BOTH {
        layout.leg(side, pelvis);
    }
    layout.socket("belt_l", pelvis, vec3(0.19, 0.06, 0.12), vec3(0.1, -0.7, -0.7), vec3(0.0, -1.0, 1.0));
    layout.socket("back", chest, vec3(0.0, 0.02, -0.14), Vec3::Y, Vec3::NEG_Z);
    let skeleton = layout.builder.build().expect(VALID);
    let humanoid = Humanoid::new(&skeleton, layout.roles).expect(VALID);
    (skeleton, humanoid)
}
