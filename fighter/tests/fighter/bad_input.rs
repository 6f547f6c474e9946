//! Bad input gets one message that names its cause, or a refusal that changes nothing.

use crate::stage::Stage;
use crate::{disguised, man, pack, unchanged};
use sinew_fighter::glam::Vec3;
use sinew_fighter::retarget::{End, Map};
use sinew_fighter::rig::{Model, Role, Skeleton, mannequin};
use sinew_fighter::{
    Asset, Cause, Correction, Fight, Form, Harm, Intent, Item, ItemMesh, Kind, Limb, Loadout, Refusal, Stats, Target,
    Transform, Use, Window,
};

fn stick() -> Model {
    let mut builder = Skeleton::builder();
    let base = builder.joint("base", None, Transform::IDENTITY);
    builder.joint("tip", Some(base), Transform::from_translation(Vec3::Y));
    Model::new(builder.build().unwrap())
}

#[test]
fn a_kind_that_cannot_be_built_says_which_file_and_which_name() {
    let base = || Kind::builder(Asset::new(mannequin::model(), "hero.glb"));
    let slash = || {
        base().clips(Asset::new(pack(["Slash", "Stab"].map(|name| disguised("slash", name, unchanged))), "pack.glb"))
    };
    let holding = |item: Item| base().loadout(Loadout::new("mine", None, Some(item)));
    let window = |from: f32, to: f32| {
        slash().correct(Correction::new("Slash", Use::Attack).with_windows([Window {
            limb: Limb::RightHand,
            from,
            to,
        }]))
    };
    let mut frail: Stats = Stats::default();
    frail.health = f32::NAN;
    let mut waving: Model = stick();
    waving.clips.push(sinew_fighter::rig::Clip::builder(&waving.skeleton, "wave", 1.0).build().unwrap());
    let cases = [
        (Kind::builder(Asset::new(stick(), "stick.glb")), ["stick.glb: ", "hips"]),
        (base().clips(Asset::new(waving, "stick.glb")), ["stick.glb: ", "hips"]),
        (base().clips(Asset::new(mannequin::model(), "empty.glb")), ["empty.glb: ", "no clips"]),
        (base().map(Map::new().with_role(End::Target, Role::Head, "skull")), ["hero.glb: ", "`skull`"]),
        (base().height(0.29), ["height", "0.29"]),
        (base().height(f32::NAN), ["height", "NaN"]),
        (base().mass(0.0), ["mass", "0.1"]),
        (base().stats(frail), ["health", "NaN"]),
        (slash().correct(Correction::new("Chop", Use::Attack)), ["no pack", "`Chop`"]),
        (slash().correct(Correction::new("Stab", Use::Gait)), ["`Stab`", "Gait"]),
        (window(0.5, 1.5), ["`Slash`", "0.5 to 1.5 s"]),
        (window(0.5, 0.4), ["`Slash`", "0.5 to 0.4 s"]),
        (window(f32::NAN, 0.4), ["`Slash`", "NaN"]),
        (holding(Item::new("air", 1.0, Form::Weapon { parts: Vec::new(), second_hand: None })), ["`air`", "no size"]),
        (holding(Item::blade("hair", 1.0, 0.1, 0.9, 0.0)), ["`hair`", "radius"]),
        (holding(Item::blade("stub", 1.0, 0.0, 0.0, 0.002)), ["`stub`", "no size"]),
        (holding(Item::sword().with_mass(-1.0)), ["`sword`", "mass"]),
        (holding(Item::sword().with_mesh(ItemMesh::Named("Excalibur".into()))), ["`Excalibur`", "no such mesh"]),
        (holding(Item::bow()), ["`bow`", "left hand"]),
        (base().loadout(Loadout::new("greedy", Some(Item::shield()), Some(Item::spear()))), ["`spear`", "`shield`"]),
    ];
    for (builder, words) in cases {
        let message: String = builder.build().unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn a_rate_out_of_range_is_refused() {
    for dt in [0.0, -0.01, 1.0 / 29.0, 1.0 / 241.0, f32::NAN] {
        assert!(Fight::new(dt).unwrap_err().to_string().contains("1/240 to 1/30"));
    }
    let mut stage: Stage = Stage::new(60.0);
    stage.world.integration_parameters.dt = 0.01;
    assert_eq!(stage.fight.before_physics(&mut stage.world), Err(Refusal::WrongStep(0.01)));
}

#[test]
fn a_refused_call_changes_nothing() {
    let (mut stage, [hero, other]) = Stage::pair(60.0, [man("sword"); 2], 2.0);
    let mut untouched: Stage = stage.clone();
    let harm = Harm { cause: Cause::Trap(10.0), by: None, body: 0, point: Vec3::ZERO, velocity: Vec3::X };
    let (fight, world) = (&mut stage.fight, &mut stage.world);
    let refusals = [
        (fight.set_intent(hero, Intent::walk(Vec3::NAN).attack(true)), Refusal::BadNumber),
        (fight.set_intent(hero, Intent::default().target(Target::Point(Vec3::INFINITY))), Refusal::BadNumber),
        (fight.set_intent(hero, Intent::default().loadout(1)), Refusal::BadIndex(1)),
        (fight.hurt(other, Harm { velocity: Vec3::NAN, ..harm }), Refusal::BadNumber),
        (fight.hurt(other, Harm { body: 99, ..harm }), Refusal::BadIndex(99)),
        (fight.hurt(other, Harm { cause: Cause::Shove, ..harm }), Refusal::BadCause),
        (fight.explode(world, None, Vec3::NAN, 1.0, 1.0, 1.0), Refusal::BadNumber),
        (fight.heal(hero, f32::NAN), Refusal::BadNumber),
        (fight.respawn(hero, world, Transform::from_translation(Vec3::NAN)), Refusal::BadNumber),
        (fight.after_physics(world).map(drop), Refusal::OutOfOrder),
        (fight.drive(world), Refusal::OutOfOrder),
    ];
    refusals.into_iter().for_each(|(got, refusal)| assert_eq!(got, Err(refusal)));
    for root in [Transform::from_translation(Vec3::NAN), Transform::IDENTITY.with_scale(Vec3::splat(2.0))] {
        assert!(fight.spawn(man("sword"), world, root, 0).unwrap_err().to_string().contains("root"));
    }
    assert_eq!((stage.run(1.0), stage.fight.state_hash()), (untouched.run(1.0), untouched.fight.state_hash()));
}

#[test]
fn removed_bodies_are_reported_and_the_others_fight_on() {
    let mut stage: Stage = Stage::duel(60.0, [man("sword"); 2], 1);
    stage.run(0.5);
    // A dormant one has no tree.
    stage.fight.ragdoll_mut(stage.bots[0].0).unwrap().keep_awake();
    stage.tick();
    let (lost, tree) = (stage.bots[0].0, stage.world.solver.trees().next().unwrap().0);
    stage.world.solver.remove(tree);
    for _ in 0..10 {
        assert_eq!(stage.fight.before_physics(&mut stage.world), Err(Refusal::BodiesRemoved(lost)));
        stage.world.step();
        stage.fight.after_physics(&stage.world).unwrap();
        assert!(
            stage.fight.fighters().all(|fighter| fighter
                .pose()
                .iter()
                .chain([fighter.root()])
                .all(Transform::is_finite))
        );
    }
    stage.fight.despawn(lost, &mut stage.world).unwrap();
    stage.bots.remove(0);
    stage.run(0.5);
}
