//! The figures of `sinew-ik`. The walk, the chains and the threats are the scenes that its tests assert on.

#[path = "../../../ik/tests/ik/scenes.rs"]
#[expect(missing_docs, missing_debug_implementations, reason = "test code, shared with the criterion target")]
pub mod scenes;

use crate::{Report, workload};
use scenes::{Blow, DT, Defender, Footwork, Random, Terrain, Walk};
use sinew_ik::glam::{Affine3A, Quat, Vec3};
use sinew_ik::{Aim, Chain, ChainSolver, Feet, FeetState, GuardState, Limb, Method, Target, TwoBone};
use sinew_rig::{JointId, ModelPose, Pose, Skeleton, mannequin};
use std::hint::black_box;

const LEG: [JointId; 3] = [JointId::new(50), JointId::new(51), JointId::new(52)];

/// The two-bone workload: the check pose's left leg and its 1024 targets.
#[derive(Debug)]
pub struct Leg {
    /// The workload's skeleton.
    pub skeleton: Skeleton,
    /// The check pose.
    pub pose: Pose,
    /// The targets, in model space.
    pub targets: Vec<Vec3>,
    model: ModelPose,
}

impl Default for Leg {
    fn default() -> Self {
        let skeleton = workload::skeleton();
        let (pose, mut model) = (workload::check_pose(&skeleton), ModelPose::new(&skeleton));
        let _ = model.update(&skeleton, &pose);
        Self { targets: workload::leg_targets(&skeleton), skeleton, pose, model }
    }
}

impl Leg {
    /// ozz's job: from three model-space matrices, the knee's hinge +X and the pole +Z, to two local corrections.
    #[inline]
    pub fn corrections(&self, target: Vec3) -> [Quat; 2] {
        let [hip, knee, ankle] = LEG.map(|joint| self.model.affine(joint));
        let limb = Limb::new(hip.translation.into(), knee.translation.into(), ankle.translation.into());
        limb.hinge(knee.transform_vector3(Vec3::X)).solve(Target::at(target).pole(Vec3::Z)).local(&hip, &knee)
    }

    /// The same leg as a solver that reads and writes the local pose.
    pub fn solver(&self) -> TwoBone {
        let limb = TwoBone::new(&self.skeleton, LEG[0], LEG[1], LEG[2])
            .and_then(|limb| limb.with_hinge(&self.skeleton, Vec3::X));
        limb.expect("the workload has this leg")
    }

    /// The worst miss of a target within the leg's length by either way in, by forward kinematics, in metres.
    fn worst_miss(&self) -> f32 {
        let (solver, hip) = (self.solver(), self.model.position(LEG[0]));
        let miss = |&target: &Vec3| {
            let (mut corrected, mut solved) = (self.pose.clone(), self.pose.clone());
            for (joint, correction) in LEG.into_iter().zip(self.corrections(target)) {
                let _ = corrected.set_rotation(joint, corrected.rotation(joint) * correction);
            }
            let _ = solver.solve(&mut solved, Target::at(target).pole(Vec3::Z));
            [corrected, solved]
                .map(|pose| target.distance(pose.model_affine(&self.skeleton, LEG[2]).translation.into()))
        };
        self.targets.iter().filter(|target| target.distance(hip) <= 0.45 + 0.42).flat_map(miss).fold(0.0, f32::max)
    }
}

pub(super) fn measure(report: &mut Report) {
    two_bone(report);
    report.add("ik.chain.solved_percent", scenes::chains_solved(ChainSolver::default(), 10_000), "%");
    for (name, method) in [("ccd", Method::Ccd), ("fabrik", Method::Fabrik)] {
        report.add(
            format!("ik.chain.{name}_solved_percent"),
            scenes::chains_solved(ChainSolver::new(method), 1000),
            "%",
        );
    }
    let mut random = Random(8);
    let chains: Vec<_> = (0..500).map(|_| scenes::limited_chain(&mut random)).collect();
    report.time("ik.chain", chains.len(), || {
        for &(mut links, target) in &chains {
            let _ = black_box(ChainSolver::default().solve(&mut links, target));
        }
    });
    feet(report);
    guards(report);
}

fn two_bone(report: &mut Report) {
    let leg = Leg::default();
    report.race("ik.two_bone", "ozz", "two_bone", 20 * leg.targets.len(), || {
        for &target in (0..20).flat_map(|_| &leg.targets) {
            black_box(black_box(&leg).corrections(target));
        }
    });
    // This also finds the leg in model space and writes the pose, which ozz's job leaves to its caller.
    let (solver, mut pose) = (leg.solver(), leg.pose.clone());
    report.race("ik.two_bone_on_pose", "ozz", "two_bone", 5 * leg.targets.len(), || {
        for &target in (0..5).flat_map(|_| &leg.targets) {
            assert!(solver.solve(black_box(&mut pose), Target::at(target).pole(Vec3::Z)).is_ok());
        }
    });
    // As feet and hands are placed: the end is turned too, and the animation says where the knee points.
    report.time("ik.two_bone_with_rotation", 5 * leg.targets.len(), || {
        for &target in (0..5).flat_map(|_| &leg.targets) {
            assert!(solver.solve(black_box(&mut pose), Target::at(target).rotation(Quat::IDENTITY)).is_ok());
        }
    });
    report.add("ik.two_bone.error_mm", leg.worst_miss() * 1e3, "mm");
}

/// The mannequin walks up and down 17 cm stairs and a 30° slope, at three headings and at paces up to 10% off the
/// animation's, with contact judged by the solver. Each figure is that of the worst of the four terrains.
fn feet(report: &mut Report) {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let walk = Walk::new(&skeleton, &humanoid);
    let (mut slide, mut planted) = (0.0_f32, 1.0_f64);
    for terrain in Terrain::ALL {
        let Footwork { slide: travel, stance, grounded, planted: locked, .. } = walk.over(terrain);
        assert!(
            2 * locked > stance,
            "slide is measured while the solver says that a foot is planted, so it must say so"
        );
        (slide, planted) = (slide.max(travel), planted.min(f64::from(grounded) / f64::from(stance)));
    }
    report.add("ik.foot.slide_mm", slide * 1e3, "mm");
    report.add("ik.foot.planted_percent", planted * 100.0, "%");
}

/// The worst of a shield on the forearm, a shield in the hand and a sword, each against 2000 blows; see [`Defender`].
fn guards(report: &mut Report) {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let defenders = ["shield_l", "grip_l", "grip_r"].map(|socket| Defender::new(&skeleton, &humanoid, socket));
    report.add("ik.guard.covered_percent", defenders.iter().map(|d| d.covered(2000)).fold(100.0, f32::min), "%");

    let valid = "the mannequin is a humanoid";
    let (feet, look) =
        (Feet::humanoid(&skeleton, &humanoid).expect(valid), Aim::look(&skeleton, &humanoid).expect(valid));
    let spine = Chain::new(&skeleton, "spine_01", "head").expect(valid);
    let (blow, mut pose) = (Blow::random(&mut Random(1)), Pose::new(&skeleton));
    let (mut feet_state, mut guard_states) = (FeetState::default(), [GuardState::default(); 3]);
    report.allocations("ik.tick", || {
        let _ = feet.update(&mut feet_state, &mut pose, Affine3A::IDENTITY, DT, |ray| Terrain::Slope(30.0).cast(ray));
        let _ = spine.solve(&mut pose, Vec3::new(0.0, 1.5, 0.2));
        let _ = look.solve(&mut pose, blow.point, 1.0);
        for (defender, state) in defenders.iter().zip(&mut guard_states) {
            let _ = defender.guard.update(state, &mut pose, Some(blow.threat()), DT);
        }
    });
    for (name, index) in [("ik.shield", 0), ("ik.sword", 2)] {
        report.time(name, 500, || {
            for _ in 0..500 {
                let _ = pose.copy_from(&defenders[index].ready);
                let _ = defenders[index].guard.update(
                    &mut guard_states[index],
                    &mut pose,
                    Some(black_box(blow.threat())),
                    DT,
                );
            }
        });
    }
}
