//! Ships, lifts and trains: all goes as it does on still ground.

use proptest::prelude::*;
use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder};
use sinew_ragdoll::{BodyPart, Host, State, Status, Support};
use sinew_rig::Transform;

use crate::properties::config;
use crate::scenery::{on_deck, slope, world_of};
use crate::stage::{self, DEF, DT, STANDING, Stage, farthest};

/// Velocities and spins: ships, a train, lifts, and a turntable.
pub const DECKS: [(Vec3, f32); 7] = [
    (vec3(0.5, 0.0, 0.0), 0.0),
    (vec3(0.0, 0.0, -4.0), 0.0),
    (vec3(9.0, 0.0, 12.0), 0.0),
    (vec3(80.0, 0.0, 0.0), 0.0),
    (vec3(0.0, 3.0, 0.0), 0.0),
    (vec3(0.0, -10.0, 0.0), 0.0),
    (vec3(2.0, 0.0, 0.0), 0.4),
];

/// The shown joints in the deck's own space.
pub fn on_board(stage: &Stage) -> Vec<Vec3> {
    let deck = stage.world.collider(stage.deck.unwrap().into()).unwrap().placement;
    stage.shown().into_iter().map(|joint| deck.inverse_transform_point(joint)).collect()
}

#[test]
fn a_shove_takes_the_same_steps_and_time_on_any_deck() {
    let shove = |(velocity, spin): (Vec3, f32)| {
        let mut stage = on_deck(velocity, spin, Vec3::X * 4.0);
        stage.run(0.5);
        assert!(
            stage.error() < 0.005 && stage.ragdoll.ground() == stage.deck.map(Into::into),
            "{velocity}: {}",
            stage.error()
        );
        stage.hit(BodyPart::Chest, stage.root.rotation * Vec3::NEG_Z * 90.0);
        (stage.run_until(3.0, Stage::is_up).unwrap_or(f32::MAX), stage.steps(), on_board(&stage))
    };
    let still = shove((Vec3::ZERO, 0.0));
    assert!(still.0 < 0.8 && still.1 == 2, "{still:?}");
    for deck in DECKS {
        let (seconds, steps, joints) = shove(deck);
        let off = farthest(&joints, &still.2);
        assert!(
            (seconds - still.0).abs() < 0.04 && steps == still.1 && off < 0.03,
            "{deck:?}: {seconds} {steps} {off}"
        );
    }
}

#[test]
fn every_support_stands_on_a_deck_as_on_the_ground() {
    for support in [Support::Stepping, Support::Puppet, Support::Balloon] {
        let stand = |(velocity, spin): (Vec3, f32)| {
            let mut stage = on_deck(velocity, spin, Vec3::X);
            stage.tune(|settings| settings.support = support);
            stage.run(if support == Support::Stepping { 5.0 } else { 2.0 });
            assert_eq!(stage.events, [], "{support:?} at {velocity}");
            on_board(&stage)
        };
        let still = stand((Vec3::ZERO, 0.0));
        for deck in [DECKS[2], DECKS[6]] {
            let off = farthest(&stand(deck), &still);
            assert!(off < 0.08, "{support:?} on {deck:?}: {off}");
        }
    }
}

#[test]
fn a_fall_ends_as_soon_on_any_deck_and_the_body_does_not_creep() {
    let fall = |(velocity, spin): (Vec3, f32)| {
        let mut stage = on_deck(velocity, spin, Vec3::X * 2.0);
        stage.run(0.2);
        stage.hit(BodyPart::Chest, stage.root.rotation * Vec3::Z * 220.0);
        let ready = stage.run_until(6.0, |stage| stage.ragdoll.ready_to_get_up().is_some()).unwrap_or(f32::MAX);
        assert!(stage.run_until(3.0, |stage| stage.ragdoll.is_at_rest()).is_some(), "{velocity}");
        let lay = on_board(&stage)[1];
        stage.run(2.0);
        assert!(on_board(&stage)[1].distance(lay) < 0.02, "{velocity}: {}", on_board(&stage)[1].distance(lay));
        stage.gets_up = true;
        stage.run(3.0);
        assert_eq!(stage.states(), [State::Falling, State::Settling, State::GettingUp, State::Upright], "{velocity}");
        assert!(
            stage.error() < 0.01 && (on_board(&stage)[0].y - 0.5).abs() < 0.01,
            "{velocity}: {}",
            on_board(&stage)[0]
        );
        (ready, lay)
    };
    let still = fall((Vec3::ZERO, 0.0));
    for deck in DECKS {
        let (ready, lay) = fall(deck);
        assert!(
            (ready - still.0).abs() < 0.25 && lay.distance(still.1) < 0.25,
            "{deck:?}: {ready} {lay}, not {still:?}"
        );
    }
}

#[test]
fn a_character_goes_dormant_on_a_deck_with_cargo_and_wakes_moving_with_it() {
    let velocity = vec3(9.0, 0.0, 12.0);
    let mut stage = on_deck(velocity, 0.0, Vec3::ZERO);
    stage::add_crate(&mut stage.world, vec3(0.5, 0.2, 0.0), velocity, 10.0);
    stage.tune(|settings| settings.dormant_after = Some(0.2));
    stage.run(1.0);
    assert!(stage.ragdoll.is_dormant());
    stage.hit(BodyPart::Chest, Vec3::X * 5.0);
    assert_eq!(stage.run_until(0.3, |stage| stage.error() > 0.03), None);
}

#[test]
fn a_boat_that_outweighs_it_is_ground_and_a_plank_is_not() {
    for (mass, carries) in [(2000.0, true), (10.0, false)] {
        let mut world = stage::floor();
        let raft = ColliderBuilder::cuboid(2.0, 0.1, 2.0).mass(mass);
        let (_, raft) = world.insert(RigidBodyBuilder::dynamic().translation(Vec3::Y * 0.1), raft);
        let mut stage = Stage::of(&DEF, world, Transform::from_translation(Vec3::Y * 0.2), STANDING.pose());
        stage.run(0.1);
        assert!(stage.ragdoll.ground().is_some() && (stage.ragdoll.ground() == Some(raft.into())) == carries);
    }
}

#[test]
fn a_root_on_a_fast_vehicle_with_no_collider_is_no_teleport() {
    let mut stage = Stage::of(&DEF, PhysicsWorld::new(), Transform::IDENTITY, STANDING.pose());
    for tick in 0..60 {
        stage.root.translation.x += 90.0 * DT;
        assert_eq!(stage.tick(), if tick == 0 { Status::Jumped } else { Status::Ok });
        assert!(stage.error() < 0.01, "tick {tick}: {}", stage.error());
    }
    stage.ragdoll.kill();
    stage.tick();
    assert!((stage.ragdoll.bodies()[0].linear_velocity.x - 90.0).abs() < 0.1);
}

#[test]
fn a_body_that_slides_down_a_slope_is_not_ready_to_get_up() {
    let mut stage =
        Stage::of(&DEF, world_of([slope(45.0)]), Transform::from_translation(Vec3::Y * 0.2), STANDING.pose());
    stage.ragdoll.knock_down();
    assert_eq!(stage.run_until(8.0, |stage| stage.ragdoll.ready_to_get_up().is_some()), None);
    assert!(stage.top_speed() > 3.0);
}

proptest! {
    #![proptest_config(config())]

    /// Flinches and staggers are followed joint by joint. A fall is chaotic, so only its course is compared.
    #[test]
    fn blows_on_a_steady_deck_go_as_they_do_at_rest(
        velocity in prop::array::uniform3(-12f32..12.0),
        blows in prop::collection::vec((0usize..4, 0f32..std::f32::consts::TAU, 10f32..150.0), 3),
    ) {
        let mut stages = [Vec3::ZERO, velocity.into()].map(|velocity| on_deck(velocity, 0.0, Vec3::ZERO));
        stages.iter_mut().for_each(|stage| stage.run(0.1));
        for (body, heading, impulse) in blows {
            for stage in &mut stages {
                stage.hit(DEF.bodies()[body].part, vec3(heading.sin(), 0.0, heading.cos()) * impulse);
            }
            for _ in 0..90 {
                stages.iter_mut().for_each(|stage| _ = stage.tick());
                let off = farthest(&on_board(&stages[0]), &on_board(&stages[1]));
                prop_assert!(off < 0.03, "{off}");
            }
        }
        prop_assert_eq!(&stages[0].events, &stages[1].events);
        let times = stages.each_mut().map(|stage| {
            stage.gets_up = true;
            stage.hit(BodyPart::Chest, Vec3::Z * 230.0);
            stage.run_until(8.0, Stage::is_up).unwrap_or(f32::MAX)
        });
        prop_assert!((times[0] - times[1]).abs() < 0.3 && stages[0].states() == stages[1].states(), "{times:?}");
    }
}

#[test]
fn a_deck_that_rolls_heaves_and_brakes_is_ridden_standing_and_lying() {
    let mut world = PhysicsWorld::new();
    let planks = ColliderBuilder::cuboid(30.0, 0.5, 30.0).translation(Vec3::NEG_Y * 0.5).friction(0.8);
    let (hull, deck) = world.insert(RigidBodyBuilder::kinematic_position_based(), planks);
    let mut stage = Stage::of(&DEF, world, Transform::from_translation(Vec3::X * 3.0), STANDING.pose());
    (stage.deck, stage.gets_up) = (Some(deck), true);
    for tick in 1..=720 {
        let time = tick as f32 * DT;
        let travel = vec3(0.0, 0.5 * (1.0 - time.cos()), 6.0 * (1.0 - (0.5 * time).cos()));
        stage.world.bodies[hull]
            .set_next_kinematic_position(Pose::new(travel, Vec3::Z * 0.06 * (1.0 - (1.2 * time).cos())));
        match tick {
            60 => _ = stage.hit(BodyPart::Chest, Vec3::Z * 90.0),
            240 => _ = stage.hit(BodyPart::Chest, Vec3::Z * 230.0),
            _ => {}
        }
        stage.tick();
    }
    use State::*;
    assert_eq!(stage.states(), [Staggering, Upright, Falling, Settling, GettingUp, Upright]);
    assert!(stage.steps() == 2 && stage.error() < 0.01, "{:?}", stage.events);
}
