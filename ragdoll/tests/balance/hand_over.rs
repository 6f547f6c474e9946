//! From the animation to its own feet, and back.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::{BodyPart, State, Support};
use sinew_rig::Side;

use crate::man;
use crate::stage::{Angles, DEF, STANDING, farthest, joint_positions, running};
use crate::trial::{BackEnd, Trial, floor, toward};

on_each_back_end!(a_balanced_character_is_animated_while_its_root_is_walked, an_armed_upper_body_keeps_its_animation,);
on_the_solver!(
    one_whose_root_stays_behind_walks_back,
    nothing_pops_on_the_way_to_its_own_feet_or_back,
    a_whirl_that_no_legs_could_stop_is_not_taken_over
);

fn shown<W>(trial: &Trial<W>) -> Vec<Vec3> {
    joint_positions(&DEF, trial.ragdoll.root(), trial.ragdoll.pose())
}

fn error<W>(trial: &Trial<W>) -> f32 {
    farthest(&shown(trial), &joint_positions(&DEF, trial.root, &trial.pose))
}

/// A pop is a joint that is not where its velocity was taking it. That is measured in the ticks around each hand-over.
fn nothing_pops_on_the_way_to_its_own_feet_or_back<W: BackEnd>() {
    for speed in [0.0, 2.5] {
        let mut trial = Trial::<W>::new(&man(), floor());
        trial.tune(|settings| (settings.support, settings.assist) = (Support::Reactive, 0.5));
        let (mut frames, mut changes) = (Vec::new(), Vec::new());
        for tick in 0..330 {
            let time = tick as f32 * trial.dt();
            trial.pose = running(time, (speed / 5.0) * (1.0 - (time - 1.0) * 4.0).clamp(0.0, 1.0));
            if tick < 60 {
                trial.root.translation.z += speed * trial.dt();
            } else if tick == 60 {
                assert!(trial.ragdoll.stagger(toward(120.0) * 0.9));
            }
            let before = trial.ragdoll.balance().is_some();
            trial.tick();
            changes.extend((before != trial.ragdoll.balance().is_some()).then_some(tick));
            // The first joint is the root's own, which no skin follows.
            frames.push(shown(&trial).split_off(1));
        }
        assert!(changes.len() == 2 && !trial.fell(), "{speed}: {changes:?}, {:?}", trial.events);
        for tick in changes.iter().flat_map(|tick| [*tick, tick + 1]) {
            let expected: Vec<Vec3> =
                frames[tick - 1].iter().zip(&frames[tick - 2]).map(|(last, before)| 2.0 * *last - *before).collect();
            let pop = farthest(&frames[tick], &expected);
            assert!(pop < 0.02 + 0.015 * speed, "{speed} m/s, tick {tick} of {changes:?}: {pop} m");
        }
        assert!(trial.ragdoll.state() == State::Upright && error(&trial) < 0.01, "{}", error(&trial));
    }
}

/// Clips of spinning attacks turn this fast.
fn a_whirl_that_no_legs_could_stop_is_not_taken_over<W: BackEnd>() {
    let mut trial = Trial::<W>::new(&man(), floor());
    trial.tune(|settings| settings.support = Support::Reactive);
    for _ in 0..20 {
        trial.root.rotation *= sinew_ragdoll::glam::Quat::from_rotation_y(25.0 * trial.dt());
        trial.tick();
    }
    let before = trial.ragdoll.bodies()[trial.chest()].angular_velocity.y;
    assert!(trial.ragdoll.stagger(Vec3::ZERO));
    trial.tick();
    let after = trial.ragdoll.bodies()[trial.chest()].angular_velocity.y;
    assert!(before > 20.0 && (3.0..0.6 * before).contains(&after), "{before}, then {after} rad/s");
}

fn a_balanced_character_is_animated_while_its_root_is_walked<W: BackEnd>() {
    let mut trial = Trial::<W>::standing(&man(), floor());
    assert!(trial.ragdoll.balance().is_some());
    for _ in 0..60 {
        trial.root.translation.x += 1.5 * trial.dt();
        trial.tick();
    }
    assert!(trial.ragdoll.balance().is_none() && error(&trial) < 0.02, "{}", error(&trial));
    trial.run(1.0);
    assert!(trial.ragdoll.balance().is_some() && error(&trial) < 0.1, "{}", error(&trial));
    assert_eq!(trial.events, []);
}

fn an_armed_upper_body_keeps_its_animation<W: BackEnd>() {
    let mut trial = Trial::<W>::standing(&man(), floor());
    let sword = sinew_ragdoll::Item::rod(Vec3::ZERO, Vec3::Y, 0.02, 1.5);
    trial.ragdoll.hold(&mut trial.world, "hand_r", &sword).unwrap();
    trial.push(toward(180.0));
    trial.pose = Angles { shoulders: [0.0, 1.3], elbows: [0.3, 1.4], ..STANDING }.pose();
    trial.run(0.7);
    assert_eq!(trial.ragdoll.state(), State::Staggering);
    let [chest, hand] = [BodyPart::Chest, BodyPart::Hand(Side::Right)]
        .map(|part| DEF.map().joints().nth(DEF.body(part).unwrap()).unwrap());
    let held = |pose: &sinew_rig::Pose| {
        pose.model_transform(DEF.skeleton(), chest).inverse() * pose.model_transform(DEF.skeleton(), hand)
    };
    let off = held(trial.ragdoll.pose()).translation.distance(held(&trial.pose).translation);
    assert!(off < 0.1, "{off}");
}

fn one_whose_root_stays_behind_walks_back<W: BackEnd>() {
    let mut trial = Trial::<W>::standing(&man(), floor());
    trial.follows = false;
    trial.push(toward(180.0));
    assert!(trial.run_until(2.0, |trial| trial.center(BodyPart::Pelvis).z < -0.4).is_some());
    trial.run(5.0);
    assert!(trial.ragdoll.state() == State::Upright && !trial.fell() && error(&trial) < 0.15, "{}", error(&trial));
}
