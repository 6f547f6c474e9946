//! The drive on a physics engine of five lines: one body follows a circle, takes a blow, and comes back.
//! It leaves out rotation, joints and contacts, which a real engine adds.

use sinew_physanim::glam::{Mat3, Quat, Vec3};
use sinew_physanim::{Body, Drive, Error, Placement};

fn main() -> Result<(), Error> {
    let (dt, gravity) = (1.0 / 60.0, Vec3::NEG_Y * 9.81);
    let circle = |time: f32| Placement::new(Quat::from_rotation_y(4.0 * time) * Vec3::X, Quat::IDENTITY);
    let mut body = Body::new(circle(0.0), 5.0, Vec3::ZERO, Mat3::IDENTITY * 0.02);
    let mut drive = Drive::new(&[None])?;

    for tick in 0..=60 {
        if tick == 20 {
            assert!(drive.hit(0, body.placement.position, Vec3::Y * 10.0).is_ok());
        }
        let target = circle(tick as f32 * dt);
        assert!(drive.step(&[body], &[target], dt).is_ok());

        let correction = drive.corrections()[0];
        body.linear_velocity += correction.add_linear_velocity;
        body.linear_velocity += (correction.force / body.mass + gravity * correction.gravity_scale) * dt;
        body.placement.position += body.linear_velocity * dt;

        if tick % 5 == 0 {
            println!("tick {tick:2}: {:5.1} cm off", body.placement.position.distance(target.position) * 100.0);
        }
    }
    Ok(())
}
