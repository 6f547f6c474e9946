//! How closely a standing character follows its animation, and what is shown of it.

use sinew_ragdoll::glam::{Quat, Vec3};
use sinew_ragdoll::physanim::Unreal;
use sinew_ragdoll::{BodyPart, Motor, Profile, State};
use sinew_rig::{Side, Transform};

use crate::stage::{self, DEF, DT, MODEL, STANDING, Stage, body, farthest};

fn apply(stage: &mut Stage, profile: &Profile, seconds: f32) {
    assert!(stage.ragdoll.set_motors(&DEF.motors(profile).unwrap(), seconds).is_ok());
}

/// How far the shown head is thrown by a blow on it.
fn throw_of_head(stage: &mut Stage) -> f32 {
    let (start, mut thrown) = (stage.center(BodyPart::Head), 0.0f32);
    stage.hit(BodyPart::Head, Vec3::NEG_Z * 20.0);
    for _ in 0..40 {
        stage.tick();
        thrown = thrown.max(stage.center(BodyPart::Head).distance(start));
    }
    thrown
}

#[test]
fn idle_body_does_not_drift() {
    assert!(stage::idle_drift(10.0) < 1e-3);
}

#[test]
fn sprint_with_instant_start_and_stop_is_followed() {
    assert!(stage::run_error() < 0.01);
}

#[test]
fn sword_tip_follows_a_fast_swing() {
    assert!(stage::swing_error() < 0.05);
}

#[test]
fn body_held_against_a_wall_is_still() {
    assert!(stage::wall_jitter() < 0.03);
}

#[test]
fn a_harder_blow_throws_further_and_lasts_longer() {
    let (light, heavy) = (stage::recovery(30.0), stage::recovery(150.0));
    assert!(light.0 > 0.02 && heavy.0 > 2.0 * light.0, "{light:?} {heavy:?}");
    assert!(light.1 < heavy.1 && heavy.1 <= 0.5, "{light:?} {heavy:?}");
}

#[test]
fn a_sword_blow_is_plain_to_see() {
    for part in [BodyPart::Head, BodyPart::Chest] {
        let mut stage = Stage::new();
        let start = stage.center(part);
        stage.ragdoll.flinch(body(part), start, Vec3::NEG_Z * 60.0);
        let thrown = |_: &u32| {
            stage.tick();
            stage.center(part).distance(start) > 0.12
        };
        assert!((0..30).filter(thrown).count() >= 6, "{part:?}");
    }
}

#[test]
fn a_whirling_wrist_and_forearm_are_followed() {
    let mut stage = Stage::new();
    for tick in 1..=60 {
        let turn = Quat::from_rotation_x(0.004 * (tick * tick) as f32);
        for joint in ["lowerarm_r", "hand_r"] {
            let _ = stage.pose.set_rotation(MODEL.skeleton.find(joint).unwrap(), turn);
        }
        stage.tick();
        assert!(tick < 15 || stage.error() < 0.01, "tick {tick}: {}", stage.error());
    }
}

#[test]
fn a_knee_that_is_pushed_off_its_animation_still_bends_one_way() {
    let mut stage = Stage::new();
    let (shin, knee) = (body(BodyPart::Shin(Side::Left)), MODEL.skeleton.find("calf_l").unwrap());
    stage.ragdoll.flinch(shin, stage.ragdoll.bodies()[shin].placement.position, Vec3::NEG_Z * 120.0);
    for _ in 0..30 {
        stage.tick();
        let angle = stage.ragdoll.pose().rotation(knee).to_scaled_axis().x;
        assert!(angle > -0.2, "{angle}");
    }
}

#[test]
fn animation_beyond_the_limits_is_followed_and_then_eased_back() {
    let mut stage = Stage::new();
    let (elbow, wrist) = (MODEL.skeleton.find("lowerarm_r").unwrap(), MODEL.skeleton.find("hand_r").unwrap());
    for tick in 1..=40 {
        let t = (tick as f32 / 30.0).min(1.0);
        let _ = stage.pose.set_rotation(elbow, Quat::from_rotation_y(-0.5 * t) * Quat::from_rotation_x(1.2 * t));
        let _ = stage.pose.set_rotation(wrist, Quat::from_rotation_z(1.8 * t));
        stage.tick();
        assert!(stage.error() < 0.015, "{}", stage.error());
    }
    stage.world.gravity = Vec3::ZERO;
    stage.ragdoll.kill();
    assert_eq!(stage.run_until(2.0, |stage| stage.top_speed() > 1.5), None);
    // The elbow is a hinge about the mannequin's Y.
    let elbow = stage.ragdoll.pose().rotation(elbow);
    assert!(elbow.x.abs() < 0.03 && elbow.z.abs() < 0.03, "{elbow}");
}

#[test]
fn unreals_usual_numbers_give_a_sensible_character() {
    for local in [false, true] {
        let mut stage = Stage::new();
        apply(&mut stage, &Profile::new("unreal", Motor::from_unreal(Unreal { local, ..Unreal::default() })), 0.0);
        stage.run(1.0);
        assert!(stage.error() < 0.005);
        assert!((0.03..0.4).contains(&throw_of_head(&mut stage)));
        for tick in 0..90 {
            stage.root.translation.z += 4.0 * DT;
            stage.pose = stage::running(tick as f32 * DT, (tick as f32 / 15.0).min(1.0));
            stage.tick();
            assert!(stage.error() < 0.1, "local {local}: {}", stage.error());
        }
    }
}

#[test]
fn loose_and_stiff_profiles_switch_smoothly() {
    let mut stage = Stage::new();
    let stiff = throw_of_head(&mut stage);
    apply(&mut stage, &Profile::new("loose", Motor::LOOSE), 0.3);
    stage.run(1.0);
    assert!(throw_of_head(&mut stage) > 1.3 * stiff);

    let pick_up = |seconds: f32| {
        let mut stage = Stage::of(&DEF, stage::floor(), Transform::IDENTITY, sinew_rig::Pose::new(&MODEL.skeleton));
        let limp_arm = Motor::LIMP.with_muscle(sinew_ragdoll::Gain::OFF.with_drag(5.0));
        apply(&mut stage, &Profile::new("dead arm", Motor::STIFF).with_below("upperarm_l", limp_arm), 0.0);
        stage.run(2.0);
        assert!(stage.center(BodyPart::Hand(Side::Left)).y < 1.0 && stage.center(BodyPart::Hand(Side::Right)).y > 1.4);
        apply(&mut stage, &Profile::new("stiff", Motor::STIFF), seconds);
        let mut fastest = 0.0f32;
        for _ in 0..150 {
            stage.tick();
            fastest = fastest.max(stage.top_speed());
        }
        assert!(stage.error() < 0.005);
        fastest
    };
    assert!(pick_up(2.0) < 0.5 * pick_up(0.0));
}

#[test]
fn only_the_upper_body_can_be_simulated() {
    let mut stage = Stage::new();
    apply(&mut stage, &Profile::new("upper", Motor::ANIMATED).with_below("spine_01", Motor::LOOSE), 0.0);
    let (knee, start) = (BodyPart::Shin(Side::Left), stage.center(BodyPart::Chest));
    let planted = stage.center(knee);
    stage.hit(BodyPart::Chest, Vec3::X * 50.0);
    stage.run(0.1);
    assert!(stage.center(BodyPart::Chest).distance(start) > 0.04);
    assert!(stage.center(knee).distance(planted) < 1e-6);
    assert!(stage.ragdoll.bodies()[body(knee)].mass == 0.0);
    // A fall takes the whole body, and afterwards the profile is back.
    stage.hit(BodyPart::Chest, Vec3::Z * 250.0);
    stage.gets_up = true;
    assert!(stage.run_until(2.0, |stage| stage.center(BodyPart::Pelvis).y < 0.4).is_some());
    stage.run(6.0);
    assert_eq!(stage.ragdoll.state(), State::Upright);
    assert!(stage.ragdoll.bodies()[body(knee)].mass == 0.0 && stage.error() < 0.01);
}

#[test]
fn at_weight_zero_physics_shows_only_during_a_hit() {
    let mut stage = Stage::new();
    apply(&mut stage, &Profile::new("hidden", Motor::LOOSE.with_weight(0.0)), 0.0);
    stage.tick();
    stage.launch(Vec3::X, Vec3::ZERO);
    stage.run(0.1);
    assert_eq!(stage.ragdoll.pose(), &stage.pose);
    assert!(throw_of_head(&mut stage) > 0.05);
    assert_eq!(stage.ragdoll.pose(), &stage.pose);
}

#[test]
fn a_matched_hand_is_shown_exactly_as_animated_and_eases_back() {
    let mut stage = Stage::new();
    let hand = MODEL.skeleton.find("middle_03_r").unwrap().index();
    let off = |stage: &Stage| stage.shown()[hand].distance(stage.animated()[hand]);
    stage.hit(BodyPart::Chest, Vec3::X * 55.0);
    stage.run(2.0 * DT);
    assert!(stage.run_until(0.15, |stage| off(stage) > 0.02).is_some());
    stage.ragdoll.match_animation(body(BodyPart::Hand(Side::Right)));
    stage.tick();
    assert!(off(&stage) < 1e-6 && stage.error() > 0.01);
    stage.tick();
    assert!(off(&stage) > 0.0 && off(&stage) < 0.01);
}

#[test]
fn shown_weight_blends_one_body() {
    let tilt = |weight: f32| {
        let mut stage = Stage::new();
        stage.ragdoll.set_shown_weight(body(BodyPart::Head), weight);
        stage.hit(BodyPart::Head, Vec3::X * 20.0);
        stage.run(4.0 * DT);
        let head = MODEL.skeleton.find("head").unwrap();
        let rotation = |pose: &sinew_rig::Pose| pose.model_transform(&MODEL.skeleton, head).rotation;
        rotation(stage.ragdoll.pose()).angle_between(rotation(&stage.pose))
    };
    assert!(tilt(1.0) > 0.1 && tilt(0.0) < 2e-3 && (tilt(0.5) - 0.5 * tilt(1.0)).abs() < 0.01);
}

#[test]
fn a_scaled_root_gives_a_scaled_ragdoll() {
    let root = Transform::IDENTITY.with_scale(Vec3::splat(0.5));
    let mut stage = Stage::of(&DEF, stage::floor(), root, STANDING.pose());
    stage.run(0.2);
    assert!(farthest(&stage.shown(), &stage.animated()) < 1e-4);
    assert!((stage.center(BodyPart::Head).y - 0.5 * Stage::new().center(BodyPart::Head).y).abs() < 1e-3);
    stage.ragdoll.hit(2, stage.center(BodyPart::Chest), Vec3::Z * 220.0);
    stage.gets_up = true;
    stage.run(7.0);
    assert!(stage.states().ends_with(&[State::GettingUp, State::Upright]) && stage.error() < 0.005);
}
