//! Every body that has come to rest sleeps.

use sinew_ragdoll::glam::{Vec3, vec3};
use sinew_rig::Transform;

use crate::scenery::{Crowd, lying};
use crate::stage::{self, Dice, STANDING, Stage};

/// Kills them all, and gives the seconds until the last is asleep.
fn time_to_sleep(mut crowd: Crowd, rate: f32, limit: f32) -> Result<f32, usize> {
    crowd.world.integration_parameters.dt = 1.0 / rate;
    crowd.ragdolls.iter_mut().for_each(|ragdoll| ragdoll.kill());
    for tick in 1..=(limit * rate) as u32 {
        crowd.tick();
        if crowd.world.islands.active_bodies().count() == 0 {
            return Ok(tick as f32 / rate);
        }
    }
    Err(crowd.world.islands.active_bodies().count() / 16)
}

fn tumbled(dice: &mut Dice, pelvis: Vec3, scale: f32) -> Transform {
    let rotation = dice.rotation();
    Transform::new((pelvis - rotation * STANDING.pelvis) * scale, rotation).with_scale(Vec3::splat(scale))
}

#[test]
fn corpses_sleep_at_any_size_and_rate() {
    for (count, scale, rate) in [
        (200, 1.0, 60.0),
        (200, 0.3, 60.0),
        (30, 0.17, 30.0),
        (30, 2.8, 30.0),
        (30, 1.0, 30.0),
        (12, 1.0, 240.0),
        (12, 0.17, 240.0),
    ] {
        let mut dice = Dice::new(count);
        let roots =
            (0..count).map(|i| tumbled(&mut dice, vec3((i % 15) as f32 * 4.0, 1.3, (i / 15) as f32 * 4.0), scale));
        let seconds =
            time_to_sleep(Crowd::new(stage::floor(), roots.collect()), rate, 10.0 * f32::sqrt(scale).max(1.0));
        assert!(seconds.is_ok(), "{count} of size {scale} at {rate} Hz: {seconds:?} awake");
    }
}

#[test]
fn a_pile_of_thirty_sleeps() {
    for (scale, rate) in [(1.0, 60.0), (0.3, 30.0)] {
        let mut dice = Dice::new(3);
        let roots = (0..30u8).map(|i| {
            let pelvis = dice.vector(0.4).with_y(1.2 + 1.1 * f32::from(i));
            tumbled(&mut dice, pelvis, scale)
        });
        let seconds = time_to_sleep(Crowd::new(stage::floor(), roots.collect()), rate, 15.0);
        assert!(seconds.is_ok(), "size {scale}: {seconds:?} awake");
    }
}

#[test]
fn an_impulse_is_never_slept_through() {
    for ticks in 0..5 {
        let mut stage = lying(stage::floor(), Vec3::ZERO, 0.0, true);
        stage.ragdoll.kill();
        stage.run_until(5.0, |stage| stage.ragdoll.is_at_rest()).unwrap();
        (0..ticks).for_each(|_| _ = stage.tick());
        let before = stage.shown()[1];
        stage.launch(vec3(1.5, 1.5, 0.0), Vec3::ZERO);
        stage.run(1.0);
        assert!(stage.shown()[1].x > before.x + 0.4, "{ticks}: {}", stage.shown()[1] - before);
        assert!(stage.run_until(4.0, Stage::is_asleep).is_some());
    }
}
