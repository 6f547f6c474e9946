//! Trials with loose props, which the tests and the benchmarks share.

use super::*;

/// A crate of `mass` kg strikes a limp body in free flight, at 3 to 12 m/s. Returns the momentum that the two have gained
/// or lost a second later, over that which passed between them.
pub fn momentum_error(mass: f32, seed: u32) -> f32 {
    let mut dice = Dice::new(seed);
    let mut stage = Stage::of(&DEF, PhysicsWorld::new(), Transform::from_rotation(dice.rotation()), STANDING.pose());
    stage.ragdoll.kill();
    stage.tick();
    let momentum =
        |stage: &Stage| stage.ragdoll.bodies().iter().map(|body| body.linear_velocity * body.mass).sum::<Vec3>();
    let (way, falling) = (dice.rotation() * Vec3::Z, momentum(&stage) / DEF.mass());
    let (aim, velocity) = (stage.center(BodyPart::Chest) + dice.vector(0.1), way * dice.between(3.0, 12.0));
    let prop = add_crate(&mut stage.world, aim - way * 1.9, falling + velocity, mass);
    stage.run(1.0);
    let falling = falling + stage.world.gravity;
    let received = momentum(&stage) - falling * DEF.mass();
    let given = (falling + velocity - stage.world.bodies[prop].linvel()) * mass;
    assert!(given.length() > 0.05 * velocity.length() * mass.min(10.0), "the crate missed");
    received.distance(given) / given.length()
}

/// A limp body that never sleeps, level and face up, with its pelvis at this height.
fn laid(level: PhysicsWorld, height: f32, dice: &mut Dice) -> Stage {
    let rotation = Quat::from_rotation_y(dice.between(0.0, TAU)) * Quat::from_rotation_x(-FRAC_PI_2);
    let root = Transform::new(Vec3::Y * height + dice.vector(0.03) - rotation * STANDING.pelvis, rotation);
    let mut stage = Stage::of(&DEF, level, root, STANDING.pose());
    stage.tune(|settings| settings.can_sleep = false);
    stage.ragdoll.kill();
    stage
}

/// The speed of the fastest body after 5 s, and of the crate by its travel in the half second after that, m/s.
fn speed_at_rest(stage: &mut Stage, prop: RigidBodyHandle) -> f32 {
    stage.world.bodies[prop].activation_mut().normalized_linear_threshold = -1.0;
    stage.run(5.0);
    let (speed, before) = (stage.top_speed(), stage.world.bodies[prop].translation());
    stage.run(0.5);
    speed.max(stage.world.bodies[prop].translation().distance(before) / 0.5)
}

/// The fastest that anything still moves when a body has lain for 5 s on a loose crate of 10 kg, m/s.
pub fn speed_on_a_crate(seed: u32) -> f32 {
    let mut level = floor();
    let body = RigidBodyBuilder::dynamic().translation(Vec3::Y * 0.2);
    let prop = level.insert(body, ColliderBuilder::cuboid(0.5, 0.2, 0.5).mass(10.0)).0;
    let mut stage = laid(level, 0.6, &mut Dice::new(seed));
    let speed = speed_at_rest(&mut stage, prop);
    assert!(stage.center(BodyPart::Pelvis).y > 0.45, "it fell off the crate");
    speed
}

/// The same for a body that lies on the floor under a crate of 30 kg.
pub fn speed_under_a_crate(seed: u32) -> f32 {
    let mut stage = laid(floor(), 0.2, &mut Dice::new(seed));
    stage.run(0.7);
    let above = stage.center(BodyPart::Pelvis).midpoint(stage.center(BodyPart::Chest)).with_y(0.52);
    let body = RigidBodyBuilder::dynamic().translation(above);
    let prop = stage.world.insert(body, ColliderBuilder::cuboid(0.35, 0.2, 0.35).mass(30.0)).0;
    let speed = speed_at_rest(&mut stage, prop);
    let mut load = 0.0;
    stage.ragdoll.contacts(&stage.world, |contact| {
        load -= if contact.other == Some(prop.into()) { contact.impulse.y } else { 0.0 }
    });
    assert!(load / DT > 100.0, "the crate is not on the body");
    speed
}
