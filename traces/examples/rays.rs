//! Counts the posts that one fast cut hits, by the sweep and by five rays, at several frame rates.

use sinew_traces::glam::{Quat, Vec3};
use sinew_traces::{Error, Hits, Hurt, Method, Motion, Placement, Scene, Section, Shape, Tracer, Weapon};

fn main() -> Result<(), Error> {
    let sword = Weapon::new([Section::capsule("edge", Vec3::Z * 0.3, Vec3::Z * 1.3, 0.01)])?;
    let swing = |t: f32| Placement::new(Vec3::ZERO, Quat::from_rotation_y(15.0 * t.min(0.2)));

    println!("frames a second   sweep   rays   (of 100 posts)");
    for rate in [5, 15, 30, 60, 240] {
        let mut scene = Scene::new(1.0 / rate as f32);
        for i in 1..=100 {
            let place = swing(0.002 * (i * 37 % 100) as f32).transform_point(Vec3::Z * (0.3 + 0.01 * i as f32));
            assert!(
                scene.add(Hurt::body(i, 0, Shape::capsule_y(0.3, 0.04)), Motion::still(Placement::at(place))).is_ok()
            );
        }
        let [swept, rays] = [Method::Sweep, Method::Rays { count: 5, every: 1 }].map(|method| {
            let (mut tracer, mut hits, mut count) = (Tracer::new(0).with_method(method), Hits::new(), 0);
            assert!(tracer.open(0.0).is_ok());
            for start in (0..rate / 5).map(|frame| frame as f32 * scene.dt()) {
                assert!(tracer.sweep(&sword, |t| swing(start + t), &scene, &(), &mut hits).is_ok());
                count += hits.len();
            }
            count
        });
        println!("{rate:15}   {swept:5}   {rays:4}");
    }
    Ok(())
}
