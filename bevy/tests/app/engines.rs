//! The same scenes on Avian and on bevy_rapier.

use crate::stage::{Stage, facing, repository};
use bevy::ecs::system::{RunSystemOnce, StaticSystemParam};
use bevy::prelude::*;
use sinew_bevy::physics::Physics;
use sinew_bevy::physics::host::{Capsule, Filter};
use sinew_bevy::prelude::*;
use sinew_bevy::{RagdollEvent, Target, ToSinew};

#[derive(Clone, Copy)]
enum Body {
    Fixed,
    /// Its mass in kg, and its velocity.
    Loose(f32, Vec3),
    Moving(Vec3),
    /// Kinematic, and moved by its transform.
    Placed,
}

trait Engine: Physics + Sized {
    type Collider: Component;

    fn add(app: &mut App);
    fn cuboid(size: Vec3) -> Self::Collider;
    fn mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self::Collider;
    /// One of each other kind of shape, with its top at a height of 1 m over its origin.
    fn shapes() -> Vec<(&'static str, Self::Collider)>;
    fn make(body: Body, entity: &mut EntityWorldMut);
    fn sensor() -> impl Bundle;
    fn pause(world: &mut World, is_paused: bool);

    fn stage() -> Stage {
        // Sinew comes first, which is the harder order.
        Stage::with(&repository(), false, |app| Self::add(app.add_plugins(SinewPlugin::<Self>::default())))
    }

    fn spawn(stage: &mut Stage, collider: Self::Collider, position: Vec3, body: Body) -> Entity {
        let mut entity = stage.world_mut().spawn((collider, Transform::from_translation(position)));
        Self::make(body, &mut entity);
        entity.id()
    }

    fn with_floor() -> Stage {
        let mut stage: Stage = Self::stage();
        Self::spawn(&mut stage, Self::cuboid(Vec3::new(60.0, 1.0, 60.0)), Vec3::NEG_Y * 0.5, Body::Fixed);
        stage.run(0.05);
        stage
    }
}

/// The corners of a box with a height of 2 m.
fn corners(half_width: f32) -> Vec<Vec3> {
    let half: Vec3 = Vec3::new(half_width, 1.0, half_width);
    (0..8).map(|i: u8| half * Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { -1.0 } else { 1.0 }))).collect()
}

#[cfg(feature = "avian")]
mod avian {
    use super::{Body, Engine, corners};
    use avian3d::prelude::*;
    use bevy::prelude::*;

    impl Engine for sinew_bevy::physics::Avian {
        type Collider = Collider;

        fn add(app: &mut App) {
            app.add_plugins(PhysicsPlugins::default());
        }

        fn cuboid(size: Vec3) -> Collider {
            Collider::cuboid(size.x, size.y, size.z)
        }

        fn mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Collider {
            Collider::trimesh(points, triangles)
        }

        fn shapes() -> Vec<(&'static str, Collider)> {
            vec![
                ("ball", Collider::sphere(1.0)),
                ("capsule", Collider::capsule(0.5, 1.0)),
                ("cylinder", Collider::cylinder(0.5, 2.0)),
                ("cone", Collider::cone(0.5, 2.0)),
                ("round box", Collider::round_cuboid(1.6, 1.6, 1.6, 0.2)),
                ("hull", Collider::convex_hull(corners(1.0)).unwrap()),
                ("large hull", Collider::convex_hull(corners(6.0)).unwrap()),
                ("height field", Collider::heightfield(vec![vec![1.0; 4]; 4], Vec3::new(3.0, 1.0, 3.0))),
                ("compound", Collider::compound(vec![(Vec3::Y * 0.5, Quat::IDENTITY, Collider::sphere(0.5))])),
                (
                    "voxels",
                    Collider::voxels(Vec3::ONE, &[IVec3::ZERO, IVec3::NEG_X, IVec3::NEG_Z, IVec3::new(-1, 0, -1)]),
                ),
            ]
        }

        fn make(body: Body, entity: &mut EntityWorldMut) {
            match body {
                Body::Fixed => entity.insert(RigidBody::Static),
                Body::Loose(mass, velocity) => {
                    entity.insert((RigidBody::Dynamic, Mass(mass), LinearVelocity(velocity)))
                }
                Body::Moving(velocity) => entity.insert((RigidBody::Kinematic, LinearVelocity(velocity))),
                Body::Placed => entity.insert(RigidBody::Kinematic),
            };
        }

        fn sensor() -> impl Bundle {
            Sensor
        }

        fn pause(world: &mut World, is_paused: bool) {
            let mut time = world.resource_mut::<Time<Physics>>();
            if is_paused { time.pause() } else { time.unpause() }
        }
    }

    super::scenes!(sinew_bevy::physics::Avian);
}

#[cfg(feature = "rapier")]
mod rapier {
    use super::{Body, Engine, corners};
    use crate::stage::{Stage, logged, repository};
    use bevy::prelude::*;
    use bevy_rapier3d::prelude::*;
    use sinew_bevy::physics::Rapier;
    use sinew_bevy::prelude::*;

    impl Engine for Rapier {
        type Collider = Collider;

        fn add(app: &mut App) {
            app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(FixedPostUpdate));
        }

        fn cuboid(size: Vec3) -> Collider {
            Collider::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z)
        }

        fn mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Collider {
            Collider::trimesh(points, triangles).unwrap()
        }

        fn shapes() -> Vec<(&'static str, Collider)> {
            vec![
                ("ball", Collider::ball(1.0)),
                ("capsule", Collider::capsule_y(0.5, 0.5)),
                ("cylinder", Collider::cylinder(1.0, 0.5)),
                ("cone", Collider::cone(1.0, 0.5)),
                ("round box", Collider::round_cuboid(0.8, 0.8, 0.8, 0.2)),
                ("hull", Collider::convex_hull(&corners(1.0)).unwrap()),
                ("large hull", Collider::convex_hull(&corners(6.0)).unwrap()),
                ("height field", Collider::heightfield(vec![1.0; 16], 4, 4, Vec3::new(3.0, 1.0, 3.0))),
                ("compound", Collider::compound(vec![(Vec3::Y * 0.5, Quat::IDENTITY, Collider::ball(0.5))])),
                (
                    "voxels",
                    Collider::voxels(Vec3::ONE, &[IVec3::ZERO, IVec3::NEG_X, IVec3::NEG_Z, IVec3::new(-1, 0, -1)]),
                ),
            ]
        }

        fn make(body: Body, entity: &mut EntityWorldMut) {
            match body {
                Body::Fixed => entity.insert(RigidBody::Fixed),
                Body::Loose(mass, velocity) => {
                    entity.insert((RigidBody::Dynamic, ColliderMassProperties::Mass(mass), Velocity::linear(velocity)))
                }
                Body::Moving(velocity) => {
                    entity.insert((RigidBody::KinematicVelocityBased, Velocity::linear(velocity)))
                }
                Body::Placed => entity.insert(RigidBody::KinematicPositionBased),
            };
        }

        fn sensor() -> impl Bundle {
            Sensor
        }

        fn pause(world: &mut World, is_paused: bool) {
            world.query::<&mut RapierConfiguration>().single_mut(world).unwrap().physics_pipeline_active = !is_paused;
        }
    }

    super::scenes!(Rapier);

    #[test]
    fn its_other_schedules_work_too() {
        let plugin = RapierPhysicsPlugin::<NoUserData>::default;
        for plugin in [plugin(), plugin().in_fixed_schedule()] {
            let mut stage = Stage::with(&repository(), false, |app| {
                _ = app.add_plugins((plugin, SinewPlugin::<Rapier>::default()))
            });
            super::falls_onto_a_mesh_and_gets_up_in::<Rapier>(&mut stage, Fighter::new(0));
        }
        assert!(logged(&["physics steps in PostUpdate"]).is_empty());
    }

    /// Under 60 frames a second, rapier's time runs slow.
    #[test]
    fn in_its_default_schedule_fighters_are_drawn_still_on_a_moving_deck() {
        for rate in [144.0, 75.0, 45.0] {
            let plugins = (RapierPhysicsPlugin::<NoUserData>::default(), SinewPlugin::<Rapier>::default());
            let mut stage = Stage::with(&repository(), false, |app| _ = app.add_plugins(plugins));
            stage.frame = 1.0 / rate;
            let (size, motion) = (Vec3::new(8.0, 1.0, 8.0), Body::Moving(Vec3::new(5.0, 0.5, 0.0)));
            let deck: Entity = Rapier::spawn(&mut stage, Rapier::cuboid(size), Vec3::NEG_Y * 0.5, motion);
            stage.run(0.1);
            let top: Vec3 = stage.position(deck) + Vec3::Y * 0.6;
            let riders: [Entity; 2] =
                [-1.5, 1.5].map(|z| stage.mannequin((Fighter::new(0), Transform::from_translation(top + Vec3::Z * z))));
            stage.run(1.0);
            stage.characters_mut().ragdoll_mut(riders[1]).unwrap().kill();
            stage.run(4.0);
            let feet = |stage: &Stage| riders.map(|own| stage.joint(own, Role::LeftFoot) - stage.position(deck));
            let (before, mut worst) = (feet(&stage), 0.0_f32);
            stage.run_until(1.0, |stage| {
                worst = feet(stage).iter().zip(before).fold(worst, |worst, (now, then)| worst.max(now.distance(then)));
                false
            });
            assert!(worst < 0.003 && (0.52..0.65).contains(&before[0].y), "{worst} m at {rate} Hz, from {before:?}");
        }
    }
}

macro_rules! scenes {
    ($engine:ty) => {
        super::scenes!(
            $engine: a_blow_lands_and_a_shield_blocks,
            a_fighter_falls_onto_a_mesh_and_gets_up,
            a_ragdoll_falls_onto_a_mesh_and_gets_up,
            a_fighter_pushes_a_crate_and_a_wall_stops_it,
            a_falling_body_wakes_a_prop_and_knocks_it_over,
            a_thrown_prop_fells_a_ragdoll_and_is_stopped,
            fighters_ride_a_platform_standing_and_lying,
            a_fighter_rides_a_platform_that_is_moved_by_its_transform,
            every_shape_is_where_the_engine_has_it,
            sensors_and_a_characters_own_capsule_are_no_scenery,
            a_fighter_with_a_kinematic_collider_walks_as_one_without,
            characters_stand_still_while_physics_is_paused
        );
    };
    ($engine:ty: $($name:ident),+) => {$(
        #[test]
        fn $name() {
            super::$name::<$engine>();
        }
    )+};
}

use scenes;

fn a_blow_lands_and_a_shield_blocks<E: Engine>() {
    #[derive(Resource, Default)]
    struct Observed(Vec<Hit>);

    let mut stage: Stage = E::with_floor();
    let hero: Entity = stage.mannequin(Fighter::new(0));
    let foe: Entity = stage.mannequin((Fighter::new(1), facing(Vec3::Z * 1.3, Vec3::NEG_Z)));
    stage.record::<Hit>();
    stage.record::<Blocked>();
    let keep = |hit: On<Hit>, mut observed: ResMut<Observed>| observed.0.push(hit.event().clone());
    stage.init_resource::<Observed>().world_mut().entity_mut(foe).observe(keep);

    stage.get_mut::<Intent>(hero).press = Some(Action::Light);
    assert!(stage.run_until(2.0, |stage| !stage.seen::<Hit>().is_empty()));
    let [hit] = stage.seen::<Hit>() else { panic!("one blow is one hit") };
    assert_eq!((hit.entity, hit.blow.attacker), (foe, Some(hero)));
    assert_eq!(stage.world().resource::<Observed>().0, std::slice::from_ref(hit));
    assert!(hit.blow.point.with_y(0.0).distance(stage.position(foe)) < 0.5 && hit.blow.damage > 1.0);
    let vitals: Vitals = *stage.get(foe);
    assert!((vitals.max_health - vitals.health - hit.blow.damage).abs() < 1e-3);

    stage.get_mut::<Intent>(foe).guard = true;
    stage.run(2.0);
    stage.get_mut::<Intent>(hero).press = Some(Action::Light);
    assert!(stage.run_until(2.0, |stage| !stage.seen::<Blocked>().is_empty()));
    assert_eq!((stage.seen::<Blocked>()[0].entity, stage.seen::<Hit>().len()), (foe, 1));
}

/// Rolling ground, well above zero.
fn ground_height(at: Vec3) -> f32 {
    3.0 + 0.1 * at.x + 0.08 * (1.3 * at.z).sin()
}

fn falls_onto_a_mesh_and_gets_up_in<E: Engine>(stage: &mut Stage, character: impl Bundle) {
    const SIDE: u32 = 25;
    let point =
        |index: u32| Vec3::new((index % SIDE) as f32, 0.0, (index / SIDE) as f32) * 0.5 - Vec3::new(6.0, 0.0, 6.0);
    let points: Vec<Vec3> = (0..SIDE * SIDE).map(point).map(|at| at.with_y(ground_height(at))).collect();
    let cells = (0..SIDE * (SIDE - 1)).filter(|index| index % SIDE < SIDE - 1);
    let triangles = cells.flat_map(|at| [[at, at + SIDE, at + 1], [at + 1, at + SIDE, at + SIDE + 1]]).collect();
    E::spawn(stage, E::mesh(points, triangles), Vec3::ZERO, Body::Fixed);
    stage.run(0.05);
    let entity: Entity = stage.mannequin((character, Transform::from_xyz(0.0, 3.0, 0.0)));
    if !stage.has::<Fighter>(entity) {
        stage.play_starter(entity, "idle");
    }
    stage.record::<Fell>();
    stage.record::<GotUp>();
    stage.run(0.3);
    let height = |stage: &Stage, role: Role| stage.joint(entity, role).y - ground_height(stage.joint(entity, role));

    stage.shove(entity, Vec3::NEG_Z * 280.0);
    let (mut lowest_head, mut deepest, mut head, mut longest_move) =
        (2.0f32, 1.0f32, stage.joint(entity, Role::Head), 0.0f32);
    let is_up: bool = stage.run_until(10.0, |stage| {
        lowest_head = lowest_head.min(height(stage, Role::Head));
        deepest = deepest.min(height(stage, Role::Head)).min(height(stage, Role::Hips));
        longest_move = longest_move.max(std::mem::replace(&mut head, stage.joint(entity, Role::Head)).distance(head));
        !stage.seen::<GotUp>().is_empty()
    });
    assert!(is_up, "it is {:?} with its hips at {}", stage.get::<Posture>(entity), stage.joint(entity, Role::Hips));
    assert_eq!(stage.seen::<Fell>(), [Fell { entity }]);
    assert!(lowest_head < 0.35 && deepest > 0.03, "the head came down to {lowest_head} m, and a body to {deepest} m");
    assert!(longest_move < 0.16, "the head jumped {longest_move} m in a frame");
    stage.run(0.5);
    let root: Vec3 = stage.position(entity);
    assert!(height(stage, Role::Head) > 1.3 && *stage.get::<Posture>(entity) == Posture::Upright);
    assert!(root.z < -0.5 && (root.y - ground_height(root)).abs() < 0.08, "the entity is at {root}");
    assert!(stage.joint(entity, Role::Hips).xz().distance(root.xz()) < 0.2);
}

fn a_fighter_falls_onto_a_mesh_and_gets_up<E: Engine>() {
    falls_onto_a_mesh_and_gets_up_in::<E>(&mut E::stage(), Fighter::new(0));
}

fn a_ragdoll_falls_onto_a_mesh_and_gets_up<E: Engine>() {
    falls_onto_a_mesh_and_gets_up_in::<E>(&mut E::stage(), (Ragdoll::default(), FootIk::default()));
}

fn a_fighter_pushes_a_crate_and_a_wall_stops_it<E: Engine>() {
    let mut stage: Stage = E::with_floor();
    let start: Vec3 = Vec3::new(0.0, 0.3, 1.2);
    let prop: Entity = E::spawn(&mut stage, E::cuboid(Vec3::splat(0.6)), start, Body::Loose(6.0, Vec3::ZERO));
    E::spawn(&mut stage, E::cuboid(Vec3::new(1.0, 3.0, 8.0)), Vec3::new(2.0, 1.5, 0.0), Body::Fixed);
    let hero: Entity =
        stage.mannequin((Fighter::new(0), Intent { travel: Vec3::Z, target: Target::None, ..default() }));
    stage.run(1.8);
    let moved: f32 = stage.position(prop).distance(start);
    assert!((0.4..5.0).contains(&moved), "the crate moved {moved} m");
    stage.get_mut::<Intent>(hero).travel = Vec3::X;
    stage.run(2.0);
    assert!((1.0..1.4).contains(&stage.position(hero).x), "{}", stage.position(hero));
    assert_eq!(*stage.get::<Posture>(hero), Posture::Upright);
}

fn a_falling_body_wakes_a_prop_and_knocks_it_over<E: Engine>() {
    let mut stage: Stage = E::with_floor();
    let post: Entity = E::spawn(
        &mut stage,
        E::cuboid(Vec3::new(0.5, 1.4, 0.3)),
        Vec3::new(0.0, 0.7, -1.0),
        Body::Loose(25.0, Vec3::ZERO),
    );
    stage.run(2.5);
    let entity: Entity = stage.mannequin(Ragdoll { gets_up: false, ..default() });
    stage.run(0.2);
    assert!((stage.position(post).y - 0.7).abs() < 0.01);
    stage.shove(entity, Vec3::NEG_Z * 280.0);
    stage.run(2.5);
    assert!((0.1..0.3).contains(&stage.position(post).y) && stage.position(post).z < -1.4, "{}", stage.position(post));
}

fn a_thrown_prop_fells_a_ragdoll_and_is_stopped<E: Engine>() {
    let mut stage: Stage = E::with_floor();
    let entity: Entity = stage.mannequin(Ragdoll::default());
    stage.record::<RagdollEvent>();
    stage.run(0.2);
    let prop: Entity = E::spawn(
        &mut stage,
        E::cuboid(Vec3::splat(0.4)),
        Vec3::new(0.0, 1.35, 1.5),
        Body::Loose(25.0, Vec3::NEG_Z * 12.0),
    );
    stage.run(0.5);
    // Unhindered, it would be at -4.5 m.
    assert!(stage.position(prop).z > -2.8, "{}", stage.position(prop));
    assert_eq!(*stage.get::<Posture>(entity), Posture::Down);
    let is_impact = |own: &RagdollEvent| matches!(own.event, sinew_bevy::sinew::ragdoll::Event::Impact { other, .. } if other.0 == prop.to_bits());
    assert!(stage.seen().iter().any(is_impact));
}

fn fighters_ride_a_platform_standing_and_lying<E: Engine>() {
    let mut stage: Stage = E::stage();
    // The deck is a child of the body that moves.
    let mut ship = stage.world_mut().spawn(Transform::from_xyz(0.0, -1.5, 0.0));
    E::make(Body::Moving(Vec3::new(2.0, 0.3, 0.0)), &mut ship);
    let ship: Entity = ship.with_child((E::cuboid(Vec3::new(8.0, 1.0, 8.0)), Transform::from_xyz(0.0, 1.0, 0.0))).id();
    stage.run(0.05);
    let deck = |stage: &Stage| stage.position(ship) + Vec3::Y * 1.5;
    let riders: [Entity; 2] =
        [-1.5, 1.5].map(|x| stage.mannequin((Fighter::new(0), facing(deck(&stage) + Vec3::X * x, Vec3::Z))));
    stage.run(0.5);
    stage.characters_mut().ragdoll_mut(riders[1]).unwrap().kill();
    stage.run(2.5);
    let on_deck = |stage: &Stage| riders.map(|rider| stage.joint(rider, Role::Hips) - deck(stage));
    let before: [Vec3; 2] = on_deck(&stage);
    stage.run(1.5);
    let after: [Vec3; 2] = on_deck(&stage);
    assert!(after[0].y > 0.8 && (0.03..0.3).contains(&after[1].y), "{after:?}");
    assert!(before[0].distance(after[0]) < 0.08 && before[1].distance(after[1]) < 0.08, "{before:?} to {after:?}");
}

fn a_fighter_rides_a_platform_that_is_moved_by_its_transform<E: Engine>() {
    let mut stage: Stage = E::stage();
    let lift: Entity = E::spawn(&mut stage, E::cuboid(Vec3::new(4.0, 1.0, 4.0)), Vec3::NEG_Y * 0.5, Body::Placed);
    stage.run(0.05);
    let rider: Entity = stage.mannequin(Fighter::new(0));
    stage.run(0.1);
    // It takes a second to get going. A jerk would stagger the rider.
    stage.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>, time: Res<Time>, mut share: Local<f32>| {
        *share = (*share + time.delta_secs()).min(1.0);
        all.get_mut(lift).unwrap().translation += Vec3::new(1.5, 0.5, 0.0) * *share * time.delta_secs();
    });
    stage.run(2.5);
    let on_deck: Vec3 = stage.position(rider) - stage.position(lift);
    assert!(stage.position(lift).x > 2.9 && on_deck.distance(Vec3::Y * 0.5) < 0.1, "{on_deck}");
    assert_eq!(*stage.get::<Posture>(rider), Posture::Upright);
}

/// How far below a height of 5 m the host finds a surface: by the engine's own ray, and by a ball against the pieces.
fn depths<E: Engine>(stage: &mut Stage, over: Vec3) -> [Option<f32>; 2] {
    let cast = move |mut param: StaticSystemParam<E::Param>| {
        let (host, [from, down]) = (E::host(&mut param), [over.with_y(5.0), Vec3::NEG_Y].map(ToSinew::to_sinew));
        let ball = host.cast_capsule(Capsule::new(from, from, 0.1), down, 10.0, Filter::LEVEL);
        [host.cast_ray(from, down, 10.0, Filter::LEVEL).map(|hit| hit.distance), ball.map(|hit| hit.distance + 0.1)]
    };
    stage.world_mut().run_system_once(cast).unwrap()
}

fn every_shape_is_where_the_engine_has_it<E: Engine>() {
    let mut stage: Stage = E::stage();
    for (name, collider) in E::shapes() {
        let place: Transform = Transform::from_xyz(30.0, 0.5, -7.0).with_scale(Vec3::splat(2.0));
        let entity: Entity = stage.spawn((collider, place.with_rotation(Quat::from_rotation_y(0.4))));
        stage.run(0.05);
        let [ray, ball] = depths::<E>(&mut stage, place.translation).map(|depth| depth.expect(name));
        // bevy_rapier leaves the border of a round shape unscaled.
        assert!(
            (ray - ball).abs() < 0.01 && (ray - 2.5).abs() < 0.21,
            "{name}: {ray} m by a ray, and {ball} m by a ball"
        );
        stage.world_mut().despawn(entity);
    }
}

fn sensors_and_a_characters_own_capsule_are_no_scenery<E: Engine>() {
    let mut stage: Stage = E::with_floor();
    let volume = || (E::cuboid(Vec3::new(0.8, 1.8, 0.8)), Transform::from_xyz(0.0, 0.9, 0.0));
    stage.spawn((volume(), E::sensor()));
    let entity: Entity = stage.mannequin((Ragdoll::default(), FootIk::default()));
    E::make(Body::Placed, stage.world_mut().entity_mut(entity).with_child(volume()));
    stage.run(1.0);
    assert!(depths::<E>(&mut stage, Vec3::ZERO).iter().all(|depth| (depth.unwrap() - 5.0).abs() < 0.01));
    assert_eq!(*stage.get::<Posture>(entity), Posture::Upright);
}

fn characters_stand_still_while_physics_is_paused<E: Engine>() {
    let mut stage: Stage = E::with_floor();
    let pair: [Entity; 2] =
        [stage.mannequin(Fighter::new(0)), stage.mannequin((Ragdoll::default(), Transform::from_xyz(3.0, 0.0, 0.0)))];
    let heads = |stage: &Stage| pair.map(|own| stage.joint(own, Role::Head));
    stage.run(0.1);
    pair.iter().for_each(|&own| stage.shove(own, Vec3::NEG_Z * 280.0));
    stage.run(0.35);
    E::pause(stage.world_mut(), true);
    stage.run(0.05);
    let before: [Vec3; 2] = heads(&stage);
    assert!(
        !stage.run_until(0.3, |stage| heads(stage).iter().zip(before).any(|(now, then)| now.distance(then) > 1e-4))
    );
    E::pause(stage.world_mut(), false);
    stage.run(0.3);
    assert!(heads(&stage).iter().zip(before).all(|(now, then)| now.distance(then) > 0.2));
}

fn a_fighter_with_a_kinematic_collider_walks_as_one_without<E: Engine>() {
    let mut stage: Stage = E::with_floor();
    let walker =
        |x: f32| (Fighter::new(0), Intent { travel: Vec3::ONE, ..default() }, Transform::from_xyz(x, 0.0, 0.0));
    let pair: [Entity; 2] = [0.0, 5.0].map(|x| stage.mannequin(walker(x)));
    let volume = (E::cuboid(Vec3::new(0.6, 1.6, 0.6)), Transform::from_xyz(0.0, 1.0, 0.0));
    E::make(Body::Placed, stage.world_mut().entity_mut(pair[0]).with_child(volume));
    stage.frame = 1.0 / 25.0;
    stage.run(1.5);
    let [solid, plain] = pair.map(|own| stage.position(own));
    assert!(plain.z > 1.0 && plain.distance(solid + Vec3::X * 5.0) < 0.05, "{solid} and {plain}");
}
