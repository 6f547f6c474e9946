//! Trails and debug lines.

use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{Hits, Placement, Shape, Tracer, Trail};

use crate::reference::signed_distance;
use crate::{assert_near, blade, cut, opened, post, scene_of};

#[test]
fn a_trail_follows_the_arc_ages_and_breaks_between_strokes() {
    let mut trail = Trail::new(Vec3::Z * 0.2, Vec3::Z, 0.16);
    trail.record(0.05, cut);
    trail.record(0.05, |t| cut(0.05 + t));
    assert_eq!(trail.points().len(), 25);
    for (i, point) in trail.points().enumerate() {
        assert_near(point.tip, cut(0.1 - point.age).transform_point(Vec3::Z), 1e-5);
        assert_eq!(point.joined, i > 0);
    }
    trail.fade(0.05);
    trail.record(0.05, cut);
    assert_eq!(trail.points().filter(|point| !point.joined).count(), 2);
    assert!(trail.points().all(|point| point.age <= 0.16));
    trail.fade(0.17);
    assert_eq!(trail.points().len(), 0);
}

#[test]
fn outlines_lie_on_their_shapes() {
    let at = Placement::new(Vec3::ONE, Quat::from_rotation_x(1.0));
    for shape in [
        Shape::capsule(Vec3::X, Vec3::Y, 0.1),
        Shape::sphere(Vec3::X, 0.2),
        Shape::cuboid(Vec3::new(1.0, 2.0, 3.0)),
        Shape::disc(0.4, 0.05),
    ] {
        let mut ends = Vec::new();
        shape.debug_lines(at, |a, b| ends.extend([a, b]));
        assert!(ends.len() >= 24);
        assert!(
            ends.iter().all(|&end| signed_distance(&shape, at.inverse_transform_point(end).as_dvec3()).abs() < 1e-5)
        );
    }
}

#[test]
fn a_sweep_draws_its_fan_and_its_hits() {
    let (scene, mut hits, mut lines) = (scene_of(0.1, &[post(1, 0, Vec3::Z * 0.5)]), Hits::new(), Vec::new());
    opened(Tracer::new(0)).sweep(&blade(), cut, &scene, &(), &mut hits);
    hits.debug_lines(&blade(), |a, b| lines.push((a, b)));
    assert_eq!(lines.pop(), Some((hits[0].point, hits[0].point + 0.2 * hits[0].normal)));
    assert!(lines.len() > 40 && lines.iter().all(|(_, end)| (end.length() - 1.0).abs() < 1e-4));
    let mut of_post = 0;
    scene.debug_lines(|a, _, struck| of_post += usize::from(struck == hits[0].struck && (a.z - 0.5).abs() < 0.031));
    assert_eq!(of_post, 68);
}

#[test]
fn a_carried_trail_is_the_one_that_is_drawn_at_rest() {
    let (dt, deck) = (1.0 / 60.0, Vec3::new(9.0, -2.0, 4.0));
    let [still, moving] = [Vec3::ZERO, deck].map(|velocity| {
        let mut trail = Trail::new(Vec3::ZERO, Vec3::Z, 0.1);
        for step in 0..12u8 {
            let swing = |time: f32| Quat::from_rotation_y(9.0 * (f32::from(step) * dt + time));
            let end: Vec3 = velocity * f32::from(step + 1) * dt;
            assert!(trail.carry(Placement::at(velocity * dt)).is_ok());
            assert!(trail.record(dt, |time| Placement::new(end, swing(time))).is_ok());
        }
        trail
    });
    assert!(still.points().len() > 20 && still.points().len() == moving.points().len());
    assert!(still.points().zip(moving.points()).all(|(a, b)| (b.tip - deck * 12.0 * dt).distance(a.tip) < 1e-5));
}
