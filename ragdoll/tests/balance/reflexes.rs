//! What it does with its surroundings, a hurt leg and a mortal wound. Each is compared with a body that does not.

use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{BodyPart, Event, State};
use sinew_rig::Side;

use crate::man;
use crate::stage::DEF;
use crate::trial::{BackEnd, Trial, block, floor, toward};

on_each_back_end!(
    a_hand_catches_a_rail_over_a_drop,
    a_fast_fall_becomes_a_roll,
    it_keeps_its_weight_off_a_hurt_leg,
    a_dying_body_stays_up_crumples_and_writhes,
);
on_the_solver!(hands_meet_a_wall_and_keep_the_chest_off_it);

fn hands_meet_a_wall_and_keep_the_chest_off_it<W: BackEnd>() {
    let [(braced, hand), (unbraced, _)] = [true, false].map(|brace| {
        let mut host = floor();
        block(&mut host, vec3(0.0, 1.2, 1.1), vec3(3.0, 1.2, 0.1));
        let mut trial = Trial::<W>::standing(&man(), host);
        trial.tune(|settings| settings.reflexes.brace = brace);
        trial.push(toward(0.0) * 1.3);
        let (mut chest, mut hand) = (0.0f32, 0.0f32);
        trial.run_until(1.5, |trial| {
            chest = chest.max(trial.center(BodyPart::Chest).z);
            let hands = Side::BOTH.map(|side| trial.center(BodyPart::Hand(side)));
            hand = hands.iter().filter(|hand| hand.y > 1.0).fold(hand, |furthest, hand| furthest.max(hand.z));
            false
        });
        assert!(!(brace && trial.fell()));
        (chest, hand)
    });
    assert!(hand > 0.88 && braced < unbraced - 0.03, "hands at {hand}; chest at {braced} against {unbraced}");
}

fn a_hand_catches_a_rail_over_a_drop<W: BackEnd>() {
    let [caught, dropped] = [true, false].map(|catch| {
        let mut host = PhysicsWorld::new();
        block(&mut host, vec3(0.0, -1.0, 1.8), vec3(2.0, 1.0, 2.0));
        block(&mut host, vec3(0.55, 0.95, -0.3), vec3(0.025, 0.025, 1.5));
        let mut trial = Trial::<W>::standing(&man(), host);
        trial.tune(|settings| settings.reflexes.catch = catch);
        trial.push(toward(180.0));
        trial.run(1.7);
        assert_eq!(trial.events.iter().any(|event| matches!(event, Event::CaughtHold { .. })), catch);
        let height = trial.center(BodyPart::Chest).y;
        trial.run(2.0);
        assert!(trial.center(BodyPart::Chest).y < -2.0, "it lets go in the end");
        height
    });
    assert!(caught > -0.2 && dropped < -2.0, "{caught}, {dropped}");
}

fn a_fast_fall_becomes_a_roll<W: BackEnd>() {
    let [rolled, slid] = [true, false].map(|curl| {
        let mut trial = Trial::<W>::standing(&man(), floor());
        trial.tune(|settings| settings.reflexes.curl = curl);
        trial.ragdoll.knock_down();
        for (body, def) in DEF.bodies().iter().enumerate() {
            let point = trial.ragdoll.bodies()[body].world_center();
            assert!(trial.ragdoll.flinch(body, point, Vec3::NEG_Z * (3.5 + 1.5 * point.y) * def.mass).is_ok());
        }
        let mut turned = 0.0;
        trial.run_until(2.0, |trial| {
            turned -= trial.ragdoll.bodies()[0].angular_velocity.x * trial.dt();
            false
        });
        turned
    });
    assert!(rolled > 3.5 && rolled > slid + 1.5, "{rolled} rad against {slid}");
}

fn it_keeps_its_weight_off_a_hurt_leg<W: BackEnd>() {
    for side in Side::BOTH {
        let mut trial = Trial::<W>::standing(&man(), floor());
        assert!(trial.ragdoll.set_leg_injury(DEF.body(BodyPart::Shin(side)).unwrap(), 1.0).is_ok());
        trial.run(1.5);
        let [hurt, sound] = [side, side.opposite()].map(|side| trial.center(BodyPart::Foot(side)).x);
        let load = (trial.ragdoll.center_of_mass().x - sound) / (hurt - sound);
        assert!((0.05..0.3).contains(&load), "{load}");
        trial.push(toward(0.0) * 0.7);
        assert!(trial.recovers());
    }
}

fn a_dying_body_stays_up_crumples_and_writhes<W: BackEnd>() {
    let mut trial = Trial::<W>::standing(&man(), floor());
    trial.ragdoll.crumple(1.5);
    assert!(trial.ragdoll.writhe(3.0).is_ok() && trial.ragdoll.is_dead());
    trial.run(0.7);
    assert!(trial.ragdoll.state() == State::Staggering && trial.center(BodyPart::Head).y > 1.5);
    assert!(trial.run_until(4.0, |trial| trial.ragdoll.is_writhing()).is_some());
    let knee = |trial: &Trial<W>| trial.center(BodyPart::Foot(Side::Left)).distance(trial.center(BodyPart::Pelvis));
    let (mut nearest, mut farthest, start) = (f32::MAX, 0.0f32, trial.ragdoll.center_of_mass());
    trial.run(0.7);
    trial.run_until(2.0, |trial| {
        (nearest, farthest) = (nearest.min(knee(trial)), farthest.max(knee(trial)));
        false
    });
    assert!(
        farthest - nearest > 0.1 && trial.ragdoll.center_of_mass().distance(start) < 1.0,
        "{nearest} to {farthest}"
    );
    assert!(trial.run_until(8.0, |trial| trial.ragdoll.is_at_rest()).is_some());
    assert!(trial.center(BodyPart::Head).y < 0.4 && trial.ragdoll.ready_to_get_up().is_none());
}
