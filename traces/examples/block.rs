//! One cut, three defenders: with no shield, behind a shield, and with the shield held too low.
//!
//! The swing here is a formula. In a game it comes from the animation, sampled at the time that is asked for.

use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{Error, Hits, Hurt, Motion, Placement, Scene, Section, Shape, Tracer, Weapon};

const DT: f32 = 1.0 / 60.0;

fn main() -> Result<(), Error> {
    let sword = Weapon::new([Section::capsule("edge", Vec3::Z * 0.3, Vec3::Z * 1.2, 0.015)])?;
    let swing = |t: f32| Placement::new(Vec3::Y * 1.4, Quat::from_rotation_y(-1.5 + 40.0 * t * t));
    let (mut scene, mut hits) = (Scene::default(), Hits::new());

    for (name, shield_height) in [("no shield", None), ("shield up", Some(1.4)), ("shield low", Some(0.9))] {
        let mut tracer = Tracer::new(0);
        assert!(tracer.open(0.1).is_ok());
        assert!(tracer.close(0.25).is_ok());
        for start in (0..20).map(|tick| tick as f32 * DT) {
            assert!(scene.begin(DT).is_ok());
            let chest = Placement::at(Vec3::new(0.0, 1.3, 1.1));
            assert!(scene.add(Hurt::body(1, 0, Shape::capsule_y(0.4, 0.15)), Motion::still(chest)).is_ok());
            if let Some(height) = shield_height {
                let held = Placement::new(Vec3::new(-0.35, height, 0.9), Quat::from_rotation_y(1.2));
                assert!(scene.add(Hurt::shield(1, 0, Shape::disc(0.3, 0.03)), Motion::still(held)).is_ok());
            }
            assert!(tracer.sweep(&sword, |t| swing(start + t), &scene, &(), &mut hits).is_ok());
            for hit in &hits {
                println!(
                    "{name}: {:?} after {:.4} s at {:.1} m/s",
                    hit.struck,
                    start + hit.time,
                    hit.velocity.length()
                );
            }
        }
    }
    Ok(())
}
