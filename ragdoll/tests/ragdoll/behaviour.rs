//! Balance, reflexes and supports, judged by where the body goes and against the same scene without them.

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::rapier3d::prelude::PhysicsWorld;
use sinew_ragdoll::{BodyPart, Event, Reflexes, State, Support};
use sinew_rig::{Side, Transform};

use crate::stage::{self, DEF, DT, STANDING, Stage, add_block, add_crate, body};

fn hands(stage: &Stage) -> [Vec3; 2] {
    Side::BOTH.map(|side| stage.center(BodyPart::Hand(side)))
}

fn feet(stage: &Stage) -> [Vec3; 2] {
    Side::BOTH.map(|side| stage.ragdoll.hurt_shapes().nth(body(BodyPart::Foot(side))).unwrap().placement.position)
}

fn steps(stage: &Stage) -> usize {
    stage.events.iter().filter(|event| matches!(event, Event::Stepped(_))).count()
}

fn with(reflexes: Reflexes, mut stage: Stage) -> Stage {
    stage.tune(|settings| settings.reflexes = reflexes);
    stage
}

#[test]
fn a_stagger_steps_the_way_of_the_push_without_skating() {
    for i in 0..8 {
        let (mut stage, way) = (Stage::new(), Quat::from_rotation_y(i as f32 * std::f32::consts::FRAC_PI_4) * Vec3::Z);
        assert!(stage.ragdoll.stagger(way * 1.6));
        let (mut before, mut skated) = (feet(&stage), 0.0);
        let recovered = stage.run_until(3.0, |stage| {
            let now = feet(stage);
            skated += now[0].distance(before[0]).min(now[1].distance(before[1]));
            before = now;
            assert!(now[0].y.min(now[1].y) > 0.05 && now[0].y.min(now[1].y) < 0.12, "direction {i}: {now:?}");
            stage.ragdoll.state() == State::Upright
        });
        assert!(recovered.is_some() && steps(&stage) >= 1, "direction {i}: {:?}", stage.events);
        assert!(stage.root.translation.dot(way) > 0.25 && skated < 0.08, "{i}: {} {skated}", stage.root.translation);
    }
}

#[test]
fn a_push_that_the_feet_can_hold_needs_no_step() {
    let mut stage = Stage::new();
    stage.ragdoll.stagger(Vec3::Z * 0.2);
    stage.run(1.5);
    assert_eq!((stage.states(), steps(&stage)), (vec![State::Staggering, State::Upright], 0));
}

#[test]
fn root_motion_that_is_not_taken_is_walked_back() {
    let mut stage = Stage::new();
    stage.ragdoll.stagger(Vec3::NEG_Z * 1.6);
    let mut farthest = 0.0f32;
    for _ in 0..300 {
        stage.ragdoll.drive(&mut stage.world, stage.root, &stage.pose);
        stage.world.step();
        stage.ragdoll.update(&stage.world);
        farthest = farthest.min(stage.center(BodyPart::Pelvis).z);
    }
    assert!(farthest < -0.3 && stage.ragdoll.state() == State::Upright && stage.error() < 0.005);
}

#[test]
fn it_falls_when_it_runs_out_of_steps_or_of_floor() {
    let mut stage = Stage::new();
    stage.tune(|settings| settings.thresholds.steps = 1);
    stage.ragdoll.stagger(Vec3::NEG_Z * 3.5);
    stage.run(1.0);
    assert_eq!(stage.states()[..2], [State::Staggering, State::Falling]);

    let mut world = PhysicsWorld::new();
    add_block(&mut world, vec3(0.0, -1.0, 0.8), Vec3::ONE);
    let mut stage = Stage::of(&DEF, world, Transform::IDENTITY, STANDING.pose());
    stage.ragdoll.stagger(Vec3::NEG_Z * 1.6);
    stage.run(1.5);
    assert!(stage.ragdoll.state().is_down() && stage.center(BodyPart::Pelvis).y < -1.0);
}

#[test]
fn hands_go_out_toward_the_ground() {
    let lead = |reflexes| {
        let mut stage = with(reflexes, Stage::new());
        stage.hit(BodyPart::Chest, Vec3::Z * 100.0);
        stage.ragdoll.knock_down();
        stage.run_until(2.0, |stage| stage.center(BodyPart::Chest).y < 0.7).unwrap();
        // From the chest, which is falling on its front.
        hands(&stage).map(|hand| hand - stage.center(BodyPart::Chest))
    };
    assert!(lead(Reflexes::ALL).iter().all(|hand| hand.y < -0.3 && hand.z > 0.1), "{:?}", lead(Reflexes::ALL));
    assert!(lead(Reflexes::NONE).iter().all(|hand| hand.z < -0.1));
}

#[test]
fn reflexes_spare_the_head() {
    let total = |limp| (200..212).map(|seed| stage::head_impact(seed, limp)).sum::<f32>();
    assert!(total(false) < 0.5 * total(true));
}

#[test]
fn hands_go_out_toward_a_wall() {
    let reach = |wall: bool| {
        let mut stage = Stage::of(&DEF, stage::floor(), Transform::from_translation(Vec3::Y * 3.0), STANDING.pose());
        if wall {
            add_block(&mut stage.world, vec3(0.0, 3.0, 2.6), vec3(5.0, 3.0, 0.5));
        }
        stage.ragdoll.knock_down();
        stage.launch(vec3(0.0, 1.0, 4.0), Vec3::ZERO);
        stage.run(0.3);
        hands(&stage)[0].y - stage.center(BodyPart::Chest).y
    };
    assert!(reach(true) > reach(false) + 0.2);
}

#[test]
fn free_hands_fend_off_an_object_and_cover_the_head() {
    let meet = |reflexes, height: f32| {
        let mut stage = with(reflexes, Stage::new());
        stage.draw_sword();
        stage.world.gravity = Vec3::ZERO;
        add_crate(&mut stage.world, vec3(0.0, height, 3.2), Vec3::NEG_Z * 5.0, 3.0);
        stage.run(0.45);
        hands(&stage)
    };
    let idle = meet(Reflexes::NONE, 1.3);
    let [free, armed] = meet(Reflexes::ALL, 1.3);
    assert!(free.z > 0.4 && free.y > 1.2 && idle[0].y < 1.0, "{free}");
    assert!(armed.distance(idle[1]) < 0.01);
    assert!(meet(Reflexes::ALL, 1.7)[0].distance(vec3(0.0, 1.7, 0.1)) < 0.25);
    // One that passes by is ignored.
    assert!(meet(Reflexes::ALL, 2.6)[0].distance(idle[0]) < 0.01);
}

#[test]
fn it_curls_up_in_a_tumble() {
    let length = |curl: bool| {
        let mut stage = Stage::of(&DEF, PhysicsWorld::new(), Transform::IDENTITY, STANDING.pose());
        stage.tune(|settings| settings.reflexes.curl = curl);
        stage.ragdoll.knock_down();
        stage.launch(Vec3::Y * 3.0, Vec3::X * 5.5);
        stage.run(0.6);
        stage.center(BodyPart::Head).distance(stage.center(BodyPart::Shin(Side::Left)))
    };
    assert!(length(true) < 0.75 * length(false), "{} {}", length(true), length(false));
}

#[test]
fn a_hand_goes_to_a_wound_and_comes_back() {
    for (part, offset) in [
        (BodyPart::Abdomen, Vec3::Z * 0.11),
        (BodyPart::UpperArm(Side::Right), Vec3::Z * 0.05),
        (BodyPart::Head, Vec3::X * 0.09),
    ] {
        let mut stage = Stage::new();
        let wound = stage.center(part) + offset;
        stage.ragdoll.clutch(body(part), wound, 1.0);
        stage.run(0.8);
        let nearest = hands(&stage).map(|hand| hand.distance(wound));
        assert!(nearest[0].min(nearest[1]) < 0.13, "{part:?}: {nearest:?}");
        stage.run(1.2);
        assert!(stage.error() < 0.005);
    }
}

#[test]
fn every_stance_stays_up_follows_the_root_and_survives_a_fall() {
    for support in [Support::Animated, Support::Puppet, Support::Balloon, Support::Stepping] {
        let mut stage = Stage::new();
        stage.tune(|settings| settings.support = support);
        stage.run(1.0);
        let mut sway = 0.0f32;
        for tick in 0..120 {
            stage.root.translation.x += 1.5 * DT;
            stage.root.rotation = Quat::from_rotation_y((tick as f32 / 60.0).min(1.0) * 1.5);
            stage.tick();
            sway = sway.max(stage.error());
            assert!(stage.center(BodyPart::Head).y > 1.45, "{support:?}");
        }
        assert_eq!(sway < 0.01, support == Support::Animated, "{support:?}: {sway}");
        stage.run(3.0);
        let head = stage.ragdoll.bodies()[body(BodyPart::Head)].placement.rotation * Vec3::Z;
        assert!(stage.error() < 0.2 && head.angle_between(stage.root.rotation * Vec3::Z) < 0.15, "{support:?}");
        assert_eq!(stage.states(), []);

        stage.hit(BodyPart::Chest, Vec3::X * 250.0);
        stage.gets_up = true;
        stage.run(8.0);
        assert!(stage.states().ends_with(&[State::GettingUp, State::Upright]) && stage.error() < 0.2, "{support:?}");
    }
}

#[test]
fn a_puppet_hangs_and_a_balloon_stands() {
    let raised = |support| {
        let mut stage = Stage::new();
        stage.tune(|settings| settings.support = support);
        stage.run(3.0);
        feet(&stage)[0].y - feet(&Stage::new())[0].y
    };
    assert!(raised(Support::Puppet) > 0.02 && raised(Support::Balloon).abs() < 0.02);
}

#[test]
fn stepping_walks_a_standing_pose_up_a_stair() {
    let mut stage = Stage::new();
    add_block(&mut stage.world, vec3(0.0, 0.0, 6.0), vec3(2.0, 0.15, 5.0));
    stage.tune(|settings| settings.support = Support::Stepping);
    let (mut before, mut skated) = (feet(&stage), 0.0);
    for _ in 0..180 {
        let z = stage.root.translation.z + DT;
        stage.root.translation = vec3(0.0, (z - 0.85).clamp(0.0, 0.3) * 0.5, z);
        stage.tick();
        let now = feet(&stage);
        skated += now[0].distance(before[0]).min(now[1].distance(before[1]));
        before = now;
    }
    assert!(steps(&stage) >= 8 && skated < 0.15, "{} steps, {skated} m", steps(&stage));
    assert!(before.iter().all(|foot| (foot.z - 3.0).abs() < 0.45 && foot.y > 0.2));
}
