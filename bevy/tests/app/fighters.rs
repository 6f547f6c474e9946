//! Fighters as entities: transforms, intents, items and crowds.

use crate::stage::{Stage, facing, repository};
use bevy::gizmos::GizmoAsset;
use bevy::prelude::*;
use bevy::reflect::GetPath;
use sinew_bevy::physics::NoEngine;
use sinew_bevy::prelude::*;
use sinew_bevy::{Blast, FighterEvent, Missile, Side, Target, ToBevy, sinew};

#[test]
fn a_walk_is_smooth_at_frame_rates_above_and_below_the_ticks() {
    let mut stage: Stage = Stage::new();
    let hero: Entity = stage.mannequin((Fighter::new(0), Intent { travel: Vec3::Z, ..default() }));
    stage.run(1.5);
    for rate in [144.0, 50.0] {
        stage.frame = 1.0 / rate;
        let mut path: Vec<[Vec3; 2]> = Vec::new();
        stage.run_until(0.5, |stage| {
            path.push([stage.position(hero), stage.joint(hero, Role::LeftHand) - stage.position(hero)]);
            false
        });
        let speed: f32 = stage.characters().fighter(hero).unwrap().velocity().length();
        assert!(
            speed > 1.0
                && path.windows(2).all(|pair| (pair[0][0].distance(pair[1][0]) * rate / speed - 1.0).abs() < 0.03)
        );
        assert!(path.windows(2).all(|pair| pair[0][1] != pair[1][1]), "a joint waited for the next tick");
    }
}

#[test]
fn a_press_in_any_frame_counts_once() {
    let mut stage: Stage = Stage::new();
    let hero: Entity = stage.mannequin(Fighter::new(0));
    stage.record::<FighterEvent>();
    stage.frame = 1.0 / 500.0;
    // Only one frame in eight has a tick, and the next frame writes the whole intent again.
    stage.add_systems(Update, |mut intent: Single<&mut Intent>, mut frame: Local<u32>| {
        *frame += 1;
        **intent = Intent { press: (*frame == 2).then_some(Action::Light), ..default() };
    });
    stage.run(0.05);
    stage.frame = 1.0 / 20.0;
    stage.run(2.5);
    let swings = stage.seen::<FighterEvent>().iter().filter(|own| matches!(own.event, sinew::Event::Swung(_)));
    assert_eq!(swings.map(|own| own.entity).collect::<Vec<_>>(), [hero]);
}

#[test]
fn setting_the_transform_teleports_and_a_respawn_revives() {
    let mut stage: Stage = Stage::new();
    let hero: Entity = stage.mannequin(Fighter::new(0));
    stage.record::<Died>();
    stage.run(0.2);
    *stage.get_mut::<Transform>(hero) = facing(Vec3::X * 30.0, Vec3::X);
    let strays = |stage: &mut Stage| stage.joint(hero, Role::Hips).with_y(0.0).distance(Vec3::X * 30.0) > 0.2;
    assert!(!stage.run_until(0.5, strays));
    assert!(stage.get::<Transform>(hero).back().distance(Vec3::X) < 0.01);

    stage.characters_mut().explode(Blast {
        center: Vec3::new(30.0, 1.0, 0.5),
        radius: 4.0,
        damage: 900.0,
        impulse: 300.0,
        by: None,
    });
    stage.run(1.5);
    assert_eq!(
        (stage.seen::<Died>(), *stage.get::<Posture>(hero)),
        (&[Died { entity: hero, killer: None }][..], Posture::Down)
    );
    assert!(stage.characters_mut().respawn(hero, Transform::from_xyz(-5.0, 0.0, 0.0)));
    stage.run(0.2);
    assert!(stage.position(hero).distance(Vec3::NEG_X * 5.0) < 0.01 && stage.joint(hero, Role::Head).y > 1.4);
    assert_eq!(stage.get::<Vitals>(hero).health, stage.get::<Vitals>(hero).max_health);
}

#[test]
fn a_scene_that_is_turned_and_lowered_under_its_entity_stays_so() {
    let mut stage: Stage = Stage::new();
    let scene = (stage.scene(MANNEQUIN), facing(Vec3::NEG_Y * 0.9, Vec3::NEG_Z));
    let intent = Intent { travel: Vec3::X, pace: Pace::Run, ..default() };
    let hero: Entity = stage.spawn((Fighter::new(0), intent, Transform::from_xyz(0.0, 0.9, 0.0), children![scene]));
    stage.wait_until_ready(hero);
    stage.run(1.5);
    let place: Transform = *stage.get(hero);
    assert!(
        place.translation.x > 2.0
            && (place.translation.y - 0.9).abs() < 0.02
            && place.forward().distance(Vec3::X) < 0.05
    );
    assert!(stage.joint(hero, Role::Hips).distance(place.translation) < 0.25);
}

#[test]
fn items_stay_in_the_hands_between_ticks_and_go_with_the_component() {
    let mut stage: Stage = Stage::new();
    let hero: Entity =
        stage.mannequin((Fighter::new(0), Transform::from_xyz(4.0, 0.0, 2.0).with_scale(Vec3::splat(1.3))));
    let items: Vec<Entity> = stage.all::<HeldItem>();
    let sword: Entity = *items.iter().find(|&&item| stage.get::<HeldItem>(item).side == Side::Right).unwrap();
    let hand: Entity = stage.get::<Rig>(hero).role(Role::RightHand).unwrap();
    let in_hand =
        |stage: &Stage| stage.get::<GlobalTransform>(sword).reparented_to(stage.get(hand)).transform_point(Vec3::Y);
    let (at_rest, mut travel) = (in_hand(&stage), 0.0f32);
    assert!(items.len() == 2 && stage.position(sword).distance(stage.position(hand)) < 0.2);
    assert!(stage.get::<GlobalTransform>(sword).scale().abs_diff_eq(Vec3::ONE, 1e-3));

    stage.frame = 1.0 / 144.0;
    stage.get_mut::<Intent>(hero).press = Some(Action::Heavy);
    let start: Vec3 = stage.position(sword);
    assert!(!stage.run_until(1.0, |stage| {
        travel = travel.max(stage.position(sword).distance(start));
        in_hand(stage).distance(at_rest) > 1e-3
    }));
    assert!(travel > 0.5);

    stage.world_mut().entity_mut(hero).remove::<Fighter>();
    stage.run(0.05);
    assert!(stage.all::<HeldItem>().is_empty() && !stage.has::<Vitals>(hero));
    assert_eq!(stage.characters().fight().fighters().count(), 0);
}

#[test]
fn an_arrow_is_an_entity_until_it_strikes() {
    let mut stage: Stage = Stage::new();
    let archer: Entity = stage.mannequin(Fighter::new(0).with_loadout(Loadout::Bow));
    let foe: Entity = stage.mannequin((Fighter::new(1).with_loadout(Loadout::Bow), facing(Vec3::Z * 8.0, Vec3::NEG_Z)));
    stage.record::<Hit>();
    *stage.get_mut::<Intent>(archer) = Intent { press: Some(Action::Light), target: Target::Fighter(foe), ..default() };
    let mut path: Vec<f32> = Vec::new();
    assert!(stage.run_until(3.0, |stage| {
        path.extend(stage.all::<Missile>().first().map(|&arrow| stage.position(arrow).z));
        !stage.seen::<Hit>().is_empty()
    }));
    assert!(path.len() > 5 && path.is_sorted() && path[path.len() - 1] > 6.5, "{path:?}");
    stage.run(0.1);
    assert!(stage.all::<Missile>().is_empty());
}

#[test]
fn a_crowd_on_the_task_pool_fights_as_it_does_on_one_thread() {
    use sinew::ragdoll::Solver;
    let mut stage: Stage = Stage::new();
    let place = |index: u32| {
        facing(Vec3::new((index / 2) as f32 * 1.5, 0.0, (index % 2) as f32 * 2.0), Vec3::Z * (0.5 - (index % 2) as f32))
    };
    let crowd: Vec<Entity> =
        (0..18).map(|index| stage.mannequin((Fighter::new(index % 2), Bot::new(index.into()), place(index)))).collect();

    let (mut solver, mut host) = (Solver::default(), sinew::host::ShapeList::with_ground());
    let mut fight: sinew::Fight = sinew::Fight::new(1.0 / 64.0).unwrap();
    host.time_step = fight.time_step();
    let mut bots: Vec<(sinew::FighterId, sinew::Bot)> = Vec::new();
    for (seed, &entity) in (0..).zip(&crowd) {
        let own: &sinew::Fighter = stage.characters().fighter(entity).unwrap();
        let root = sinew::rig::Placement::from(sinew_bevy::ToSinew::to_sinew(place(seed)).to_affine());
        let id = fight.spawn(own.kind(), &mut solver.with(&mut host), root.into(), seed % 2).unwrap();
        bots.push((id, sinew::Bot::new(seed.into())));
    }
    stage.record::<Hit>();
    for _ in 0..160 {
        for (id, bot) in &mut bots {
            fight.set_intent(*id, bot.think(&fight.clone(), *id, &host)).unwrap();
        }
        fight.before_physics(&mut solver.with(&mut host)).unwrap();
        assert!(solver.step(&mut host).is_ok());
        fight.after_physics(&solver.with(&mut host)).unwrap();
        stage.step(1.0 / 64.0);
    }
    assert!(!stage.seen::<Hit>().is_empty());
    for (&entity, (id, _)) in crowd.iter().zip(bots) {
        assert_eq!(stage.characters().fighter(entity).unwrap().chest().to_bevy(), fight[id].chest().to_bevy());
    }
}

#[test]
fn an_inspector_can_change_a_fighter() {
    let mut stage: Stage = Stage::new();
    let hero: Entity = stage.mannequin(Fighter::new(0).with_height(1.8));
    let registry: AppTypeRegistry = stage.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let access = |name: &str| registry.get_with_type_path(name).and_then(|own| own.data::<ReflectComponent>()).unwrap();
    let mut fighter = access("sinew_bevy::fighter::Fighter").reflect_mut(stage.world_mut().entity_mut(hero)).unwrap();
    *fighter.path_mut::<f32>("height.0").unwrap() = 0.9;
    stage.wait(|stage| stage.characters().fighter(hero).is_some_and(|own| own.kind().height() == 0.9));
    stage.run(0.1);
    assert!((0.7..0.9).contains(&stage.joint(hero, Role::Head).y));
}

#[test]
fn debug_lines_go_to_gizmos() {
    let plugins = |app: &mut App| _ = app.add_plugins((SinewPlugin::<NoEngine>::default(), SinewDebugPlugin));
    let mut stage: Stage = Stage::with(&repository(), false, plugins);
    stage.mannequin((Fighter::new(0), Transform::from_xyz(-10.0, 0.0, 0.0)));
    stage.mannequin((Ragdoll::default(), Transform::from_xyz(10.0, 0.0, 0.0)));
    let points = |stage: &mut Stage| -> Vec<Vec3> {
        stage.run(0.05);
        let assets = stage.world().resource::<Assets<GizmoAsset>>().iter();
        assets.flat_map(|(_, own)| own.buffer().list_positions.clone()).collect()
    };
    let all: Vec<Vec3> = points(&mut stage);
    let near = |x: f32| all.iter().filter(|point| point.distance(Vec3::new(x, 1.0, 0.0)) < 1.6).count();
    assert!(near(-10.0) > 200 && near(10.0) > 200 && near(-10.0) + near(10.0) == all.len());
    stage.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<SinewGizmos>().1.hurt_shapes = None;
    assert!((100..all.len() / 2).contains(&points(&mut stage).len()));
}

#[test]
fn a_skinned_hierarchy_needs_no_scene_root() {
    let mut stage: Stage = Stage::new();
    let (scene, hero) =
        (stage.scene(MANNEQUIN).0, stage.spawn((Fighter::new(0), Intent { travel: Vec3::X, ..default() })));
    stage.world_mut().resource_mut::<WorldInstanceSpawner>().spawn_as_child(scene, hero);
    stage.wait_until_ready(hero);
    stage.run(1.0);
    let head: Vec3 = stage.characters().part(hero, BodyPart::Head).unwrap().point;
    assert!(head.x > 0.5 && stage.joint(hero, Role::Head).distance(head) < 0.2);
}
