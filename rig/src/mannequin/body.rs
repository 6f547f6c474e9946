//! The mannequin's shape: a moulded shell, dark ball joints, and a crash test's quartered marks.

use super::surface::{Ring, Surface, rigid};
use crate::{Error, Finger, Humanoid, JointId, Material, Role, Side, Skeleton, SkinJoint, SkinnedMesh};
use glam::{Vec3, vec3};

const UPRIGHT: [Vec3; 2] = [Vec3::X, Vec3::Z];
const SIDEWAYS: [Vec3; 2] = [Vec3::Y, Vec3::Z];
const FORWARD: [Vec3; 2] = [Vec3::X, Vec3::Y];

struct Body<'a> {
    skeleton: &'a Skeleton,
    humanoid: &'a Humanoid,
    shell: Surface,
    dark: Surface,
    marks: Surface,
}

pub(super) fn meshes(skeleton: &Skeleton, humanoid: &Humanoid) -> Result<Vec<SkinnedMesh>, Error> {
    let mut body =
        Body { skeleton, humanoid, shell: Surface::default(), dark: Surface::default(), marks: Surface::default() };
    body.trunk();
    for side in Side::BOTH {
        body.arm(side);
        body.leg(side);
    }
    body.marks();
    let bind = |joint| SkinJoint { joint, inverse_bind: skeleton.rest_model().matrix(joint).inverse() };
    let mesh = |(name, surface, color): (&str, Surface, [f32; 4])| {
        let skin = skeleton.joints().map(bind).collect();
        SkinnedMesh::new(skeleton, name, surface.vertices, surface.triangles, skin, Material::new(name, color))
    };
    let parts = [
        ("shell", body.shell, [0.9, 0.52, 0.04, 1.0]),
        ("joints", body.dark, [0.025, 0.025, 0.03, 1.0]),
        ("marks", body.marks, [0.9, 0.88, 0.8, 1.0]),
    ];
    parts.into_iter().map(mesh).collect()
}

/// Rings up the middle of the body, from rows of height, forward shift, half width and half depth.
fn column(rows: &[[f32; 4]]) -> Vec<Ring> {
    rows.iter().map(|&[y, z, width, depth]| (vec3(0.0, y, z), width, depth)).collect()
}

impl Body<'_> {
    fn at(&self, joint: JointId) -> Vec3 {
        self.skeleton.rest_model().position(joint)
    }

    /// Rings along a bone, from rows of fraction and two radii.
    fn along(&self, from: JointId, to: JointId, rows: &[[f32; 3]]) -> Vec<Ring> {
        rows.iter().map(|&[t, a, b]| (self.at(from).lerp(self.at(to), t), a, b)).collect()
    }

    fn trunk(&mut self) {
        let spine = [Role::Hips, Role::Spine, Role::Chest, Role::UpperChest, Role::Neck, Role::Head];
        let [hips, waist, ribs, chest, neck, head] = spine.map(|role| self.humanoid.joint(role));
        let fade = |a, b, from: f32, to: f32, p: Vec3| (a, b, ((p.y - from) / (to - from)).clamp(0.0, 1.0));
        let pelvis = [
            [0.85, 0.0, 0.04, 0.06],
            [0.91, -0.008, 0.12, 0.108],
            [0.98, -0.008, 0.175, 0.118],
            [1.04, 0.0, 0.15, 0.104],
            [1.075, 0.0, 0.135, 0.095],
        ];
        self.shell.loft(&column(&pelvis), UPRIGHT, |_| rigid(hips));
        // The waist is a bellows, so that it can bend without tearing the shell.
        let pleat = |i: usize| {
            let bulge = if i.is_multiple_of(2) { 0.0 } else { 0.014 };
            [1.03 + 0.018 * i as f32, 0.0, 0.113 + bulge, 0.078 + bulge]
        };
        self.dark.loft(&column(&(0..12).map(pleat).collect::<Vec<_>>()), UPRIGHT, |p| {
            if p.y < 1.12 { fade(hips, waist, 1.05, 1.12, p) } else { fade(waist, ribs, 1.13, 1.2, p) }
        });
        let torso = [
            [1.165, 0.002, 0.13, 0.095],
            [1.21, 0.005, 0.143, 0.105],
            [1.31, 0.012, 0.168, 0.125],
            [1.41, 0.006, 0.185, 0.122],
            [1.48, -0.008, 0.175, 0.088],
            [1.52, -0.012, 0.075, 0.06],
        ];
        self.shell.loft(&column(&torso), UPRIGHT, |p| fade(ribs, chest, 1.22, 1.38, p));
        let collar = [
            [1.48, -0.012, 0.048, 0.048],
            [1.53, -0.01, 0.046, 0.046],
            [1.58, -0.004, 0.042, 0.044],
            [1.64, 0.0, 0.044, 0.046],
        ];
        self.dark.loft(&column(&collar), UPRIGHT, |p| {
            if p.y < 1.55 { fade(chest, neck, 1.5, 1.55, p) } else { fade(neck, head, 1.57, 1.62, p) }
        });
        let skull = [
            [1.565, 0.05, 0.03, 0.035],
            [1.6, 0.03, 0.064, 0.076],
            [1.67, 0.014, 0.082, 0.102],
            [1.745, 0.008, 0.086, 0.106],
            [1.8, 0.006, 0.055, 0.07],
        ];
        self.shell.loft(&column(&skull), UPRIGHT, |_| rigid(head));
        let nose = [[1.648, 0.112, 0.017, 0.017], [1.668, 0.112, 0.014, 0.016], [1.71, 0.103, 0.007, 0.008]];
        self.shell.loft(&column(&nose), UPRIGHT, |_| rigid(head));
        for side in Side::BOTH {
            self.dark.ball(vec3(0.033 * side.sign(), 1.703, 0.099), 0.012, head);
        }
    }

    fn arm(&mut self, side: Side) {
        let [upper, lower, hand] = self.humanoid.arm(side);
        for (joint, radius) in [(upper, 0.056), (lower, 0.04), (hand, 0.027)] {
            self.dark.ball(self.at(joint), radius, joint);
        }
        let rings = self.along(
            upper,
            lower,
            &[[0.06, 0.052, 0.052], [0.22, 0.06, 0.058], [0.6, 0.052, 0.05], [0.91, 0.042, 0.042]],
        );
        self.shell.loft(&rings, SIDEWAYS, |_| rigid(upper));
        let rings = self.along(
            lower,
            hand,
            &[[0.09, 0.039, 0.04], [0.3, 0.046, 0.049], [0.7, 0.033, 0.037], [0.94, 0.026, 0.031]],
        );
        self.shell.loft(&rings, SIDEWAYS, |_| rigid(lower));
        let palm = [[0.012, 0.02, 0.03], [0.04, 0.021, 0.045], [0.08, 0.017, 0.047], [0.1, 0.013, 0.044]];
        let rings = palm.map(|[x, a, b]| (self.at(hand) + Vec3::X * x * side.sign(), a, b));
        self.shell.loft(&rings, SIDEWAYS, |_| rigid(hand));
        for finger in Finger::ALL {
            let joints = finger.roles(side).map(|role| self.humanoid.joint(role));
            let bone = self.at(joints[1]) - self.at(joints[0]);
            let radius = if finger == Finger::Thumb { 0.0125 } else { 0.0102 };
            for joint in joints {
                self.dark.ball(self.at(joint), radius * 0.95, joint);
                let rings = [0.05, 0.3, 0.7, 0.95].map(|t| (self.at(joint) + bone * t, radius, radius));
                self.shell.loft(&rings, [Vec3::Y, bone.cross(Vec3::Y).normalize()], |_| rigid(joint));
            }
        }
    }

    fn leg(&mut self, side: Side) {
        let [thigh, calf, foot] = self.humanoid.leg(side);
        let toes = self.humanoid.joint(Role::LeftToes.on(side));
        for (joint, radius) in [(thigh, 0.072), (calf, 0.054), (foot, 0.038)] {
            self.dark.ball(self.at(joint), radius, joint);
        }
        let rings = self.along(
            thigh,
            calf,
            &[[0.05, 0.072, 0.078], [0.2, 0.086, 0.094], [0.6, 0.072, 0.08], [0.93, 0.054, 0.058]],
        );
        self.shell.loft(&rings, UPRIGHT, |_| rigid(thigh));
        let rings = self.along(
            calf,
            foot,
            &[[0.07, 0.051, 0.054], [0.3, 0.06, 0.068], [0.68, 0.042, 0.046], [0.95, 0.035, 0.038]],
        );
        self.shell.loft(&rings, UPRIGHT, |_| rigid(calf));
        let x = self.at(foot).x;
        let shoe = |[z, width, height]: [f32; 3]| (vec3(x, height, z), width, height);
        let rings =
            [[-0.072, 0.034, 0.034], [-0.02, 0.046, 0.044], [0.05, 0.048, 0.036], [0.125, 0.053, 0.025]].map(shoe);
        self.shell.loft(&rings, FORWARD, |_| rigid(foot));
        let rings = [[0.11, 0.05, 0.023], [0.15, 0.053, 0.022], [0.195, 0.036, 0.016]].map(shoe);
        self.dark.loft(&rings, FORWARD, |_| rigid(toes));
    }

    fn marks(&mut self) {
        let mut places = vec![(vec3(0.0, 1.36, 0.0), Vec3::Z, 0.045), (vec3(0.0, 1.36, 0.0), Vec3::NEG_Z, 0.06)];
        for out in Side::BOTH.map(|side| Vec3::X * side.sign()) {
            places.push((vec3(0.0, 1.71, 0.008), out, 0.034));
            places.push((out * 0.095 + Vec3::Y * 0.76, out, 0.036));
        }
        for (centre, normal, radius) in places {
            for quarter in 0..4_usize {
                let surface = if quarter.is_multiple_of(2) { &mut self.dark } else { &mut self.marks };
                surface.decal(&self.shell, centre, normal, radius, quarter);
            }
        }
    }
}
