//! Faults that users of other systems have reported.

use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{Hits, Hurt, Motion, Placement, Projectile, Scene, Section, Shape, Struck, Tracer, Weapon};

use crate::{around, assert_near, blade, cut, opened, post, run, scene_of, yaw};

/// The blade touches when it is 5 cm from the post's axis: at -asin(0.05 / 0.95), which is 0.04749 s into the cut.
#[test]
fn a_swing_does_not_pass_through_a_post_at_any_frame_rate() {
    for rate in [5.0, 10.0, 30.0, 60.0, 240.0] {
        let trace = |distance| {
            run(
                &mut opened(Tracer::new(0)),
                &blade(),
                cut,
                &scene_of(1.0 / rate, &[post(1, 0, Vec3::Z * distance)]),
                &(),
                0.2,
            )
        };
        let hits = trace(0.95);
        assert_eq!(hits.len(), 1, "{rate} fps");
        assert!((hits[0].time - 0.04749).abs() < 2e-5, "{rate} fps: {}", hits[0].time);
        assert_eq!(trace(1.06), [], "{rate} fps");
    }
}

#[test]
fn nor_does_it_when_only_the_placements_of_each_frame_are_known() {
    for steps in [1, 3, 6, 24] {
        let dt = 0.1 / steps as f32;
        let (scene, mut tracer, mut hits) =
            (scene_of(dt, &[post(1, 0, Vec3::Z * 0.95)]), opened(Tracer::new(0)), Hits::new());
        tracer.teleport(cut(0.0));
        let mut times = Vec::new();
        for start in (0..steps).map(|step| step as f32 * dt) {
            tracer.sweep_to(&blade(), cut(start + dt), &scene, &(), &mut hits);
            times.extend(hits.iter().map(|hit| start + hit.time));
        }
        assert!(times.len() == 1 && (times[0] - 0.04749).abs() < 2e-5, "{steps} steps: {times:?}");
    }
}

#[test]
fn a_target_that_crosses_a_still_blade_within_a_tick_is_hit() {
    let [from, to] = [-1.0, 1.0].map(|x| Placement::at(Vec3::new(x, 0.0, 0.5)));
    let scene = scene_of(1.0 / 60.0, &[(post(1, 0, Vec3::ZERO).0, Motion::straight(from, to))]);
    let hits = run(&mut opened(Tracer::new(0)), &blade(), |_| yaw(0.0), &scene, &(), 1.0 / 60.0);
    assert!((hits[0].time - 0.95 / 120.0).abs() < 2e-6);
    assert_near(hits[0].velocity, Vec3::X * -120.0, 1e-3);
    assert_near(hits[0].normal, Vec3::X, 1e-4);
}

#[test]
fn starting_inside_a_floor_gives_its_normal_at_once() {
    let floor = (Shape::cuboid(Vec3::new(50.0, 1.0, 50.0)), Placement::at(-Vec3::Y));
    // From 1 mm of the blade's surface, through its axis lying on the floor, to well buried.
    for (height, tilt) in [(0.019, 0.0), (0.019, -0.5), (0.0, 0.0), (-0.001, 0.0), (-0.1, -0.5)] {
        let path = |t: f32| Placement::new(Vec3::new(t, height, 0.0), Quat::from_rotation_x(tilt));
        let as_level = run(&mut opened(Tracer::new(0)), &blade(), path, &Scene::new(0.1), &[floor], 0.1);
        let scene = scene_of(0.1, &[(Hurt::shield(1, 0, floor.0), Motion::still(floor.1))]);
        for hit in [as_level[0], run(&mut opened(Tracer::new(0)), &blade(), path, &scene, &(), 0.1)[0]] {
            assert_eq!(hit.time, 0.0);
            assert_near(hit.normal, Vec3::Y, 1e-3);
            assert!((hit.depth - (0.02 - height)).abs() < 1e-5 && hit.point.y.abs() < 1e-5, "{hit:?}");
        }
    }
}

#[test]
fn a_cancelled_swing_hits_nothing() {
    let scene = scene_of(1.0 / 60.0, &[post(1, 0, around(15.5, 0.9))]);
    let count = |cancel_at| {
        let (mut tracer, mut hits) = (Tracer::new(0), Hits::new());
        let hits_in_tick = |tick: u32| {
            tracer.set_window(1, (10..=20).contains(&tick).then_some(0.0..scene.dt()));
            if tick == cancel_at {
                tracer.cancel();
            }
            tracer.sweep(&blade(), |t| yaw(15.5 + 10.0 * (tick as f32 + 60.0 * t - 15.5)), &scene, &(), &mut hits);
            hits.len()
        };
        (0..30).map(hits_in_tick).sum::<usize>()
    };
    assert_eq!((count(12), count(25)), (0, 1));
}

/// Stands at the origin and faces +Z, behind a shield 70 cm across. The parts are torso 0 and leg 1.
fn defender() -> Scene {
    let at = |y, z| Motion::still(Placement::at(Vec3::new(0.0, y, z)));
    let torso = (Hurt::body(1, 0, Shape::capsule_y(0.4, 0.15)), at(1.2, 0.0));
    let leg = (Hurt::body(1, 1, Shape::capsule_y(0.7, 0.07)), at(0.45, 0.0));
    scene_of(1.0 / 60.0, &[torso, leg, (Hurt::shield(1, 9, Shape::disc(0.35, 0.03)), at(1.2, 0.4))])
}

#[test]
fn an_arrow_under_the_shield_hits_the_leg() {
    let shoot = |height| {
        let (mut arrow, mut hits) =
            (Projectile::new(0, Vec3::new(0.0, height, 5.0), Vec3::Z * -60.0, 0.01), Hits::new());
        (0..10).find_map(|_| {
            arrow.step(&defender(), &(), &mut hits).is_ok().then(|| hits.first().map(|hit| hit.struck))?
        })
    };
    assert_eq!(shoot(1.2), Some(Struck::Shield { owner: 1, part: 9 }));
    assert_eq!(shoot(0.6), Some(Struck::Body { owner: 1, part: 1 }));
}

#[test]
fn a_cut_from_the_side_lands_although_the_shield_is_up() {
    let cut_from = |degrees: f32, turn: f32| {
        let path = |t: f32| {
            Placement::new(around(degrees, 1.0) + Vec3::Y * 1.2, yaw(degrees + 180.0 + turn * (cut_angle(t))).rotation)
        };
        let hits = run(&mut opened(Tracer::new(0)), &blade(), path, &defender(), &(), 0.1);
        hits.iter().map(|hit| hit.struck).collect::<Vec<_>>()
    };
    assert_eq!(cut_from(0.0, 1.0), [Struck::Shield { owner: 1, part: 9 }]);
    // From behind toward the front, so the blade meets the body before the shield.
    assert_eq!(cut_from(90.0, 1.0), [Struck::Body { owner: 1, part: 0 }]);
}

fn cut_angle(time: f32) -> f32 {
    -60.0 + 1200.0 * time
}

/// Each iteration gains only the gap, so these take several times as many as the finest stride is kept for.
#[test]
fn a_long_slide_at_the_narrowest_gap_still_finds_what_ends_it() {
    let floor = (Shape::cuboid(Vec3::new(60.0, 1.0, 60.0)), Placement::at(Vec3::NEG_Y));
    let wall = (Shape::cuboid(Vec3::new(9.0, 9.0, 0.001)), Placement::at(Vec3::Z * 31.021));
    let path = |t: f32| Placement::at(Vec3::new(0.0, 0.02015, 40.0 * t));
    let (mut tracer, mut hits) = (crate::opened(Tracer::new(0)), sinew_traces::Hits::new());
    assert!(tracer.sweep(&crate::blade(), path, &Scene::new(1.0), &[floor, wall], &mut hits).is_ok());
    assert!(hits[0].struck == Struck::Level { id: 1 } && (hits[0].time - 0.75).abs() < 5e-6, "{:?}", hits[0]);

    // A ball circles another 200 times, while that sinks into its plane.
    let angle = |t: f32| 200.0 * std::f32::consts::TAU * t;
    let spiral = |t: f32| Placement::new(Vec3::ZERO, Quat::from_rotation_y(angle(t)));
    let ball = Weapon::new([Section::sphere("ball", Vec3::Z, 0.5)]).unwrap();
    let mut scene = Scene::new(10.0);
    let post = Motion::straight(Placement::at(Vec3::Y * 0.02), Placement::IDENTITY);
    assert!(scene.add(Hurt::body(1, 0, Shape::sphere(Vec3::ZERO, 0.49995)), post).is_ok());
    let mut tracer = crate::opened(Tracer::new(0));
    assert!(tracer.sweep(&ball, |t| spiral(0.1 * t), &scene, &(), &mut hits).is_ok());
    // The gap is 0.05 mm + h²/2, which is 0.1 mm half way down.
    assert!((hits[0].time - 5.0).abs() < 0.3, "{:?}", hits[0]);
}

#[test]
fn a_swing_on_a_moving_deck_meets_its_wall_as_it_would_at_rest() {
    struct Deck(Vec3);
    impl sinew_traces::Level for Deck {
        fn nearest(&self, a: Vec3, b: Vec3, radius: f32, within: f32) -> Option<sinew_traces::Nearest> {
            [(Shape::capsule_y(1.0, 0.03), Placement::at(Vec3::Z * 0.9))].nearest(a, b, radius, within)
        }

        fn velocity(&self) -> Vec3 {
            self.0
        }
    }
    let [still, moving] = [Vec3::ZERO, Vec3::new(9.0, 1.0, -12.0)].map(|velocity| {
        let (mut tracer, mut hits) = (crate::opened(Tracer::new(0)), sinew_traces::Hits::new());
        let path = |t: f32| Placement::at(velocity * t) * crate::cut(t);
        assert!(tracer.sweep(&crate::blade(), path, &Scene::new(0.1), &Deck(velocity), &mut hits).is_ok());
        (hits[0].time, hits[0].point - velocity * hits[0].time, hits[0].velocity)
    });
    assert!((still.0 - moving.0).abs() < 3e-5 && still.1.distance(moving.1) < 1e-3, "{still:?} {moving:?}");
    assert!(still.2.distance(moving.2) < 0.3, "{still:?} {moving:?}");
}
