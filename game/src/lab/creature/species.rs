//! What all soft creatures share: skeleton, mesh, clips, graphs, solvers and ragdoll.

use super::face;
use crate::Error;
use crate::lab::canvas::WHITE;
use crate::lab::sculpt::{Sculpt, limb};
use crate::view::Mesh;
use sinew_anim_graph::{Assets, Graph, GraphDef};
use sinew_ik::{Chain, ChainSolver, Method, Walker};
use sinew_ragdoll::{BodyDef, Capsule, Limit, RagdollDef};
use sinew_rig::glam::{Affine3A, Quat, Vec3, vec3};
use sinew_rig::{Clip, JointId, Skeleton, Transform};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

pub const HEAD_RADIUS: f32 = 0.22;
/// From the head's joint to its middle, in metres.
pub const HEAD_CENTRE: Vec3 = vec3(0.0, 0.18, 0.0);
/// The length of a leg, by which a creature without legs is lower, in metres.
const LEG: f32 = 0.2;
const DARK: [f32; 4] = [0.45, 0.45, 0.45, 1.0];
const LIGHT: [f32; 4] = [1.5, 1.5, 1.5, 1.0];

/// Pairs are left, then right.
pub struct Species {
    pub skeleton: Skeleton,
    pub mesh: Arc<Mesh>,
    pub faces: [[Arc<Mesh>; 4]; face::SETS],
    /// With legs, and without.
    pub graphs: [Graph; 2],
    pub walker: Walker,
    pub arms: [Chain; 2],
    pub ragdoll: RagdollDef,
    pub ears: [JointId; 2],
    pub head: JointId,
    pub belly: JointId,
}

impl Species {
    pub fn new() -> Result<Self, Error> {
        let mut builder = Skeleton::builder();
        let root = builder.joint("root", None, Transform::IDENTITY);
        let spine = [("body", 0.42), ("chest", 0.1), ("head", 0.12)].map(|(name, up)| (name.into(), Vec3::Y * up));
        let [body, chest, head] = limb(&mut builder, root, spine);
        let [belly] = limb(&mut builder, body, [("belly".into(), vec3(0.0, -0.03, 0.15))]);
        let [left, right] = [("l", 1.0), ("r", -1.0)].map(|(side, x)| {
            let joint = |name: &str, step: Vec3| (format!("{name}_{side}"), step * vec3(x, 1.0, 1.0));
            let arm = [
                joint("shoulder", vec3(0.16, 0.04, 0.0)),
                joint("arm", vec3(0.08, -0.02, 0.0)),
                joint("elbow", vec3(0.065, -0.05, 0.0)),
                joint("forearm", vec3(0.04, -0.07, 0.01)),
                joint("hand", vec3(0.02, -0.075, 0.02)),
            ];
            let leg = [
                joint("hip", vec3(0.1, -0.14, 0.0)),
                joint("knee", vec3(0.0, -0.12, 0.02)),
                joint("foot", vec3(0.0, -0.12, -0.02)),
            ];
            let ear = [joint("ear", vec3(0.12, 0.35, 0.0))];
            (limb(&mut builder, chest, arm), limb(&mut builder, body, leg), limb(&mut builder, head, ear)[0])
        });
        let skeleton = builder.build()?;

        let mut sculpt = Sculpt::new(&skeleton);
        let trunk = Affine3A::from_scale_rotation_translation(vec3(0.23, 0.24, 0.23), Quat::IDENTITY, Vec3::Y * 0.44);
        let flab = |at: Vec3| (body, belly, (1.4 - at.distance(vec3(0.0, 0.38, 0.22)) / 0.2).clamp(0.0, 1.0));
        sculpt.add(Mesh::capsule(0.0, 1.0), trunk, WHITE, flab);
        let tummy = Affine3A::from_scale_rotation_translation(Vec3::splat(0.17), Quat::IDENTITY, vec3(0.0, 0.41, 0.09));
        sculpt.add(Mesh::capsule(0.0, 1.0), tummy, LIGHT, flab);
        sculpt.blob(head, HEAD_CENTRE, Vec3::splat(HEAD_RADIUS), WHITE);
        let ball = |joint: JointId, centre: Vec3, radius: f32, mass: f32| {
            BodyDef::new(skeleton.name(joint), Capsule::new(centre, centre, radius), mass)
        };
        let mut bodies = vec![
            ball(body, Vec3::NEG_Y * 0.08, 0.17, 6.0),
            ball(head, HEAD_CENTRE, 0.18, 0.8).with_limit(Limit::cone(Vec3::Y, 0.3, 0.2)),
        ];
        for (arm, leg, ear) in [left, right] {
            sculpt.bones(&arm, 0.032, WHITE);
            sculpt.blob(arm[4], Vec3::ZERO, Vec3::splat(0.055), LIGHT);
            sculpt.bones(&leg, 0.045, WHITE);
            sculpt.blob(leg[2], Vec3::Z * 0.035, vec3(0.06, 0.04, 0.095), DARK);
            sculpt.blob(ear, Vec3::Y * 0.13, vec3(0.055, 0.16, 0.028), WHITE);
            sculpt.blob(ear, vec3(0.0, 0.14, 0.014), vec3(0.032, 0.11, 0.02), DARK);
            for (from, to, swing) in [(arm[0], arm[2], 2.2), (arm[2], arm[4], 1.5), (leg[0], leg[2], 0.8)] {
                let bone = skeleton.rest_model().position(to) - skeleton.rest_model().position(from);
                let shape = Capsule::reaching(bone, 0.035);
                bodies.push(BodyDef::new(skeleton.name(from), shape, 0.8).with_limit(Limit::cone(bone, swing, 0.6)));
            }
            bodies.push(ball(arm[4], Vec3::ZERO, 0.05, 0.8).with_limit(Limit::cone(Vec3::NEG_Y, 0.6, 0.3)));
        }

        let shoulders = [left.0[0], right.0[0]];
        let clips = clips(&skeleton, [body, chest, head], shoulders)?;
        let graph = GraphDef::from_ron(include_str!("../../../data/lab/creature.graph.ron"))?;
        let legless = GraphDef::from_ron(include_str!("../../../data/lab/legless.graph.ron"))?;
        let assets = Assets::new(&skeleton).with_clips(clips).with_graph("creature", &graph);
        let rubber = |arm: [JointId; 5]| {
            Chain::new(&skeleton, arm[0], arm[4]).map(|chain| chain.with_solver(ChainSolver::new(Method::Fabrik)))
        };
        Ok(Self {
            mesh: sculpt.finish(),
            faces: face::patches(HEAD_RADIUS),
            graphs: [Graph::new(&graph, &assets)?, Graph::new(&legless, &assets)?],
            walker: Walker::new(&skeleton, body, [left.1, right.1].map(|leg| (leg[0], leg[2])))?
                .with_hop(0.025)?
                .with_sway(0.025)?,
            arms: [rubber(left.0)?, rubber(right.0)?],
            ragdoll: RagdollDef::new(&skeleton, bodies)?,
            ears: [left.2, right.2],
            head,
            belly,
            skeleton,
        })
    }
}

fn clips(skeleton: &Skeleton, [body, chest, head]: [JointId; 3], shoulders: [JointId; 2]) -> Result<[Clip; 3], Error> {
    let rest = skeleton.rest_pose().translation(body);
    let breathe = Clip::builder(skeleton, "breathe", 2.0).poses(30.0, |time, pose| {
        let _ = pose.set_rotation(chest, Quat::from_rotation_x(0.05 * (PI * time).sin()));
    });
    let hop = Clip::builder(skeleton, "hop", 0.5).poses(60.0, |time, pose| {
        let height = (TAU * time).sin();
        let _ = pose.set_translation(body, rest + Vec3::Y * (0.16 * height - LEG));
        let _ = pose.set_rotation(body, Quat::from_rotation_x(0.08 + 0.1 * (2.0 * TAU * time).sin()));
        for (shoulder, side) in shoulders.into_iter().zip([1.0, -1.0]) {
            let _ = pose.set_rotation(shoulder, Quat::from_rotation_z(side * (0.9 - 0.6 * height)));
        }
    });
    let mock = Clip::builder(skeleton, "mock", 2.0).poses(60.0, |time, pose| {
        let wag = (2.5 * TAU * time).sin();
        let _ = pose.set_rotation(head, Quat::from_rotation_z(0.2 * wag));
        for (shoulder, side) in shoulders.into_iter().zip([1.0, -1.0]) {
            let _ = pose.set_rotation(shoulder, Quat::from_rotation_z(side * 1.3 + 0.4 * wag));
        }
    });
    Ok([breathe.build()?, hop.build()?, mock.build()?])
}
