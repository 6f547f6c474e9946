//! Humanoids made to order, in the naming conventions of real files, and motion for them in closed form.
//!
//! The benchmarks measure these too.

mod motion;

pub use motion::worst_angle;

use sinew_rig::glam::{Quat, Vec3, vec3};
use sinew_rig::{Humanoid, JointId, Model, Role, Side, Skeleton, Transform};
use std::f32::consts::{FRAC_PI_2, PI};

/// Joint names, parted by commas. `-` is a joint that the rig lacks.
#[derive(Clone, Copy, Debug)]
pub struct Names {
    pub prefix: &'static str,
    /// Root, hips, head.
    pub centre: &'static str,
    pub spine: &'static str,
    pub neck: &'static str,
    /// Clavicle, upper arm, lower arm, hand, upper leg, lower leg, foot, toes; `*` is the side.
    pub limbs: &'static str,
    pub sides: [&'static str; 2],
    /// Five fingers; `*` is the side and `#` the joint's number.
    pub fingers: &'static str,
}

pub const MIXAMO: Names = Names {
    prefix: "mixamorig:",
    centre: "-,Hips,Head",
    spine: "Spine,Spine1,Spine2",
    neck: "Neck",
    limbs: "*Shoulder,*Arm,*ForeArm,*Hand,*UpLeg,*Leg,*Foot,*ToeBase",
    sides: ["Left", "Right"],
    fingers: "*HandThumb#,*HandIndex#,*HandMiddle#,*HandRing#,*HandPinky#",
};
pub const UNREAL: Names = Names {
    prefix: "",
    centre: "root,pelvis,head",
    spine: "spine_01,spine_02,spine_03,spine_04,spine_05",
    neck: "neck_01,neck_02",
    limbs: "clavicle_*,upperarm_*,lowerarm_*,hand_*,thigh_*,calf_*,foot_*,ball_*",
    sides: ["l", "r"],
    fingers: "thumb_0#_*,index_0#_*,middle_0#_*,ring_0#_*,pinky_0#_*",
};
pub const BLENDER: Names = Names {
    prefix: "",
    centre: "root,hips,head",
    spine: "spine,chest",
    neck: "-",
    limbs: "-,upper_arm.*,forearm.*,hand.*,thigh.*,shin.*,foot.*,toe.*",
    sides: ["L", "R"],
    fingers: "-",
};
pub const BIPED: Names = Names {
    prefix: "Bip01 ",
    centre: "-,Pelvis,Head",
    spine: "Spine,Spine1,Spine2,Spine3",
    neck: "Neck",
    limbs: "* Clavicle,* UpperArm,* Forearm,* Hand,* Thigh,* Calf,* Foot,* Toe0",
    sides: ["L", "R"],
    fingers: "* Finger0#,* Finger1#,* Finger2#,* Finger3#,* Finger4#",
};
pub const POSER: Names = Names {
    prefix: "",
    centre: "-,hip,head",
    spine: "abdomen",
    neck: "neck",
    limbs: "*Collar,*Shldr,*ForeArm,*Hand,*Thigh,*Shin,*Foot,-",
    sides: ["l", "r"],
    fingers: "*Thumb#,*Index#,*Mid#,*Ring#,*Pinky#",
};

/// A figure's proportions, rest pose and oddities.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub names: Names,
    /// Calls the joints `bone0`, `bone1` and so on instead.
    pub nameless: bool,
    /// Thigh, shin, upper arm and forearm, in metres before `size`.
    pub bones: [f32; 4],
    pub size: f32,
    /// How far the arms rest below level, the elbows are bent, and the legs are apart, in radians.
    pub droop: f32,
    pub elbows: f32,
    pub splay: f32,
    /// Bends every joint of the rest pose at random, by up to this angle about each axis.
    pub posed: f32,
    /// The turn about +Y from facing +Z.
    pub facing: f32,
    /// Other than 0, gives every joint random axes.
    pub seed: u32,
    /// Puts it under a node that is turned 90° about X and has this scale.
    pub armature: Option<f32>,
    pub twist_bones: bool,
    /// Hangs the feet from the top joint.
    pub loose_feet: bool,
    /// Hangs the thighs from the spine and the clavicles from the neck.
    pub biped: bool,
    pub ik_bones: bool,
}

impl Build {
    pub const fn of(names: Names) -> Self {
        Self {
            names,
            nameless: false,
            bones: [0.44, 0.42, 0.29, 0.26],
            size: 1.0,
            droop: 0.0,
            elbows: 0.0,
            splay: 0.0,
            posed: 0.0,
            facing: 0.0,
            seed: 0,
            armature: None,
            twist_bones: false,
            loose_feet: false,
            biped: false,
            ik_bones: false,
        }
    }

    /// The figure, with the roles that it was built with. `model.humanoid` is left for detection.
    pub fn figure(&self) -> Figure {
        let (skeleton, roles, axes) = Parts::of(*self).finish();
        Figure { roles: Humanoid::new(&skeleton, roles).unwrap(), model: Model::new(skeleton), build: *self, axes }
    }

    /// The skeleton alone, which may lack what a humanoid needs.
    pub fn skeleton(&self) -> Skeleton {
        Parts::of(*self).finish().0
    }
}

/// Five rigs that differ in rest pose, axes, scale and spine count.
pub const FIVE: [Build; 5] = [
    Build { armature: Some(0.01), seed: 1, facing: PI, ..Build::of(MIXAMO) },
    Build { droop: 0.84, elbows: 0.6, splay: 0.1, seed: 2, twist_bones: true, ik_bones: true, ..Build::of(UNREAL) },
    Build {
        bones: [0.2, 0.16, 0.24, 0.26],
        size: 3.0,
        armature: Some(100.0),
        seed: 3,
        loose_feet: true,
        posed: 0.3,
        ..Build::of(BLENDER)
    },
    Build { droop: 0.79, facing: FRAC_PI_2, seed: 4, biped: true, bones: [0.4, 0.46, 0.3, 0.24], ..Build::of(BIPED) },
    Build { droop: FRAC_PI_2, splay: 0.35, size: 0.5, ..Build::of(POSER) },
];

pub struct Figure {
    pub model: Model,
    pub roles: Humanoid,
    pub build: Build,
    /// Each joint's own axes, in the T-pose that faces +Z.
    axes: Vec<Quat>,
}

pub fn random(state: &mut u32) -> f32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    (*state >> 8) as f32 / (1 << 23) as f32 - 1.0
}

pub fn random_turn(state: &mut u32, most: f32) -> Quat {
    Quat::from_scaled_axis(vec3(random(state), random(state), random(state)) * most)
}

/// A joint in the T-pose.
struct Joint {
    name: String,
    role: Option<Role>,
    /// The joint that it moves with, and the one that it hangs from.
    follows: Option<usize>,
    parent: Option<usize>,
    at: Vec3,
    /// From the T-pose to the rest pose.
    bend: Quat,
}

struct Parts {
    build: Build,
    joints: Vec<Joint>,
}

impl Parts {
    fn of(build: Build) -> Self {
        let mut parts = Self { build, joints: Vec::new() };
        parts.lay_out();
        parts
    }

    /// Adds a joint unless its name is `-`, and gives the joint to continue from.
    fn add(&mut self, name: &str, role: Option<Role>, parent: Option<usize>, at: Vec3, bend: Quat) -> Option<usize> {
        if name == "-" {
            return parent;
        }
        let name = format!("{}{name}", self.build.names.prefix);
        self.joints.push(Joint { name, role, follows: parent, parent, at, bend });
        Some(self.joints.len() - 1)
    }

    fn lay_out(&mut self) {
        let (build, still) = (self.build, Quat::IDENTITY);
        let list = |names: &'static str| names.split(',').collect::<Vec<_>>();
        let (centre, spine, necks) = (list(build.names.centre), list(build.names.spine), list(build.names.neck));
        let [thigh, shin, upper_arm, forearm] = build.bones;
        let height = 0.08 + thigh + shin;
        let up = |y: f32| Vec3::Y * (height + y);
        let armature = self.add(if build.armature.is_some() { "Armature" } else { "-" }, None, None, Vec3::ZERO, still);
        let root = self.add(centre[0], None, armature, Vec3::ZERO, still);
        let hips = self.add(centre[1], Some(Role::Hips), root, up(0.06), still);
        let (mut chest, last) = (hips, spine.len() - 1);
        for (i, name) in spine.iter().enumerate() {
            let roles =
                [(0, Role::Spine), (if last > 1 { last / 2 } else { last }, Role::Chest), (last, Role::UpperChest)];
            let role = roles.into_iter().find(|role| role.0 == i).map(|role| role.1);
            chest = self.add(name, role, chest, up(0.15 + 0.3 * i as f32 / spine.len() as f32), still);
        }
        let (waist, mut neck) = (hips.map(|hips| hips + 1), chest);
        for (i, name) in necks.iter().enumerate() {
            neck = self.add(name, (i == 0).then_some(Role::Neck), neck, up(0.56 + 0.05 * i as f32), still);
        }
        let head = self.add(centre[2], Some(Role::Head), neck, up(0.67), still);
        self.add("HeadTop_End", None, head, up(0.87), still);

        for side in Side::BOTH {
            let named = |name: &str| name.replace('*', build.names.sides[side as usize]);
            let (names, s): (Vec<String>, _) = (list(build.names.limbs).into_iter().map(named).collect(), side.sign());
            let role = |role: Role| Some(role.on(side));
            let arm = |x: f32| up(0.5) + Vec3::X * s * x;
            let clavicle =
                self.add(&names[0], role(Role::LeftShoulder), if build.biped { neck } else { chest }, arm(0.04), still);
            let upper = self.add(
                &names[1],
                role(Role::LeftUpperArm),
                clavicle,
                arm(0.18),
                Quat::from_rotation_z(-s * build.droop),
            );
            let (elbow, wrist) = (0.18 + upper_arm, 0.18 + upper_arm + forearm);
            let lower = self.add(
                &names[2],
                role(Role::LeftLowerArm),
                upper,
                arm(elbow),
                Quat::from_rotation_y(-s * build.elbows),
            );
            let hand = self.add(&names[3], role(Role::LeftHand), lower, arm(wrist), still);
            for (i, (finger, name)) in sinew_rig::Finger::ALL.into_iter().zip(list(build.names.fingers)).enumerate() {
                let (base, bone) = match i {
                    0 => (vec3(0.025, 0.0, 0.03), vec3(0.024, 0.0, 0.024)),
                    _ => (vec3(0.09, 0.0, 0.05 - 0.02 * i as f32), Vec3::X * 0.03),
                };
                (0..3).fold(hand, |parent, n| {
                    let at = arm(wrist) + (base + bone * n as f32) * vec3(s, 1.0, 1.0);
                    self.add(
                        &named(name).replace('#', &(n + 1).to_string()),
                        Some(finger.roles(side)[n]),
                        parent,
                        at,
                        still,
                    )
                });
            }
            let (leg, splay) = (|y: f32, z: f32| vec3(0.1 * s, y, z), Quat::from_rotation_z(s * build.splay));
            let hip = self.add(
                &names[4],
                role(Role::LeftUpperLeg),
                if build.biped { waist } else { hips },
                leg(height, 0.0),
                splay,
            );
            let knee = self.add(&names[5], role(Role::LeftLowerLeg), hip, leg(0.08 + shin, 0.0), still);
            let flat = if build.splay > 0.25 { still } else { splay.conjugate() };
            let foot = self.add(&names[6], role(Role::LeftFoot), knee, leg(0.08, 0.0), flat);
            if let Some(foot) = foot.filter(|_| build.loose_feet) {
                self.joints[foot].parent = root;
            }
            self.add(&names[7], role(Role::LeftToes), foot, leg(0.02, 0.13), still);
            if build.twist_bones {
                self.add(&named("upperarm_twist_01_*"), None, upper, arm(0.18 + upper_arm / 3.0), still);
                self.add(&named("lowerarm_twist_01_*"), None, lower, arm(elbow + forearm / 2.0), still);
            }
            for (name, end) in [("ik_foot_*", foot), ("ik_hand_*", hand)].into_iter().filter(|_| build.ik_bones) {
                self.add(&named(name), None, root, self.joints[end.unwrap()].at, still);
                self.joints.last_mut().unwrap().follows = end;
            }
        }
    }

    fn finish(self) -> (Skeleton, Vec<(Role, JointId)>, Vec<Quat>) {
        let (build, joints) = (self.build, self.joints);
        let mut state = build.seed;
        let facing = Quat::from_rotation_y(build.facing);
        let (mut bent, mut axes): (Vec<Transform>, Vec<Quat>) = Default::default();
        for joint in &joints {
            let pose = if joint.role.is_some() { random_turn(&mut state, build.posed) } else { Quat::IDENTITY };
            let (above, from) =
                joint.follows.map_or((Transform::from_rotation(facing), Vec3::ZERO), |j| (bent[j], joints[j].at));
            bent.push(above * Transform::new((joint.at - from) * build.size, joint.bend * pose));
            axes.push(if build.seed == 0 { Quat::IDENTITY } else { random_turn(&mut state, 3.0) });
        }
        if build.armature.is_some() {
            axes[0] = facing.conjugate() * Quat::from_rotation_x(FRAC_PI_2);
        }
        let model = |i: usize| {
            bent[i] * Transform::from_rotation(axes[i]).with_scale(Vec3::splat(build.armature.unwrap_or(1.0)))
        };
        let mut builder = Skeleton::builder();
        for (i, joint) in joints.iter().enumerate() {
            let name = if build.nameless { format!("bone{i}") } else { joint.name.clone() };
            builder.joint(
                name,
                joint.parent.map(JointId::new),
                joint.parent.map_or(model(i), |p| model(p).inverse() * model(i)),
            );
        }
        let roles = joints.iter().enumerate().filter_map(|(i, joint)| Some((joint.role?, JointId::new(i))));
        (builder.build().unwrap(), roles.collect(), axes)
    }
}
