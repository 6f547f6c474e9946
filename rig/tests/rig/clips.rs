use crate::{assert_same_turn, chain, seeded};
use proptest::prelude::*;
use sinew_rig::glam::{Quat, Vec3};
use sinew_rig::strategy::{rotation, track, vector};
use sinew_rig::{Clip, ClipBuilder, JointId, Pose, Skeleton, Status, Track, Transform};
use std::f32::consts::PI;

const TOP: JointId = JointId::new(0);

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn a_clip_stays_within_its_tolerance(
        tracks in prop::collection::vec((track(vector(1.0)), track(rotation(PI)), track(vector(1.0).prop_map(|v| 1.0 + v * 0.2))), 1..11),
        tolerance in prop_oneof![Just(1e-2_f32), Just(1e-3), Just(2e-4)],
    ) {
        let skeleton = chain(tracks.len());
        let mut builder = Clip::builder(&skeleton, "random", 1.0).tolerance(tolerance);
        for (joint, (t, r, s)) in skeleton.joints().zip(tracks.clone()) {
            builder = builder.translation(joint, t).rotation(joint, r).scale(joint, s);
        }
        let clip = builder.build().unwrap();
        prop_assert!(clip.error() <= tolerance);
        let mut pose = Pose::new(&skeleton);
        for time in (0..=997).map(|step| step as f32 / 997.0) {
            let _ = clip.sample(time, &mut pose);
            let mut source = sinew_rig::glam::Affine3A::IDENTITY;
            for (joint, (t, r, s)) in skeleton.joints().zip(&tracks) {
                source *= Transform::new(t.sample(time).unwrap(), r.sample(time).unwrap()).with_scale(s.sample(time).unwrap()).to_affine();
                let error = pose.model_affine(&skeleton, joint).translation.distance(source.translation);
                prop_assert!(error <= tolerance + 4e-6 * source.translation.length(), "{joint:?} is {error} m off at {time} s");
                prop_assert_eq!(clip.sample_joint(joint, time), pose.get(joint));
            }
        }
    }
}

#[test]
fn cubic_keys_follow_the_closed_form() {
    // x = t³ from t = 0 to 2.
    let keys = [(0.0, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO), (2.0, Vec3::X * 12.0, Vec3::X * 8.0, Vec3::ZERO)];
    let clip = Clip::builder(&chain(1), "cube", 2.0).translation(TOP, Track::cubic(keys)).build().unwrap();
    for time in (0..=200).map(|step| step as f32 / 100.0) {
        assert!((clip.sample_joint(TOP, time).translation.x - time.powi(3)).abs() <= 1e-3);
    }
}

#[test]
fn two_linear_keys_turn_at_a_steady_speed() {
    let turn = Track::linear([(0.0, Quat::IDENTITY), (1.0, -Quat::from_rotation_z(3.0))]);
    let skeleton = chain(2);
    let clip = Clip::builder(&skeleton, "turn", 1.0).rotation(TOP, turn).build().unwrap();
    let mut pose = Pose::new(&skeleton);
    for time in (0..=100).map(|step| step as f32 / 100.0) {
        let _ = clip.sample(time, &mut pose);
        let expected = Vec3::new(1.0 + (3.0 * time).cos(), (3.0 * time).sin(), 0.0) * 0.3;
        assert!(pose.model_transform(&skeleton, JointId::new(1)).translation.distance(expected) <= 1e-3);
    }
}

#[test]
fn a_step_falls_exactly_on_its_key() {
    let steps = Track::step([(0.0, Vec3::ZERO), (0.37, Vec3::X), (1.0, Vec3::Y)]);
    let clip = Clip::builder(&chain(1), "steps", 1.0).translation(TOP, steps).build().unwrap();
    let expected = [
        (-5.0, Vec3::ZERO),
        (0.37_f32.next_down(), Vec3::ZERO),
        (0.37, Vec3::X),
        (1_f32.next_down(), Vec3::X),
        (1.0, Vec3::Y),
        (9.0, Vec3::Y),
    ];
    for (time, position) in expected {
        assert!(clip.sample_joint(TOP, time).translation.abs_diff_eq(position, 1e-4), "at {time} s");
    }
}

#[test]
fn long_travel_under_a_small_armature_keeps_its_tolerance() {
    let mut builder = Skeleton::builder();
    let armature = builder.joint("armature", None, Transform::IDENTITY.with_scale(Vec3::splat(0.01)));
    let hips = builder.joint("hips", Some(armature), Transform::IDENTITY);
    let skeleton = builder.build().unwrap();
    let centimetres = |time: f32| Vec3::Z * 300.0 * time * time;
    let clip =
        Clip::builder(&skeleton, "far", 10.0).poses(10.0, |t, pose| _ = pose.set_translation(hips, centimetres(t)));
    let clip = clip.build().unwrap();
    for time in (0..=100).map(|step| step as f32 / 10.0) {
        let (got, wanted) = (clip.sample_joint(hips, time).translation, centimetres(time));
        assert!(got.distance(wanted) <= 0.1, "{got} is not {wanted}");
    }
}

#[test]
fn a_clip_of_no_length_is_a_pose() {
    let (skeleton, turn) = (chain(2), Quat::from_rotation_y(1.0));
    let clip = Clip::builder(&skeleton, "pose", 0.0).rotation("j0", Track::constant(turn)).build().unwrap();
    let mut pose = Pose::identity(2);
    assert_eq!(clip.sample(3.0, &mut pose), Status::Ok);
    assert_same_turn(pose.rotation(TOP), turn);
    assert_eq!(pose.translation(JointId::new(1)), Vec3::X * 0.3);
    assert_eq!(clip.sample(f32::NAN, &mut pose), Status::BadTime);
    assert_eq!(clip.sample(0.0, &mut Pose::identity(3)), Status::Mismatch);
}

#[test]
fn events_are_sorted_and_curves_sampled() {
    let skeleton = chain(1);
    let builder = Clip::builder(&skeleton, "swing", 1.0).event("end", 1.0).window("cut", 0.2, 0.5).event("shout", 0.2);
    let clip = builder.curve("face", Track::step([(0.0, 1.0), (0.5, 3.0)])).build().unwrap();
    let copy = Clip::builder(&chain(4), "copy", 1.0).events_and_curves_of(&clip).build().unwrap();
    let events: Vec<_> = copy.events().iter().map(|event| (event.name.as_str(), event.time, event.end)).collect();
    assert_eq!(events, [("cut", 0.2, Some(0.5)), ("shout", 0.2, None), ("end", 1.0, None)]);
    assert_eq!([0.49, 0.5, f32::NAN].map(|time| copy.curve("face").unwrap().sample(time)), [1.0, 3.0, 1.0]);
}

#[test]
fn mistakes_are_named() {
    let skeleton = chain(2);
    let start = || Clip::builder(&skeleton, "wave", 1.0);
    let cases: [(ClipBuilder, &str); 9] = [
        (start().rotation("tail", Track::constant(Quat::IDENTITY)), "no joint `tail`"),
        (start().scale("j1", Track::linear([])), "scale of `j1`: it has no keys"),
        (start().translation("j1", Track::linear([(0.5, Vec3::X), (0.2, Vec3::X)])), "key 1 at 0.2 s comes before"),
        (start().translation("j0", Track::constant(Vec3::NAN)), "translation of `j0`: the value of key 0"),
        (start().window("cut", 0.5, 1.5), "event `cut`: 0.5 to 1.5 s"),
        (start().curve("a", Track::constant(0.0)).curve("a", Track::constant(1.0)), "curve `a`"),
        (start().tolerance(0.0), "tolerance"),
        (start().poses(f32::INFINITY, |_, _| {}), "rate"),
        (Clip::builder(&skeleton, "wave", f32::NAN), "clip `wave`, duration"),
    ];
    for (builder, expected) in cases {
        let message = builder.build().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
