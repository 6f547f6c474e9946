use std::sync::LazyLock;

use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3};
use sinew_ik::rig::{Pose, Side, Skeleton, Transform, mannequin};
use sinew_ik::*;

use crate::rigs::*;
use crate::scenes::{DT, Defender, Terrain};

fn wild() -> impl Strategy<Value = f32> + Clone {
    let odd = [0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30, 1e14, 1e9, 1e-30, -1.0];
    prop_oneof![3 => -1f32..1.0, 1 => prop::sample::select(odd.to_vec())]
}

fn wild_vector() -> impl Strategy<Value = Vec3> {
    [wild(), wild(), wild()].prop_map(Vec3::from)
}

/// Whether a state's debug text shows only finite numbers.
fn is_clean(state: &impl std::fmt::Debug) -> bool {
    let text = format!("{state:?}");
    !text.contains("NaN") && !text.contains("inf")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1024, ..config() })]

    #[test]
    fn plain_solvers_stay_finite(a in wild_vector(), b in wild_vector(), c in wild_vector(), x in wild(), y in wild()) {
        let target = Target::at(a).pole(b).weight(x).soften(y).stretch(y);
        let bend = Limb::new(Vec3::ZERO, Vec3::X, Vec3::ONE).hinge(c).solve(target);
        prop_assert!(is_clean(&bend));
        prop_assert!(a.is_finite() || bend.status == Status::BadNumber);
        let bend = Limb::new(a, b, c).solve(Vec3::splat(x));
        prop_assert!(bend.upper.is_normalized() && bend.lower.is_normalized());
        for method in [Method::LeastSquares, Method::Ccd, Method::Fabrik] {
            let mut links = [Vec3::Y, c, Vec3::ZERO, Vec3::X].map(|bone| Link::new(Quat::IDENTITY, bone));
            let _ = ChainSolver::new(method).solve(&mut links, target);
            prop_assert!(links.iter().all(|link| link.rotation.is_normalized()));
        }
        let mut pivots = [Pivot::new(Vec3::ZERO, 1.0), Pivot::new(c, y)];
        let _ = Sight::new(Vec3::Y, b).aim(&mut pivots, a, x);
        prop_assert!(pivots.iter().all(|pivot| pivot.turn.is_normalized()));
        prop_assert!(shared_reach([(a, x), (Vec3::X, y)], [b, c]).is_finite());
    }

    #[test]
    fn a_pose_stays_finite_and_a_refusal_leaves_it_alone(a in wild_vector(), b in wild_vector(), x in wild(), y in wild()) {
        static RIG: LazyLock<(Skeleton, Grip, Aim, Chain, Controls)> = LazyLock::new(|| {
            let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
            let [left, right] = Side::BOTH.map(|side| TwoBone::arm(&skeleton, &humanoid, side).unwrap());
            let grip = Grip::new(right, Transform::IDENTITY, left, Transform::from_translation(Vec3::Y * 0.2)).unwrap();
            let (aim, chain) = (Aim::look(&skeleton, &humanoid).unwrap(), Chain::new(&skeleton, "head", "pelvis").unwrap());
            let controls = Controls::new(&skeleton);
            (skeleton, grip, aim, chain, controls)
        });
        let ((skeleton, grip, aim, chain, controls), turn) = (&*RIG, Quat::from_vec4(b.extend(y)));
        let [hand, neck] = ["hand_l", "neck_01"].map(|name| skeleton.joint(name).unwrap());
        let target = Target::at(a).rotation(turn).pole_at(b).weight(x).soften(y).stretch(y);
        let calls: [&dyn Fn(&mut Pose) -> Status; 6] = [
            &|pose| grip.solve(pose, Transform::new(a, turn), x),
            &|pose| aim.solve(pose, a, x),
            &|pose| chain.solve(pose, target),
            // The first goes through a `TwoBone`, and the second moves the joint itself.
            &|pose| controls.drag(pose, hand, target),
            &|pose| controls.drag(pose, neck, target),
            &|pose| controls.turn(pose, neck, Quat::from_vec4(a.extend(x))),
        ];
        for (index, call) in calls.iter().enumerate() {
            let mut pose = Pose::new(skeleton);
            let status = call(&mut pose);
            prop_assert!(a.is_finite() || status == Status::BadNumber, "call {index}: {status:?}");
            prop_assert!(status.is_ok() || &pose == skeleton.rest_pose(), "call {index}: {status:?}");
            let mut matrices = skeleton.rest_model().matrices().to_vec();
            chain.stretch_skin(&pose, &mut matrices);
            prop_assert!(is_clean(&(grip.weapon(&pose), aim.ray(&pose))) && matrices.iter().all(|matrix| matrix.is_finite()));
            prop_assert_eq!(call(&mut Pose::identity(3)), Status::Mismatch);
        }
        prop_assert!(a.is_finite() || controls.pick(skeleton.rest_model(), a, b).is_none());
    }

    #[test]
    fn plain_states_stay_finite(a in wild_vector(), b in wild_vector(), c in wild_vector(), x in wild(), dt in wild()) {
        let rest = Arm::new([0.0, 0.3, 0.6].map(|x| Vec3::X * x), [Quat::IDENTITY; 3]);
        let held = [Held::sword(Vec3::ZERO, Vec3::Z), Held::shield_in_hand(Vec3::ZERO, Vec3::X, 0.3), Held::shield_on_forearm(Vec3::ZERO, Vec3::Y, 0.3)];
        let guards = held.map(|held| ArmGuard::new(&rest, Vec3::Z, Vec3::X, held).unwrap());
        let gait = Gait::new(&[Vec3::X, Vec3::NEG_X], 1.0).unwrap();
        let mut states = <(FeetState, GaitState, HandRestState, [GuardState; 3])>::default();
        let tame = (Vec3::Y, Vec3::Y * 0.1, Vec3::Y, 1.0, DT);
        for (a, b, c, x, dt) in [tame, (a, b, c, x, dt), (a, b, c, x, DT), tame] {
            let _ = states.0.set_weight(x);
            let _ = states.0.carry(Affine3A::from_scale_rotation_translation(c.with_x(1.0), Quat::IDENTITY, b));
            let _ = states.0.carry(Affine3A::from_translation(b));
            let mut feet = [Foot::new(a, b, [b, c], x)];
            let status = FootPlanter::default().update(&mut states.0, &mut feet, b, c, dt, |ray| Some(ray.hit(x, c)));
            prop_assert!(status == Status::BadNumber || is_clean(&feet), "{feet:?}");
            let _ = gait.update(&mut states.1, Affine3A::from_scale_rotation_translation(Vec3::splat(x), Quat::IDENTITY, a), b, dt, |_| None);
            prop_assert!(is_clean(&states.2.update(a, x, Some(Surface::new(b, c)), dt)));
            for (guard, state) in guards.iter().zip(&mut states.3) {
                let mut arm = Arm::new([a, b, c + Vec3::X], [Quat::IDENTITY * x, Quat::IDENTITY, Quat::IDENTITY]);
                prop_assert!(guard.update(state, &mut arm, Some(Threat::new(c, a)), dt) == Status::BadNumber || is_clean(&arm), "{arm:?}");
                let mut arm = Arm::new([a, b, c + Vec3::X], rest.rotations);
                prop_assert!(guard.update(state, &mut arm, Some(Threat::new(c, a)), dt) == Status::BadNumber || is_clean(&arm), "{arm:?}");
            }
            prop_assert!(is_clean(&states), "{states:?}");
        }
    }

    #[test]
    fn states_stay_finite_and_recover(a in wild_vector(), b in wild_vector(), c in wild_vector(), dt in wild()) {
        let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
        let feet = Feet::humanoid(&skeleton, &humanoid).unwrap();
        let walker = Walker::new(&skeleton, "pelvis", [("thigh_l", "foot_l"), ("thigh_r", "foot_r")]).unwrap();
        let arm = TwoBone::arm(&skeleton, &humanoid, Side::Left).unwrap();
        let rest = HandRest::new(&skeleton, arm, Vec3::ZERO, Vec3::NEG_Y).unwrap();
        let guards = ["shield_l", "grip_r"].map(|socket| Defender::new(&skeleton, &humanoid, socket).guard);
        let mut states = <(FeetState, GaitState, HandRestState, [GuardState; 2])>::default();
        for (root, threat, dt) in [(Vec3::ZERO, Vec3::ONE, DT), (Vec3::ZERO, a, dt), (a, a, dt), (Vec3::ZERO, Vec3::ONE, DT)] {
            let (mut pose, root) = (Pose::new(&skeleton), Affine3A::from_translation(root));
            let _ = feet.update(&mut states.0, &mut pose, root, dt, |ray| Some(ray.hit(b.x, c)));
            let _ = walker.update(&mut states.1, &mut pose, root, b, dt, |ray| Some(ray.hit(b.x, c)));
            let _ = rest.update(&mut states.2, &mut pose, root, Some(Surface::new(b + Vec3::Y, c)), dt);
            for (guard, state) in guards.iter().zip(&mut states.3) {
                let _ = guard.update(state, &mut pose, Some(Threat::new(threat, b).blade(c)), dt);
            }
            prop_assert!(is_clean(&states), "{states:?}");
        }
        for _ in 0..40 {
            let _ = feet.update(&mut states.0, &mut Pose::new(&skeleton), Affine3A::IDENTITY, DT, |ray| Terrain::Slope(0.0).cast(ray));
        }
        prop_assert!(states.0.is_planted(0) && states.0.is_planted(1), "{:?}", states.0);
    }
}

#[test]
fn a_bad_step_is_reported_and_counts_as_none() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let feet = Feet::humanoid(&skeleton, &humanoid).unwrap();
    let walker = Walker::new(&skeleton, "pelvis", [("thigh_l", "foot_l"), ("thigh_r", "foot_r")]).unwrap();
    let rest =
        HandRest::new(&skeleton, TwoBone::arm(&skeleton, &humanoid, Side::Left).unwrap(), Vec3::ZERO, Vec3::NEG_Y)
            .unwrap();
    let guard = Defender::new(&skeleton, &humanoid, "grip_r").guard;
    let run = |dt: f32| {
        let (mut states, mut pose) =
            (<(FeetState, GaitState, HandRestState, GuardState)>::default(), Pose::new(&skeleton));
        let (root, near, ground) = (Affine3A::IDENTITY, Vec3::new(0.2, 1.3, 0.3), |ray| Terrain::Slope(10.0).cast(ray));
        let statuses = [DT, dt].map(|dt| {
            pose = Pose::new(&skeleton);
            [
                feet.update(&mut states.0, &mut pose, root, dt, ground),
                walker.update(&mut states.1, &mut pose, root, Vec3::Z, dt, ground),
                rest.update(&mut states.2, &mut pose, root, Some(Surface::new(near, Vec3::Y)), dt),
                guard.update(&mut states.3, &mut pose, Some(Threat::new(near, Vec3::NEG_Z)), dt),
            ]
        });
        (statuses[1], (states, pose))
    };
    for (bad, counts_as) in [(f32::NAN, 0.0), (f32::INFINITY, 0.0), (-1.0, 0.0), (f32::MAX, 10.0)] {
        let (statuses, result) = run(counts_as);
        assert!(statuses.into_iter().all(Status::is_ok), "{statuses:?}");
        assert_eq!(run(bad), ([Status::BadTime; 4], result), "{bad}");
    }
    let mut state = FeetState::default();
    assert_eq!(
        [state.set_weight(f32::NAN), state.carry(Affine3A::from_scale(Vec3::splat(2.0)))],
        [Status::BadNumber; 2]
    );
    assert_eq!((state.set_contact(usize::MAX, None), state), (Status::Mismatch, FeetState::default()));
}

#[test]
fn degenerate_limbs_and_targets_get_an_honest_status() {
    let limb = |lower: f32| Limb::new(Vec3::ZERO, Vec3::X * 0.3, Vec3::X * (0.3 + lower));
    assert_eq!(limb(0.0).solve(Vec3::Y * 0.3).status, Status::BadNumber);
    assert_eq!(limb(0.2).solve(Vec3::ZERO).status, Status::TooClose);
    for pole in [Vec3::X, Vec3::NEG_X, Vec3::ZERO] {
        let bend = limb(0.3).solve(Target::at(Vec3::X * 0.4).pole(pole));
        let tip = bend.upper * (Vec3::X * 0.3 + bend.lower * Vec3::X * 0.3);
        assert!(bend.status.is_reached() && tip.distance(Vec3::X * 0.4) < 1e-6);
    }
    let mut links = [Link::new(Quat::IDENTITY, Vec3::ZERO); 3];
    assert_eq!(ChainSolver::default().solve(&mut links, Vec3::X), Status::BadNumber);
    assert_eq!(ChainSolver::default().solve(&mut [], Vec3::X), Status::BadNumber);
}

#[test]
fn a_foreign_or_flattened_pose_is_left_alone() {
    let skeleton = mannequin::skeleton();
    let limb = TwoBone::new(&skeleton, "thigh_l", "calf_l", "foot_l").unwrap();
    let chain = Chain::new(&skeleton, "thigh_l", "foot_l").unwrap();
    let mut flat = Pose::new(&skeleton);
    let _ = flat.set_scale(skeleton.joint("root").unwrap(), Vec3::ZERO);
    for (original, status) in [(Pose::identity(60), Status::Mismatch), (flat, Status::BadNumber)] {
        let mut pose = original.clone();
        assert_eq!([limb.solve(&mut pose, Vec3::Y), chain.solve(&mut pose, Vec3::Y)], [status; 2]);
        assert_eq!(pose, original);
    }
}

#[test]
fn mistakes_in_a_definition_are_named() {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let mut settings = FeetSettings::default();
    settings.release_time = f32::NAN;
    let cases = [
        (TwoBone::new(&skeleton, "thigh_l", "calf_r", "foot_r").err(), "`thigh_l` and `calf_r` form no chain"),
        (TwoBone::new(&skeleton, "thigh_l", "calf_l", "foot_r").err(), "`calf_l` and `foot_r` form no chain"),
        (TwoBone::new(&skeleton, "thigh_l", "shin", "foot_l").err(), "no joint `shin`"),
        (Chain::new(&skeleton, "hand_l", "hand_r").err(), "`hand_l` and `hand_r` form no chain"),
        (Chain::new(&skeleton, "head", "head").err(), "form no chain"),
        (
            Chain::new(&skeleton, "pelvis", "head").unwrap().with_limit(&skeleton, "hand_l", Limit::FREE).err(),
            "`hand_l`",
        ),
        (
            Aim::new(&skeleton, [("head", 1.0), ("neck_01", 1.0)], "head", Vec3::ZERO, Vec3::Z).err(),
            "`head` and `neck_01`",
        ),
        (Guard::sword(&skeleton, &humanoid, "foot_l", Transform::IDENTITY, 0.0..1.0).err(), "`foot_l`"),
        (Guard::sword(&skeleton, &humanoid, "hand_l", Transform::IDENTITY, 1.0..1.0).err(), "blade: it is"),
        (Limit::hinge(Vec3::X, 1.0, 0.0).err(), "hinge max: it is 0"),
        (FootPlanter::new(settings).err(), "release_time: it is NaN"),
        (Gait::new(&[], 1.0).err(), "number of legs: it is 0"),
    ];
    for (error, expected) in cases {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}
