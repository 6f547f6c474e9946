//! Fighters stagger on their own feet.

use crate::man;
use crate::stage::{Stage, Staggers, blades};
use sinew_fighter::glam::{Vec2, Vec3};
use sinew_fighter::rapier3d::prelude::{ColliderBuilder, RigidBodyBuilder};
use sinew_fighter::rig::Capsule;
use sinew_fighter::{Action, BodyPart, Detail, Event, FighterId, Form, Intent, State, Struck, Target};

fn alone() -> (Stage, FighterId) {
    let mut stage: Stage = Stage::new(60.0);
    let id: FighterId = stage.spawn(man("two-handed"), Vec3::ZERO, 0.0, 0);
    stage.run(0.2);
    (stage, id)
}

#[test]
fn the_staggers_of_a_duel_are_on_its_own_feet_and_seldom_end_in_a_fall() {
    let mut seen: Staggers = Staggers::default();
    (1..=5).for_each(|seed| seen.duel(Stage::duel(60.0, [man("two-handed"); 2], seed), 25.0));
    assert!(seen.count >= 10 && seen.on_own_feet == seen.count && 10 * seen.falls <= seen.count, "{seen:?}");
}

#[test]
fn its_shins_can_be_swept_unless_it_is_of_low_detail() {
    for (detail, falls) in [(Detail::Full, true), (Detail::Low, false)] {
        let (mut stage, id) = alone();
        stage.fight.set_detail(id, detail).unwrap();
        let bar = RigidBodyBuilder::kinematic_velocity_based().translation(Vec3::new(0.0, 0.25, -1.5));
        stage.world.insert(bar.linvel(Vec3::Z * 6.0), ColliderBuilder::cuboid(1.0, 0.04, 0.04));
        assert_eq!(stage.run(2.0).contains(&Event::Fell(id)), falls, "{detail:?}");
    }
}

/// On its own feet, the swing of a heavy sword would throw it off balance and so end the attack.
#[test]
fn an_attack_straight_after_a_stagger_is_played_as_animated() {
    let (mut stage, id) = alone();
    assert!(stage.fight.ragdoll_mut(id).unwrap().stagger(Vec3::NEG_Z * 1.2));
    while stage.fight[id].state() == State::Staggering || !stage.fight[id].rules().phase().is_free() {
        stage.tick();
    }
    stage.fight.set_intent(id, Intent::default().press(Action::Heavy)).unwrap();
    stage.run(0.05);
    assert!(stage.fight[id].ragdoll().balance().is_none());
    assert!(stage.run(1.5).contains(&Event::Swung(id)));
}

#[test]
fn its_feet_are_drawn_where_physics_has_them_from_the_first_tick_of_a_stagger() {
    let (mut stage, id) = alone();
    stage.fight.set_intent(id, Intent::walk(Vec3::Z)).unwrap();
    stage.run(0.6);
    assert!(stage.fight.ragdoll_mut(id).unwrap().stagger(Vec3::X * 1.2));
    stage.tick();
    for tick in 0..20 {
        stage.tick();
        let (fighter, ragdoll) = (&stage.fight[id], stage.fight[id].ragdoll());
        assert!(ragdoll.balance().is_some(), "{tick}");
        for foot in fighter.hurt_shapes().filter(|shape| matches!(shape.part, BodyPart::Foot(_))) {
            let off: f32 = foot.placement.position.distance(ragdoll.bodies()[foot.body].placement.position);
            assert!(off < 0.01, "{off} m in tick {tick}");
        }
    }
}

/// The arm of one who is felled in mid-swing is as fast as a body that is thrown.
#[test]
fn the_arm_of_a_falling_opponent_does_not_put_it_on_its_own_feet() {
    for (loadout, distance) in [("unarmed", 2.4), ("sword", 1.8), ("spear", 1.4)] {
        let (mut stage, [hero, other]) = Stage::pair(60.0, [man(loadout); 2], distance);
        stage.fight.set_intent(other, Intent::default().press(Action::Heavy)).unwrap();
        while stage.fight[other].seconds_to_strike().is_none_or(|seconds| seconds > 0.0) {
            stage.tick();
        }
        stage.fight.ragdoll_mut(other).unwrap().knock_down();
        for tick in 0..6 {
            stage.tick();
            assert!(stage.fight[hero].ragdoll().balance().is_none(), "{loadout} in tick {tick}");
        }
    }
}

#[test]
fn a_blade_is_drawn_on_the_shield_of_one_who_blocks_on_its_own_feet() {
    let mut blocks: u32 = 0;
    for attack in man("sword").attacks(0) {
        let (mut stage, [hero, guard]) = Stage::pair(60.0, [man("sword"), man("sword-and-shield")], 1.7);
        let ragdoll = stage.fight.ragdoll_mut(guard).unwrap();
        let mut settings = *ragdoll.settings();
        (settings.support, settings.dormant_after) = (sinew_ragdoll::Support::Balanced, None);
        ragdoll.set_settings(settings).unwrap();
        stage.fight.set_intent(guard, Intent::default().guard(true).target(Target::None)).unwrap();
        stage.run(1.0);
        stage.fight.set_intent(hero, Intent::default().press(attack.action)).unwrap();
        let is_block = |event: &Event| matches!(event, Event::Blow(blow) if matches!(blow.struck, Struck::Shield(_)));
        if !(0..90).any(|_| stage.tick().iter().any(is_block)) || stage.fight[guard].ragdoll().balance().is_none() {
            continue;
        }
        let shield = stage.fight[guard].items().find(|held| matches!(held.item.form, Form::Shield { .. })).unwrap();
        let Form::Shield { radius, thickness } = shield.item.form else { continue };
        let gap = |blade: Capsule, step: u16| {
            let point: Vec3 = shield.transform.inverse_transform_point(blade.a.lerp(blade.b, f32::from(step) / 400.0));
            let out: Vec2 = Vec2::new(point.truncate().length() - radius, point.z.abs() - 0.5 * thickness);
            out.max(Vec2::ZERO).length() + out.max_element().min(0.0) - blade.radius
        };
        let gaps = blades(&stage.fight[hero]).into_iter().flat_map(|blade| (0..=400).map(move |step| gap(blade, step)));
        let least: f32 = gaps.fold(f32::MAX, f32::min);
        assert!(least.abs() < 0.01, "{}: {least} m", attack.name);
        blocks += 1;
    }
    assert!(blocks >= 2, "{blocks}");
}
