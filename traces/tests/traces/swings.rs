//! Order, stops, sections, filters, rays and projectiles.

use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{
    Hits, Hurt, Method, Motion, Placement, Projectile, Repeat, Scene, Section, Shape, Struck, Tracer, Weapon,
};

use crate::{around, assert_near, blade, cut, opened, owners, post, run, scene_of, yaw};

fn hit_owners(tracer: Tracer, scene: &Scene) -> Vec<u32> {
    owners(&run(&mut opened(tracer), &blade(), cut, scene, &(), 0.1))
}

#[test]
fn hits_come_in_time_order_and_a_shield_ends_them() {
    let shield = (Hurt::shield(3, 0, Shape::sphere(Vec3::ZERO, 0.1)), Motion::still(Placement::at(around(20.0, 0.7))));
    let scene = scene_of(
        0.05,
        &[post(4, 0, around(40.0, 0.7)), shield, post(2, 0, around(0.0, 0.7)), post(1, 0, around(-30.0, 0.7))],
    );
    let mut tracer = opened(Tracer::new(0));
    let hits = run(&mut tracer, &blade(), cut, &scene, &(), 0.1);
    assert_eq!(owners(&hits), [1, 2, 3]);
    assert!(!tracer.is_open());
    let resting = around(20.0 - (0.12f32 / 0.7).asin().to_degrees(), 1.0);
    assert_near(tracer.placement().unwrap().transform_point(Vec3::Z), resting, 3e-4);
}

#[test]
fn a_wall_met_first_saves_whoever_is_behind_it() {
    let wall = [(Shape::cuboid(Vec3::new(0.001, 1.0, 0.3)), Placement::at(Vec3::Z * 0.8))];
    let scene = scene_of(0.1, &[post(1, 0, around(-30.0, 0.7)), post(2, 0, around(30.0, 0.7))]);
    let hits = run(&mut opened(Tracer::new(0)), &blade(), cut, &scene, &wall, 0.1);
    assert_eq!(
        hits.iter().map(|hit| hit.struck).collect::<Vec<_>>(),
        [Struck::Body { owner: 1, part: 0 }, Struck::Level { id: 0 }]
    );
}

#[test]
fn a_shield_wins_a_tie_with_the_arm_behind_it() {
    let (ball, at) = (Shape::sphere(Vec3::ZERO, 0.1), Motion::still(Placement::at(around(-60.0, 0.5))));
    let scene = scene_of(0.1, &[(Hurt::body(1, 0, ball), at), (Hurt::shield(1, 1, ball), at)]);
    let hits = run(&mut opened(Tracer::new(0)), &blade(), cut, &scene, &(), 0.1);
    assert!(hits.len() == 1 && hits[0].struck.stops());
}

#[test]
fn two_blades_meet_at_the_same_time_seen_from_either() {
    // Each turns about its own pivot, in planes at right angles, so that they cross.
    let theirs = |t: f32| {
        Placement::new(
            Vec3::new(0.0, -0.5, 0.5),
            Quat::from_rotation_z(200.0 * (0.0025 - t * t)) * Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2),
        )
    };
    let mut scene = Scene::new(0.1);
    scene.add_blade(0, 1, &blade(), cut);
    scene.add_blade(1, 1, &blade(), theirs);
    let ours = run(&mut opened(Tracer::new(0)), &blade(), cut, &scene, &(), 0.1)[0];
    let other = run(&mut opened(Tracer::new(1)), &blade(), theirs, &scene, &(), 0.1)[0];
    assert_eq!([ours.struck, other.struck], [1, 0].map(|owner| Struck::Blade { owner, section: 0 }));
    assert!((ours.time - other.time).abs() < 2e-5 && (0.02..0.05).contains(&ours.time), "{ours:?} {other:?}");
    assert_near(ours.normal, -other.normal, 1e-3);
    assert_near(ours.velocity, -other.velocity, 0.02);
}

#[test]
fn the_section_that_touches_is_named() {
    let axe = [Section::capsule("haft", Vec3::ZERO, Vec3::Z * 0.7, 0.02), Section::sphere("head", Vec3::Z * 0.8, 0.1)];
    let axe = Weapon::new(axe).unwrap();
    for (distance, name) in [(0.4, "haft"), (0.85, "head")] {
        let hit =
            run(&mut opened(Tracer::new(0)), &axe, cut, &scene_of(0.1, &[post(1, 0, Vec3::Z * distance)]), &(), 0.1)[0];
        assert_eq!(axe.sections()[hit.section].name(), name);
        assert!((hit.velocity.length() - 1200f32.to_radians() * hit.point.with_y(0.0).length()).abs() < 0.01);
    }
}

#[test]
fn repeats_are_once_for_each_owner_or_part_or_on_a_timer() {
    let scene = scene_of(1.0 / 60.0, &[post(1, 0, around(-20.0, 0.7)), post(1, 1, around(20.0, 0.7))]);
    assert_eq!(hit_owners(Tracer::new(0), &scene), [1]);
    assert_eq!(hit_owners(Tracer::new(0).with_repeat(Repeat::OncePerPart), &scene), [1, 1]);
    for dt in [1.0, 0.1, 0.01] {
        let mut saw = opened(Tracer::new(0).with_repeat(Repeat::Every(0.3)));
        let hits = run(&mut saw, &blade(), |_| yaw(0.0), &scene_of(dt, &[post(1, 0, Vec3::Z * 0.5)]), &(), 1.0);
        assert_eq!(hits.iter().map(|hit| (hit.time * 1e4).round()).collect::<Vec<_>>(), [0.0, 3000.0, 6000.0, 9000.0]);
    }
}

#[test]
fn owners_and_layers_filter_the_scene() {
    let mut posts = [0, 1, 2, 3].map(|owner| post(owner, 0, around(-40.0 + 20.0 * owner as f32, 0.7)));
    posts[3].0 = posts[3].0.with_layers(0b110);
    let scene = scene_of(0.1, &posts);
    assert_eq!(hit_owners(Tracer::new(0), &scene), [1, 2, 3]);
    assert_eq!(hit_owners(Tracer::new(0).with_ignored(2), &scene), [1, 3]);
    assert_eq!(hit_owners(Tracer::new(0).with_layers(0b100), &scene), [3]);
}

#[test]
fn a_path_that_jumps_is_not_swept_across_the_jump() {
    let scene = scene_of(0.1, &[post(1, 0, around(0.0, 0.7)), post(2, 0, around(55.0, 0.7))]);
    let path = |t: f32| yaw(if t < 0.033 { -40.0 } else { 40.0 } + 200.0 * t);
    let wall = [(Shape::sphere(Vec3::ZERO, 0.05), Placement::at(around(5.0, 0.5)))];
    assert_eq!(owners(&run(&mut opened(Tracer::new(0)), &blade(), path, &scene, &wall, 0.1)), [2]);
}

#[test]
fn sliding_along_a_target_just_clear_of_it_is_no_hit() {
    let floor = (Shape::cuboid(Vec3::new(5.0, 1.0, 5.0)), Placement::at(Vec3::Y * -1.0203));
    let scene = scene_of(0.1, &[(Hurt::body(1, 0, floor.0), Motion::still(floor.1))]);
    assert_eq!(run(&mut opened(Tracer::new(0)), &blade(), cut, &scene, &[floor], 0.1), []);
}

fn rays(count: u16, every: u16) -> Tracer {
    Tracer::new(0).with_method(Method::Rays { count, every })
}

#[test]
fn rays_hit_what_lies_on_a_chord_and_miss_what_lies_between() {
    // Five points are 25 cm apart. In one step of 120°, each chord passes at half its point's distance.
    let at = |distance| scene_of(0.1, &[post(1, 0, Vec3::Z * distance)]);
    let hit = run(&mut opened(rays(5, 1)), &blade(), cut, &at(0.5), &(), 0.1)[0];
    assert_near(hit.point, Vec3::new(-0.03, 0.0, 0.5), 2e-4);
    assert!((hit.time - 0.1 * (0.866 - 0.03) / 1.732).abs() < 1e-4);
    assert_eq!(hit_owners(rays(5, 1), &at(0.95)), [0; 0]);
    assert_eq!(hit_owners(rays(5, 1), &at(0.31)), [0; 0]);
    assert_eq!(hit_owners(rays(9, 1), &at(0.31)), [1]);
}

#[test]
fn rays_on_every_third_frame_cut_the_corner_and_are_cast_on_closing() {
    let at = |position| scene_of(1.0 / 60.0, &[post(1, 0, position)]);
    // The tip's chord from -60° to 0° passes 0.866 m from the pivot.
    assert_eq!(hit_owners(rays(1, 1), &at(around(-30.0, 0.99))), [1]);
    assert_eq!(hit_owners(rays(1, 3), &at(around(-30.0, 0.99))), [0; 0]);
    assert_eq!(hit_owners(rays(1, 3), &at(around(-30.0, 0.866))), [1]);
    let mut tracer = opened(rays(1, 3));
    tracer.close(0.025);
    assert_eq!(owners(&run(&mut tracer, &blade(), cut, &at(around(-45.0, 0.966)), &(), 0.1)), [1]);
}

#[test]
fn rays_are_stopped_by_the_level() {
    let wall = [(Shape::cuboid(Vec3::new(0.01, 1.0, 0.3)), Placement::at(Vec3::Z * 0.8))];
    let hits =
        run(&mut opened(rays(5, 1)), &blade(), cut, &scene_of(0.01, &[post(1, 0, around(30.0, 0.75))]), &wall, 0.1);
    assert!(hits.len() == 1 && hits[0].struck == Struck::Level { id: 0 } && (hits[0].point.x + 0.01).abs() < 1e-4);
}

#[test]
fn a_projectile_lands_where_the_parabola_says_at_any_frame_rate() {
    let floor = [(Shape::cuboid(Vec3::new(200.0, 1.0, 200.0)), Placement::at(Vec3::Y * -1.01))];
    for dt in [0.5, 1.0 / 60.0, 1.0 / 240.0] {
        let (mut arrow, mut hits) = (Projectile::new(0, Vec3::Y, Vec3::new(0.0, 5.0, 20.0), 0.01), Hits::new());
        while arrow.is_flying() {
            assert!(arrow.step(&Scene::new(dt), &floor, &mut hits).is_ok());
        }
        let falling = (25.0f32 + 2.0 * 9.81).sqrt();
        assert_near(arrow.position(), Vec3::Z * (20.0 * (5.0 + falling) / 9.81), 1e-3);
        assert_near(hits[0].velocity, Vec3::new(0.0, -falling, 20.0), 0.03);
    }
}

#[test]
fn a_projectile_stops_in_the_first_body_and_can_be_sent_on() {
    let scene = scene_of(0.1, &[post(2, 0, Vec3::Z * 8.0), post(1, 0, Vec3::Z * 4.0), post(0, 0, Vec3::ZERO)]);
    let (mut bolt, mut hits) =
        (Projectile::new(0, Vec3::ZERO, Vec3::Z * 300.0, 0.01).with_gravity(Vec3::ZERO), Hits::new());
    bolt.step(&scene, &(), &mut hits);
    assert_eq!(owners(&hits), [1]);
    let first = hits[0];
    bolt.step(&scene, &(), &mut hits);
    assert!(hits.is_empty() && (bolt.position().z - 3.96).abs() < 2e-4);
    bolt.ignore(1);
    bolt.resume(bolt.velocity(), &first);
    bolt.step(&scene, &(), &mut hits);
    assert_eq!(owners(&hits), [2]);
}
