//! The parts alone, on a character that Bevy's `AnimationPlayer` drives.

use crate::stage::{Stage, facing};
use bevy::prelude::*;
use sinew_bevy::physics::Shapes;
use sinew_bevy::physics::host::{ColliderId, ColliderState, Solid};
use sinew_bevy::prelude::*;
use sinew_bevy::sinew::rig::Placement;
use sinew_bevy::{GetUp, RagdollEvent, ToSinew, sinew};

fn add_block(stage: &mut Stage, center: Vec3, size: Vec3, velocity: Vec3) -> ColliderId {
    let state: ColliderState = ColliderState::fixed(Placement::at(center.to_sinew()));
    let state: ColliderState = state.with_velocity(center.to_sinew(), velocity.to_sinew(), Default::default());
    stage.world_mut().resource_mut::<Shapes>().add(Solid::cuboid((0.5 * size).to_sinew()).unwrap(), state).unwrap()
}

/// A character with these parts and one with none, 10 m to its left, that play a clip in step.
fn with_twin(stage: &mut Stage, parts: impl Bundle, clip: &str) -> [Entity; 2] {
    let pair: [Entity; 2] = [stage.mannequin(parts), stage.mannequin((Character, Transform::from_xyz(10.0, 0.0, 0.0)))];
    pair.iter().for_each(|&own| stage.play_starter(own, clip));
    pair
}

/// How far the first's joint is from where the second has it, each relative to its own entity.
fn offset(stage: &Stage, pair: [Entity; 2], role: Role) -> Vec3 {
    let [own, twin] = pair.map(|own| stage.joint(own, role) - stage.position(own));
    own - twin
}

#[test]
fn a_foot_stands_on_a_step_and_comes_back_without_the_component() {
    let mut stage: Stage = Stage::new();
    add_block(&mut stage, Vec3::new(0.52, 0.1, 0.0), Vec3::new(1.0, 0.2, 1.0), Vec3::ZERO);
    let pair: [Entity; 2] = with_twin(&mut stage, FootIk::default(), "idle");
    stage.run(1.0);
    assert!(
        (offset(&stage, pair, Role::LeftFoot).y - 0.2).abs() < 0.01
            && offset(&stage, pair, Role::RightFoot).y.abs() < 0.01
    );
    stage.world_mut().entity_mut(pair[0]).remove::<FootIk>();
    stage.run(0.05);
    assert!(offset(&stage, pair, Role::LeftFoot).length() < 1e-4);
}

#[test]
fn planted_feet_ride_moving_ground() {
    let mut stage: Stage = Stage::new();
    add_block(&mut stage, Vec3::new(0.0, 0.5, 0.0), Vec3::new(3.0, 1.0, 3.0), Vec3::Z * 2.0);
    let pair: [Entity; 2] = with_twin(&mut stage, (FootIk::default(), Transform::from_xyz(0.0, 1.0, 0.0)), "idle");
    stage.add_systems(FixedUpdate, |mut rider: Single<&mut Transform, With<FootIk>>, time: Res<Time>| {
        rider.translation.z += 2.0 * time.delta_secs();
    });
    assert!(!stage.run_until(1.0, |stage| offset(stage, pair, Role::LeftFoot).length() > 0.02));
}

#[test]
fn the_head_turns_to_its_target_and_nothing_builds_up_without_a_clip() {
    let mut stage: Stage = Stage::new();
    let target: Entity = stage.spawn(Transform::from_xyz(3.0, 2.5, 2.0));
    let entity: Entity = stage.mannequin(LookAt::entity(target));
    let head: Entity = stage.get::<Rig>(entity).role(Role::Head).unwrap();
    let rest: Quat = stage.get::<GlobalTransform>(head).rotation();
    let gaze = |stage: &Stage| stage.get::<GlobalTransform>(head).rotation() * rest.inverse() * Vec3::Z;
    stage.run(1.0);
    assert!(gaze(&stage).angle_between(stage.position(target) - stage.position(head)) < 0.04);

    stage.get_mut::<LookAt>(entity).weight = 0.5;
    stage.run(1.5);
    let halfway: f32 = gaze(&stage).angle_between(Vec3::Z);
    assert!((0.35..0.65).contains(&halfway), "{halfway}");
    stage.world_mut().despawn(target);
    stage.run(1.5);
    assert!(gaze(&stage).angle_between(Vec3::Z) < 2e-3);
}

#[test]
fn a_running_ragdoll_shows_its_animation_without_lag_and_reels_from_a_poke() {
    for rate in [30.0, 144.0] {
        let mut stage: Stage = Stage::new();
        let pair: [Entity; 2] = with_twin(&mut stage, Ragdoll::default(), "run");
        stage.frame = 1.0 / rate;
        stage.add_systems(Update, |mut all: Query<&mut Transform, With<Character>>, time: Res<Time>| {
            all.iter_mut()
                .for_each(|mut own| own.translation.z += (8.0 * time.elapsed_secs()).min(4.0) * time.delta_secs());
        });
        let worst = |stage: &mut Stage, seconds: f32| {
            let mut worst: f32 = 0.0;
            stage.run_until(seconds, |stage| {
                worst = [Role::Head, Role::LeftHand]
                    .map(|role| offset(stage, pair, role).length())
                    .into_iter()
                    .fold(worst, f32::max);
                false
            });
            worst
        };
        stage.run(0.8);
        let calm: f32 = worst(&mut stage, 0.6);
        stage.shove(pair[0], Vec3::X * 45.0);
        let (struck, _, recovered) = (worst(&mut stage, 0.4), stage.run(1.2), worst(&mut stage, 0.3));
        assert!(calm < 0.03 && struck > 0.06 && recovered < 0.03, "{calm}, {struck} and {recovered} m at {rate} Hz");
    }
}

#[test]
fn a_stagger_moves_the_entity_and_a_wall_stops_it() {
    let mut stage: Stage = Stage::new();
    add_block(&mut stage, Vec3::new(10.0, 1.0, -0.85), Vec3::new(3.0, 2.0, 1.0), Vec3::ZERO);
    let pair: [Entity; 2] =
        [0.0, 10.0].map(|x| stage.mannequin((Ragdoll::default(), Transform::from_xyz(x, 0.0, 0.0))));
    pair.iter().for_each(|&own| stage.play_starter(own, "idle"));
    stage.run(0.3);
    pair.iter().for_each(|&own| stage.shove(own, Vec3::NEG_Z * 110.0));
    assert!(stage.run_until(0.2, |stage| *stage.get::<Posture>(pair[0]) == Posture::Staggering));
    stage.run(3.0);
    let [free, walled] = pair.map(|own| stage.position(own));
    assert!(free.z < -0.2 && walled.z > -0.15 && free.y.abs() < 0.01, "{free} and {walled}");
    assert!(
        *stage.get::<Posture>(pair[0]) == Posture::Upright
            && stage.joint(pair[0], Role::Hips).xz().distance(free.xz()) < 0.1
    );
}

#[test]
fn a_ragdoll_waits_for_a_get_up_of_the_games_own_and_can_be_moved_meanwhile() {
    let mut stage: Stage = Stage::new();
    let entity: Entity = stage.mannequin(Ragdoll { gets_up: false, ..default() });
    stage.record::<RagdollEvent>();
    stage.record::<GotUp>();
    stage.run(0.1);
    stage.shove(entity, Vec3::NEG_Z * 280.0);
    stage.run(4.0);
    stage.get_mut::<Transform>(entity).translation += Vec3::X * 20.0;
    stage.run(2.0);
    assert!(*stage.get::<Posture>(entity) == Posture::Down && (stage.joint(entity, Role::Hips).x - 20.0).abs() < 1.0);

    let is_ready =
        |own: &RagdollEvent| if let sinew::ragdoll::Event::ReadyToGetUp(side) = own.event { Some(side) } else { None };
    let side: sinew::ragdoll::Lying = stage.seen().iter().rev().find_map(is_ready).unwrap();
    let name: &str = if side == sinew::ragdoll::Lying::Back { "get_up_back" } else { "get_up_front" };
    let seconds: f32 = sinew::starter::model().clip(name).unwrap().duration();
    stage.play_starter(entity, name);
    stage.world_mut().trigger(GetUp { entity, seconds: seconds - 0.1 });
    assert!(stage.run_until(seconds, |stage| !stage.seen::<GotUp>().is_empty()));
    assert!(stage.joint(entity, Role::Head).y > 1.3 && (stage.position(entity).x - 20.0).abs() < 1.5);
}

#[test]
fn a_ray_finds_the_nearest_body() {
    let mut stage: Stage = Stage::new();
    let [near, _] =
        [stage.mannequin(Ragdoll::default()), stage.mannequin((Fighter::new(0), Transform::from_xyz(0.0, 0.0, -3.0)))];
    stage.run(0.1);
    let ray = |x: f32| Ray3d::new(Vec3::new(x, stage.joint(near, Role::Head).y + 0.08, 5.0), Dir3::NEG_Z);
    let found = stage.characters().cast_ray(ray(0.0), f32::INFINITY).unwrap();
    assert!((found.entity, found.part) == (near, BodyPart::Head) && (0.05..0.2).contains(&found.point.z));
    assert!(
        stage.characters().cast_ray(ray(0.0), 4.0).is_none() && stage.characters().cast_ray(ray(2.0), 50.0).is_none()
    );
}

#[test]
fn a_traced_sword_strikes_once_in_each_swing_at_any_frame_rate() {
    for rate in [15.0, 240.0] {
        let mut stage: Stage = Stage::new();
        let hero: Entity = stage.mannequin(Character);
        let foe: Entity =
            stage.mannequin((Ragdoll { stagger: f32::INFINITY, ..default() }, facing(Vec3::Z * 1.1, Vec3::NEG_Z)));
        stage.play_starter(foe, "idle");
        let (starter, rig) = (sinew::starter::model(), stage.get::<Rig>(hero));
        let grip = starter.skeleton.socket("grip_r").unwrap();
        let clip: AnimationClip = rig.retarget(&ClipPack { model: starter.clone(), file: None }, "slash").unwrap();
        let place = (ChildOf(rig.role(Role::RightHand).unwrap()), sinew_bevy::ToBevy::to_bevy(grip.offset));
        let sword: Entity = stage.spawn((TracedWeapon::blade(Vec3::ZERO, Vec3::Y * 0.9, 0.02), place));
        // The clip's own window opens it.
        stage.add_observer(|mark: On<ClipMark>, mut sword: Single<&mut TracedWeapon>| {
            sword.is_open = if mark.name == Role::RightHand.name() { !mark.is_end } else { sword.is_open };
        });
        let (seconds, clip) = (clip.duration(), stage.world_mut().add_asset(clip));
        stage.play(hero, clip);
        stage.record::<WeaponHit>();
        stage.frame = 1.0 / rate;
        stage.run(2.0 * seconds);
        let hits: &[WeaponHit] = stage.seen();
        assert_eq!(
            hits.iter().map(|hit| (hit.entity, hit.target)).collect::<Vec<_>>(),
            [(sword, Some(foe)); 2],
            "at {rate} Hz"
        );
        assert!(hits[0].velocity.length() > 4.0 && hits[0].point.xz().distance(Vec2::Y * 1.1) < 0.45);
    }
}

#[test]
fn a_traced_weapon_hurts_a_fighter_unless_a_wall_stops_it() {
    let mut stage: Stage = Stage::new();
    let foe: Entity =
        stage.mannequin((Fighter::new(0).with_loadout(Loadout::Unarmed), Transform::from_xyz(0.0, 0.0, 1.5)));
    let blade = TracedWeapon { is_open: true, ..TracedWeapon::blade(Vec3::ZERO, Vec3::Z * 2.0, 0.02) };
    let trap: Entity =
        stage.spawn((blade, Transform::from_xyz(0.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(-1.0))));
    stage.record::<Hit>();
    stage.record::<WeaponHit>();
    let swing = |stage: &mut Stage, way: f32| {
        stage.get_mut::<TracedWeapon>(trap).is_open = true;
        for _ in 0..10 {
            stage.get_mut::<Transform>(trap).rotate_y(0.2 * way);
            stage.step(1.0 / 60.0);
        }
        stage.get_mut::<TracedWeapon>(trap).is_open = false;
        stage.run(0.1);
    };
    swing(&mut stage, 1.0);
    assert!(stage.seen::<Hit>().len() == 1 && stage.get::<Vitals>(foe).health < 100.0);
    add_block(&mut stage, Vec3::new(0.8, 1.0, 1.2), Vec3::new(0.1, 2.0, 0.3), Vec3::ZERO);
    swing(&mut stage, -1.0);
    let struck: Vec<bool> = stage.seen::<WeaponHit>().iter().map(|hit| hit.body.is_some()).collect();
    assert_eq!((struck, stage.seen::<Hit>().len()), (vec![true, false], 1));
}

#[test]
fn a_blast_throws_a_ragdoll_unless_it_is_behind_cover() {
    let mut stage: Stage = Stage::new();
    add_block(&mut stage, Vec3::new(0.0, 1.5, -0.7), Vec3::new(4.0, 3.0, 0.2), Vec3::ZERO);
    let pair: [Entity; 2] =
        [1.5, -1.5].map(|z| stage.mannequin((Ragdoll::default(), Transform::from_xyz(0.0, 0.0, z))));
    stage.run(0.1);
    stage.characters_mut().explode(sinew_bevy::Blast {
        center: Vec3::ZERO,
        radius: 5.0,
        damage: 0.0,
        impulse: 500.0,
        by: None,
    });
    stage.run(0.7);
    assert_eq!(pair.map(|own| *stage.get::<Posture>(own)), [Posture::Down, Posture::Upright]);
    assert!(stage.joint(pair[0], Role::Hips).z > 2.5);
}

#[test]
fn a_new_mass_takes_effect() {
    let mut stage: Stage = Stage::new();
    let entity: Entity = stage.mannequin(Ragdoll::default());
    stage.run(0.1);
    assert!((stage.characters().ragdoll(entity).unwrap().def().mass() - 75.0).abs() < 5.0);
    stage.get_mut::<Ragdoll>(entity).mass = Some(600.0);
    stage.run(0.1);
    // This would knock a man down.
    stage.shove(entity, Vec3::NEG_Z * 280.0);
    assert!(!stage.run_until(0.5, |stage| *stage.get::<Posture>(entity) != Posture::Upright));
    assert_eq!(stage.characters().simulated_count(), 1);
}

#[test]
fn a_ragdoll_on_its_own_feet_recovers_over_its_entity() {
    let mut stage: Stage = Stage::new();
    let entity: Entity = stage.mannequin(Ragdoll { support: sinew_bevy::Support::Reactive, assist: 0.5, ..default() });
    stage.play_starter(entity, "idle_easy");
    stage.run(0.3);
    stage.shove(entity, Vec3::NEG_Z * 80.0);
    assert!(stage.run_until(0.2, |stage| *stage.get::<Posture>(entity) == Posture::Staggering));
    assert!(stage.run_until(4.0, |stage| *stage.get::<Posture>(entity) == Posture::Upright));
    stage.run(0.5);
    let (root, hips) = (stage.position(entity), stage.joint(entity, Role::Hips));
    assert!(root.z < -0.1 && hips.xz().distance(root.xz()) < 0.15, "the entity is at {root}, and the hips at {hips}");
}
