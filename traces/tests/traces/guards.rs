//! Threat prediction.

use sinew_traces::glam::Vec3;
use sinew_traces::{GuardVolume, Projectile};

use crate::{around, assert_near, blade, cut, yaw};

#[test]
fn a_swing_is_predicted_where_its_arc_enters() {
    let volume = GuardVolume::sphere(Vec3::Z * 0.9, 0.3);
    let easing = |t: f32| yaw(-120.0 + 1500.0 * t * t);
    let threat = volume.predict_swing(&blade(), easing, 0.0..0.4).unwrap().unwrap();
    let degrees = -(0.32f32 / 0.9).asin().to_degrees();
    assert!((threat.time - ((120.0 + degrees) / 1500.0).sqrt()).abs() < 5e-4);
    assert_near(threat.blade, around(degrees, 1.0), 5e-3);
    assert_near(threat.normal, around(degrees - 90.0, 1.0), 5e-3);
    assert_near(threat.point, Vec3::Z * 0.9 + threat.normal * 0.3, 1e-4);
    assert!(threat.velocity.normalize().dot(threat.normal) < -0.99);
}

#[test]
fn what_is_out_of_reach_or_outside_the_look_ahead_is_no_threat() {
    let predict =
        |distance, ahead| GuardVolume::sphere(Vec3::Z * distance, 0.3).predict_swing(&blade(), cut, ahead).unwrap();
    assert!(predict(1.3, 0.0..0.1).is_some());
    assert_eq!([predict(1.34, 0.0..0.1), predict(0.9, 0.0..0.03), predict(0.9, 0.07..0.1)], [None; 3]);
}

#[test]
fn a_lobbed_projectile_is_a_threat_although_it_points_over_the_defender() {
    let lob = Projectile::new(0, Vec3::ZERO, Vec3::new(0.0, 9.81, 5.0), 0.05);
    let threat = GuardVolume::sphere(Vec3::Z * 10.0, 0.5).predict_projectile(&lob, 3.0).unwrap().unwrap();
    assert!((lob.position_after(threat.time).distance(Vec3::Z * 10.0) - 0.55).abs() < 3e-3);
    assert!(threat.time < 2.0 && threat.velocity.y < -9.0);
}

#[test]
fn with_no_path_the_cast_closes_in_on_the_real_contact() {
    let volume = GuardVolume::sphere(Vec3::Z * 0.9, 0.3);
    let real = volume.predict_swing(&blade(), cut, 0.0..0.1).unwrap().unwrap();
    let misses =
        [0.0, 0.01, 0.02, 0.03].map(|t| volume.cast_from(&blade(), cut(t), 15.0).unwrap().point.distance(real.point));
    assert!(misses.is_sorted_by(|a, b| a > b) && misses[3] < 0.02, "{misses:?}");
    let gap = 0.9 * 60f32.to_radians().sin() - 0.32;
    assert!((volume.cast_from(&blade(), cut(0.0), 15.0).unwrap().time - gap / 15.0).abs() < 1e-5);
}
