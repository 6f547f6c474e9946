//! Four legs and more. Their limbs are too light for rapier's joints, so these run on the solver.

use sinew_ragdoll::glam::{Quat, Vec3, vec3};
use sinew_ragdoll::{RagdollDef, State};
use sinew_rig::{JointId, Skeleton, Transform};

use crate::figures::dog;
use crate::trial::{OnSolver, Subject, Trial, floor, slope, stairs, toward};

/// With `pairs` of legs that are splayed like an insect's, and facing along +Z turned by `heading`.
fn insect(pairs: usize, heading: f32) -> Skeleton {
    let (mut builder, turn) = (Skeleton::builder(), Quat::from_rotation_y(heading));
    let mut add = |name: String, parent: Option<JointId>, step: Vec3| {
        Some(builder.joint(name, parent, Transform::from_translation(turn * step)))
    };
    let mut trunk = None;
    for pair in 0..pairs {
        trunk = add(format!("trunk{pair}"), trunk, if pair == 0 { vec3(0.0, 0.55, -0.4) } else { Vec3::Z * 0.35 });
        for x in [1.0, -1.0] {
            let steps = [vec3(0.1 * x, -0.03, 0.0), vec3(0.3 * x, -0.1, 0.0), vec3(0.04 * x, -0.42, 0.0)];
            steps
                .into_iter()
                .enumerate()
                .fold(trunk, |parent, (i, step)| add(format!("leg{pair}{x}{i}"), parent, step));
        }
    }
    (0..5).fold(trunk, |parent, i| add(format!("head{i}"), parent, Vec3::Z * 0.07));
    builder.build().unwrap()
}

fn creature(skeleton: &Skeleton) -> Subject {
    Subject::creature(RagdollDef::automatic(skeleton, 30.0).unwrap(), 0.8)
}

#[test]
fn four_six_and_eight_legs_stand_and_step() {
    let skeletons = [dog(), insect(3, 0.0), insect(4, 0.0), insect(3, std::f32::consts::FRAC_PI_2)];
    for (index, subject) in skeletons.iter().map(creature).enumerate() {
        let trial = Trial::<OnSolver>::standing(&subject, floor());
        subject.def.check_balance(trial.ragdoll.settings()).unwrap();
        assert_eq!(trial.around(8, 1.0, Trial::recovers), 1.0, "{index}");
        let hard = if index == 0 { 1.3 } else { 3.0 };
        let stepped = trial.around(8, hard, |trial| trial.recovers() && trial.steps() > 0);
        assert!(stepped >= 0.25, "{index}: {stepped}");
        let mut on_slope = Trial::<OnSolver>::standing(&subject, slope(15.0, 0.8));
        on_slope.run(1.0);
        let drift = on_slope.drift(3.0);
        assert!(drift < 0.02, "{index}: {drift} {:?}", on_slope.events);
    }
}

#[test]
fn a_dog_takes_a_push_on_stairs() {
    let trial = Trial::<OnSolver>::standing(&creature(&dog()), stairs());
    let share: f32 = trial.around(8, 0.5, Trial::recovers);
    assert!(share >= 0.75, "{share}");
}

#[test]
fn a_dog_that_is_bowled_over_rights_itself() {
    let mut trial = Trial::<OnSolver>::standing(&creature(&dog()), floor());
    let height = trial.ragdoll.center_of_mass().y;
    trial.push(toward(90.0) * 5.0);
    assert!(trial.run_until(8.0, |trial| trial.ragdoll.ready_to_get_up().is_some()).is_some());
    assert!(trial.ragdoll.center_of_mass().y < 0.5 * height);
    trial.root = trial.ragdoll.get_up(&trial.world, &trial.pose, 1.0).unwrap();
    trial.run(4.0);
    assert!(trial.ragdoll.state() == State::Upright && trial.ragdoll.balance().is_some());
    assert!((trial.ragdoll.center_of_mass().y - height).abs() < 0.03);
}
