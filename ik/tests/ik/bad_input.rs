use proptest::prelude::*;
use sinew_ik::glam::{Affine3A, Quat, Vec3};
use sinew_ik::rig::{Pose, Side, Transform, mannequin};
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
        prop_assert!(a.is_finite() || bend.reach == Reach::Invalid);
        let bend = Limb::new(a, b, c).solve(Vec3::splat(x));
        prop_assert!(bend.upper.is_normalized() && bend.lower.is_normalized());
        for method in [Method::LeastSquares, Method::Ccd, Method::Fabrik] {
            let mut links = [Vec3::Y, c, Vec3::ZERO, Vec3::X].map(|bone| Link::new(Quat::IDENTITY, bone));
            ChainSolver::new(method).solve(&mut links, target);
            prop_assert!(links.iter().all(|link| link.rotation.is_normalized()));
        }
        let mut pivots = [Pivot::new(Vec3::ZERO, 1.0), Pivot::new(c, y)];
        Sight::new(Vec3::Y, b).aim(&mut pivots, a, x);
        prop_assert!(pivots.iter().all(|pivot| pivot.turn.is_normalized()));
        prop_assert!(shared_reach([(a, x), (Vec3::X, y)], [b, c]).is_finite());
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
            feet.update(&mut states.0, &mut pose, root, dt, |ray| Some(ray.hit(b.x, c)));
            walker.update(&mut states.1, &mut pose, root, b, dt, |ray| Some(ray.hit(b.x, c)));
            rest.update(&mut states.2, &mut pose, root, Some(Surface::new(b + Vec3::Y, c)), dt);
            for (guard, state) in guards.iter().zip(&mut states.3) {
                guard.update(state, &mut pose, Some(Threat::new(threat, b).blade(c)), dt);
            }
            prop_assert!(is_clean(&states), "{states:?}");
        }
        for _ in 0..40 {
            feet.update(&mut states.0, &mut Pose::new(&skeleton), Affine3A::IDENTITY, DT, |ray| Terrain::Slope(0.0).cast(ray));
        }
        prop_assert!(states.0.is_planted(0) && states.0.is_planted(1), "{:?}", states.0);
    }
}

#[test]
fn degenerate_limbs_and_targets_get_an_honest_status() {
    let limb = |lower: f32| Limb::new(Vec3::ZERO, Vec3::X * 0.3, Vec3::X * (0.3 + lower));
    assert_eq!(limb(0.0).solve(Vec3::Y * 0.3).reach, Reach::Invalid);
    assert_eq!(limb(0.2).solve(Vec3::ZERO).reach, Reach::TooClose);
    for pole in [Vec3::X, Vec3::NEG_X, Vec3::ZERO] {
        let bend = limb(0.3).solve(Target::at(Vec3::X * 0.4).pole(pole));
        let tip = bend.upper * (Vec3::X * 0.3 + bend.lower * Vec3::X * 0.3);
        assert!(bend.reach.is_reached() && tip.distance(Vec3::X * 0.4) < 1e-6);
    }
    let mut links = [Link::new(Quat::IDENTITY, Vec3::ZERO); 3];
    assert_eq!(ChainSolver::default().solve(&mut links, Vec3::X), Reach::Invalid);
    assert_eq!(ChainSolver::default().solve(&mut [], Vec3::X), Reach::Invalid);
}

#[test]
fn a_foreign_or_flattened_pose_is_left_alone() {
    let skeleton = mannequin::skeleton();
    let limb = TwoBone::new(&skeleton, "thigh_l", "calf_l", "foot_l").unwrap();
    let chain = Chain::new(&skeleton, "thigh_l", "foot_l").unwrap();
    let mut flat = Pose::new(&skeleton);
    flat.set_scale(skeleton.joint("root").unwrap(), Vec3::ZERO);
    for original in [Pose::identity(60), flat] {
        let mut pose = original.clone();
        assert_eq!([limb.solve(&mut pose, Vec3::Y), chain.solve(&mut pose, Vec3::Y)], [Reach::Invalid; 2]);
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
        (Chain::new(&skeleton, "pelvis", "head").unwrap().limit(&skeleton, "hand_l", Limit::FREE).err(), "`hand_l`"),
        (
            Aim::new(&skeleton, [("head", 1.0), ("neck_01", 1.0)], "head", Vec3::ZERO, Vec3::Z).err(),
            "`head` and `neck_01`",
        ),
        (Guard::sword(&skeleton, &humanoid, "foot_l", Transform::IDENTITY, 0.0..1.0).err(), "`foot_l`"),
        (Guard::sword(&skeleton, &humanoid, "hand_l", Transform::IDENTITY, 1.0..1.0).err(), "`blade`"),
        (Limit::hinge(Vec3::X, 1.0, 0.0).err(), "`hinge max` is 0"),
        (FootPlanter::new(settings).err(), "`release_time` is NaN"),
        (Gait::new(&[], 1.0).err(), "`number of legs` is 0"),
    ];
    for (error, expected) in cases {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}
