//! Simple animations of the mannequin.

use super::*;

/// A pose of the mannequin in a few angles, in radians. Pairs are left, then right.
#[derive(Clone, Copy)]
pub struct Angles {
    pub pelvis: Vec3,
    /// Forward is positive, for the pelvis and for the spine as a whole.
    pub pitch: f32,
    pub spine: f32,
    /// Forward from hanging down.
    pub shoulders: [f32; 2],
    pub elbows: [f32; 2],
    pub hips: [f32; 2],
    pub knees: [f32; 2],
    pub ankles: [f32; 2],
}

pub const STANDING: Angles = Angles {
    pelvis: vec3(0.0, 0.972, 0.0),
    pitch: 0.0,
    spine: 0.03,
    shoulders: [0.0; 2],
    elbows: [0.3; 2],
    hips: [0.12; 2],
    knees: [0.22; 2],
    ankles: [-0.1; 2],
};

impl Angles {
    pub fn pose(&self) -> Pose {
        let mut pose = Pose::new(&MODEL.skeleton);
        let _ = pose.set_translation(MODEL.skeleton.find("pelvis").unwrap(), self.pelvis);
        let mut turn = |name: &str, rotation: Quat| {
            let _ = pose.set_rotation(MODEL.skeleton.find(name).unwrap(), rotation);
        };
        turn("pelvis", Quat::from_rotation_x(self.pitch));
        for name in ["spine_01", "spine_02", "spine_03"] {
            turn(name, Quat::from_rotation_x(self.spine / 3.0));
        }
        let names = [
            ["upperarm_l", "lowerarm_l", "thigh_l", "calf_l", "foot_l"],
            ["upperarm_r", "lowerarm_r", "thigh_r", "calf_r", "foot_r"],
        ];
        for (i, [shoulder, elbow, hip, knee, ankle]) in names.into_iter().enumerate() {
            let out = Side::BOTH[i].sign();
            turn(shoulder, Quat::from_rotation_x(-self.shoulders[i]) * Quat::from_rotation_z(-1.35 * out));
            turn(elbow, Quat::from_rotation_y(-self.elbows[i] * out));
            turn(hip, Quat::from_rotation_x(-self.hips[i]) * Quat::from_rotation_z(0.05 * out));
            turn(knee, Quat::from_rotation_x(self.knees[i]));
            turn(ankle, Quat::from_rotation_x(self.ankles[i]) * Quat::from_rotation_z(-0.05 * out));
        }
        pose
    }
}

/// Running at three strides in two seconds; `effort` goes from standing at 0 to a sprint at 1.
pub fn running(time: f32, effort: f32) -> Pose {
    let wave = |shift: f32| [0.0, 0.5].map(|side| (TAU * (1.5 * time + side + shift)).sin());
    let mut pose = STANDING.pose();
    let run = Angles {
        pelvis: vec3(0.0, 0.94 + 0.03 * (TAU * 3.0 * time).sin(), 0.0),
        pitch: 0.15,
        spine: 0.1,
        shoulders: wave(0.5).map(|w| 0.7 * w),
        elbows: [1.4; 2],
        hips: wave(0.0).map(|w| 0.4 + 0.7 * w),
        knees: wave(0.25).map(|w| 1.0 + 0.8 * w),
        ankles: [0.0; 2],
    };
    let _ = pose.mix(&run.pose(), effort);
    pose
}

/// The right arm, from raised at `t` = 0 through 150° to low at 1, eased at both ends.
pub fn swinging(t: f32) -> Pose {
    let t = t.clamp(0.0, 1.0);
    let shoulder = 2.7 - 150f32.to_radians() * t * t * (3.0 - 2.0 * t);
    Angles { shoulders: [0.0, shoulder], ..STANDING }.pose()
}

/// A plain get-up, `time` seconds in. It starts along the Z axis with the pelvis above the root.
pub fn getting_up(lying: Lying, time: f32) -> Pose {
    let key = |y: f32, pitch, spine, shoulders, elbows, hips, knees, ankles| Angles {
        pelvis: Vec3::Y * y,
        pitch,
        spine,
        shoulders,
        elbows,
        hips,
        knees,
        ankles,
    };
    let squat = key(0.48, 0.6, 0.5, [1.0; 2], [0.5; 2], [2.1; 2], [2.2; 2], [-0.7; 2]);
    let keys = match lying {
        Lying::Front => [
            key(0.13, FRAC_PI_2, -0.15, [-0.3; 2], [2.3; 2], [0.0; 2], [0.1; 2], [0.7; 2]),
            key(0.48, 1.4, 0.0, [1.4; 2], [0.2; 2], [1.4; 2], [1.6; 2], [0.6; 2]),
            squat,
            STANDING,
        ],
        Lying::Back => [
            key(0.13, -FRAC_PI_2, 0.1, [0.0; 2], [0.3; 2], [0.1; 2], [0.2; 2], [0.3; 2]),
            key(0.16, -0.5, 0.6, [-0.5; 2], [0.5; 2], [1.7; 2], [1.6; 2], [0.5; 2]),
            squat,
            STANDING,
        ],
    };
    let at = ((time - 0.2) / (GET_UP_SECONDS - 0.2) * 3.0).clamp(0.0, 2.9999);
    let (mut pose, t) = (keys[at as usize].pose(), at.fract());
    let _ = pose.mix(&keys[at as usize + 1].pose(), t * t * (3.0 - 2.0 * t));
    pose
}
