//! Seeded properties. `PROPTEST_CASES` runs them deeper.

use crate::man;
use crate::stage::{MELEE, Stage, blade_depth, lands};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinew_fighter::glam::{Quat, Vec3};
use sinew_fighter::rig::{Model, Skeleton, mannequin};
use sinew_fighter::{Action, Intent, Kind, Loadout, Pace, Target, Transform};

pub fn config(cases: u32) -> ProptestConfig {
    let cases: u32 = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..ProptestConfig::default()
    }
}

/// The mannequin's skeleton with longer or shorter arms, legs and back.
fn proportioned([arms, legs, back]: [f32; 3]) -> Model {
    let (old, mut builder) = (mannequin::skeleton(), Skeleton::builder());
    for joint in old.joints() {
        let is = |words: &[&str]| words.iter().any(|word| old.name(joint).starts_with(word));
        let factors = [
            (is(&["lowerarm", "hand"]), arms),
            (is(&["calf", "foot", "pelvis"]), legs),
            (is(&["spine", "neck"]), back),
        ];
        let factor: f32 = factors.into_iter().find(|(is, _)| *is).map_or(1.0, |(_, factor)| factor);
        builder.joint(
            old.name(joint),
            old.parent(joint),
            Transform::from_translation(old.rest_pose().translation(joint) * factor),
        );
    }
    Model::new(builder.build().unwrap())
}

fn intent() -> impl Strategy<Value = Intent> {
    let actions = prop::sample::select(vec![
        Action::Light,
        Action::Heavy,
        Action::Dodge,
        Action::Feint,
        Action::Custom(1),
        Action::Custom(200),
    ]);
    let point = prop::array::uniform3(-3.0..3.0_f32).prop_map(Vec3::from);
    let target =
        prop_oneof![3 => Just(Target::Nearest), 1 => Just(Target::None), 1 => point.clone().prop_map(Target::Point)];
    let pace = prop::sample::select(vec![Pace::Walk, Pace::Run, Pace::Sprint]);
    (point, pace, target, prop::option::of(actions), prop::bool::weighted(0.2)).prop_map(
        |(travel, pace, target, press, guard)| {
            let mut intent: Intent = Intent::walk(travel).target(target).guard(guard);
            (intent.pace, intent.press) = (pace, press);
            intent
        },
    )
}

proptest! {
    #![proptest_config(config(10))]

    #[test]
    fn any_build_size_and_mass_lands_any_attack_within_its_reach(
        build in prop::array::uniform3(0.65..1.35_f32),
        height in 0.3..5.0_f32,
        density in 0.3..3.0_f32,
        loadout in prop::sample::select(MELEE.to_vec()),
        fraction in 0.0..1.0_f32,
        bearing in -0.35..0.35_f32,
    ) {
        let body = || Kind::builder(proportioned(build)).height(height).mass(density * 12.86 * height.powi(3));
        let (kind, victim) = (body().loadout(Loadout::named(loadout).unwrap()).build()?, body().loadout(Loadout::grenades()).build()?);
        for attack in kind.attacks(0) {
            let nearest: f32 = 2.0 * kind.radius();
            prop_assert!(lands(&kind, &victim, attack.action, nearest + (attack.reach - nearest) * fraction, bearing), "{}", attack.name);
        }
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn any_input_at_any_rate_leaves_whole_fighters_on_the_floor_and_replays(
        rate in 30.0..240.0_f32,
        loadouts in prop::array::uniform2(prop::sample::select(Loadout::NAMES.to_vec())),
        script in prop::collection::vec(([intent(), intent()], 0.02..0.5_f32), 12),
    ) {
        let (mut stage, ids) = Stage::pair(rate, loadouts.map(man), 1.5);
        let mut copy: Stage = stage.clone();
        for (intents, seconds) in script {
            for stage in [&mut stage, &mut copy] {
                ids.into_iter().zip(intents).try_for_each(|(id, intent)| stage.fight.set_intent(id, intent))?;
                stage.run(seconds);
            }
            for fighter in stage.fight.fighters() {
                let (skeleton, humanoid) = (&fighter.kind().model().skeleton, fighter.kind().humanoid());
                for [upper, lower, _] in sinew_fighter::Side::BOTH.into_iter().flat_map(|side| [humanoid.arm(side), humanoid.leg(side)]) {
                    let length = |pose: &sinew_fighter::rig::ModelPose| pose.position(upper).distance(pose.position(lower));
                    prop_assert!((length(fighter.model_pose()) - length(skeleton.rest_model())).abs() < 1e-3);
                }
                prop_assert!(fighter.hurt_shapes().all(|shape| shape.world().center().y > -0.05));
                prop_assert!(!fighter.is_on_feet() || (blade_depth(fighter) < 0.02 && fighter.position().y.abs() < 0.01));
            }
        }
        prop_assert_eq!(stage.fight.state_hash(), copy.fight.state_hash());
    }

    #[test]
    fn an_attack_goes_the_same_way_wherever_it_is_made(x in -50.0..50.0_f32, heading in -3.1..3.1_f32, distance in 1.0..2.0_f32) {
        let blow_at = |frame: Transform, heading: f32| {
            let mut stage: Stage = Stage::new(60.0);
            let hero = stage.spawn(man("sword"), frame.translation, heading, 0);
            stage.spawn(man("grenades"), frame.transform_point(Vec3::Z * distance), heading + 3.0, 1);
            stage.fight.set_intent(hero, Intent::default().attack(true)).unwrap();
            let blow = stage.run(0.7).into_iter().find_map(|event| if let sinew_fighter::Event::Blow(blow) = event { Some(blow) } else { None });
            blow.map(|blow| frame.inverse_transform_point(blow.point))
        };
        let (here, there) = (blow_at(Transform::IDENTITY, 0.0), blow_at(Transform::new(Vec3::X * x, Quat::from_rotation_y(heading)), heading));
        prop_assert!(here.zip(there).is_some_and(|(here, there)| here.distance(there) < 0.01), "{here:?} {there:?}");
    }
}
