//! Nothing acts from outside but gravity, contacts and the assistance that is reported; and a replay is exact.

use sinew_ragdoll::glam::Vec3;
use sinew_ragdoll::{Ragdoll, State};

use crate::man;
use crate::trial::{BackEnd, OnSolver, Trial, floor, slope, toward};

on_each_back_end!(
    on_ground_with_no_friction_momentum_changes_by_the_reported_help_alone,
    with_the_floor_gone_its_struggle_changes_neither_its_fall_nor_its_spin,
    a_snapshot_in_mid_stagger_replays_to_the_bit,
);

/// The solver reports friction too, so there the whole sum can be made, in every tick of a stagger.
#[test]
fn with_no_assistance_the_change_of_momentum_is_gravity_and_contacts() {
    let mut trial = Trial::<OnSolver>::standing(&man(), floor());
    trial.push(toward(130.0) * 1.2);
    let (tree, _) = trial.world.solver.link_of(trial.ragdoll.body_id(0).unwrap()).unwrap();
    let (mut worst, mut total) = (0.0f32, Vec3::ZERO);
    for _ in 0..150 {
        let before = trial.velocity();
        trial.tick();
        let contacts: Vec3 =
            trial.world.solver[tree].touches().iter().map(|touch| touch.impulse + touch.friction).sum();
        let unexplained = (trial.velocity() - before + Vec3::Y * 9.81 * trial.dt()) * 75.0 - contacts;
        (worst, total) = (worst.max(unexplained.length()), total + unexplained);
    }
    // Its weight alone is 12 N·s in a tick.
    assert!(trial.steps() >= 2 && !trial.fell() && worst < 0.2 && total.length() < 1.0, "{worst}, {total}");
}

/// Sideways, only friction could act. So with none, any change of momentum is a force from outside.
fn on_ground_with_no_friction_momentum_changes_by_the_reported_help_alone<W: BackEnd>() {
    for assist in [0.0, 0.7] {
        let mut trial = Trial::<W>::standing(&man(), floor());
        trial.tune(|settings| settings.assist = assist);
        trial.push(toward(40.0));
        trial
            .world
            .host()
            .colliders
            .iter_mut()
            .filter(|(_, own)| own.parent().is_none())
            .for_each(|(_, ground)| ground.set_friction(0.0));
        trial.run(2.0 * trial.dt());
        let (before, total, mut help, mut summed) = (trial.velocity(), trial.ragdoll.assist_impulse(), Vec3::ZERO, 0.0);
        for _ in 0..18 {
            trial.tick();
            let balance = trial.ragdoll.balance().unwrap();
            help += balance.assist_force * trial.dt();
            summed += (balance.assist_force.length() + balance.assist_torque.length() / man().def.size()) * trial.dt();
        }
        let unexplained = ((trial.velocity() - before) * 75.0 - help).with_y(0.0);
        assert!(unexplained.length() < 0.5, "{unexplained} N·s beside {help}");
        assert!(if assist == 0.0 { trial.ragdoll.assist_impulse() == 0.0 } else { summed > 10.0 }, "{summed}");
        assert!(
            (trial.ragdoll.assist_impulse() - total - summed).abs() < 0.01,
            "{} against {summed}",
            trial.ragdoll.assist_impulse() - total
        );
    }
}

/// About its centre of mass, kg·m²/s.
fn angular_momentum(ragdoll: &Ragdoll) -> Vec3 {
    let own = |body: &sinew_ragdoll::physanim::Body| {
        (body.world_center() - ragdoll.center_of_mass()).cross(body.linear_velocity) * body.mass
            + body.world_inertia() * body.angular_velocity
    };
    ragdoll.bodies().iter().map(own).sum()
}

fn with_the_floor_gone_its_struggle_changes_neither_its_fall_nor_its_spin<W: BackEnd>() {
    let host = slope(0.0, 0.8);
    let ground = host.colliders.iter().next().unwrap().0;
    let mut trial = Trial::<W>::standing(&man(), host);
    trial.push(toward(200.0) * 0.5);
    trial.world.host().remove_collider(ground);
    trial.run(2.0 * trial.dt());
    let (velocity, spin, pose) = (trial.velocity(), angular_momentum(&trial.ragdoll), trial.ragdoll.pose().clone());
    trial.run(0.15);
    assert!(trial.ragdoll.balance().is_some() && *trial.ragdoll.pose() != pose);
    let (gained, spun) = (trial.velocity() - velocity, angular_momentum(&trial.ragdoll) - spin);
    assert!(gained.distance(Vec3::NEG_Y * 9.81 * 0.15) < 0.005, "{gained}");
    assert!(spin.length() > 2.0 && spun.length() < 0.1 * spin.length(), "{spun} on {spin}");
    trial.run(0.45);
    assert_eq!(trial.ragdoll.state(), State::Falling);
}

fn a_snapshot_in_mid_stagger_replays_to_the_bit<W: BackEnd>() {
    let mut trial = Trial::<W>::standing(&man(), floor());
    trial.tune(|settings| (settings.support, settings.assist) = (sinew_ragdoll::Support::Reactive, 0.2));
    trial.ragdoll.stagger(toward(110.0) * 1.2);
    for _ in 0..10 {
        let mut copy = trial.snapshot();
        #[cfg(feature = "serde")]
        {
            copy.ragdoll = postcard::from_bytes(&postcard::to_allocvec(&trial.ragdoll).unwrap()).unwrap();
        }
        [&mut trial, &mut copy].into_iter().for_each(|own| own.run(0.25));
        assert!(trial.ragdoll.bodies() == copy.ragdoll.bodies() && trial.ragdoll.pose() == copy.ragdoll.pose());
        assert_eq!((&trial.events, trial.root), (&copy.events, copy.root));
    }
    assert!(trial.steps() > 0);
}
