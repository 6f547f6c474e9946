//! Random input and contacts.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinew_combat::glam::Vec3;
use sinew_combat::{
    Action, BodyPart, Combat, Contact, Event, FighterId, Input, Material, Mode, Phase, PowerUp, Rules, Section, Source,
    Struck,
};

use crate::{DT, changed, standard};

const FIGHTERS: usize = 4;

/// Fighters go by their roles here, and a run gives each role an id.
#[derive(Clone, Debug)]
struct Tick {
    inputs: [(u8, bool); FIGHTERS],
    /// Source, by whom, target, whose, time and speed. Few values, so that ties are common.
    contacts: Vec<(u8, usize, u8, usize, u8, u8)>,
    outside: (u8, usize),
}

fn script() -> impl Strategy<Value = Vec<Tick>> {
    let inputs = prop::array::uniform((0u8..30, prop::bool::weighted(0.2)));
    let contact = (0u8..60, 0..FIGHTERS, 0u8..7, 0..FIGHTERS, 0u8..3, 0u8..3);
    let tick = (inputs, prop::collection::vec(contact, 0..7), (0u8..60, 0..FIGHTERS));
    prop::collection::vec(tick.prop_map(|(inputs, contacts, outside)| Tick { inputs, contacts, outside }), 1..150)
}

fn rules() -> impl Strategy<Value = Rules> {
    (any::<bool>(), any::<bool>(), any::<bool>()).prop_map(|(timed, friendly_fire, flinches)| {
        let rules = Rules::new(if timed { Mode::Timed(4.0) } else { Mode::LastStanding });
        changed(rules, |rules| (rules.friendly_fire, rules.flinch) = (friendly_fire, 0.1 * f32::from(flinches)))
    })
}

/// `roles[id]` is the role of each id. Roles 0 and 3 are one team.
fn start(rules: &Rules, roles: &[usize]) -> (Combat, Vec<FighterId>) {
    let (mut combat, mut ids) = (Combat::new(rules.clone()).unwrap(), vec![FighterId(0); FIGHTERS]);
    let def = standard();
    for &role in roles {
        ids[role] = combat.add(&def, role as u32 % 3).unwrap();
    }
    (combat, ids)
}

fn play(combat: &mut Combat, ids: &[FighterId], tick: &Tick, reversed: bool) -> Vec<Event> {
    use Action::{Dodge, Feint, Heavy, Light, Shoot, Throw};
    for (&id, &(press, guard)) in ids.iter().zip(&tick.inputs) {
        let press = [Light, Light, Light, Light, Heavy, Dodge, Feint, Shoot, Throw].get(usize::from(press)).copied();
        let _ = combat.set_input(id, Input::new(press, guard));
    }
    let _ = combat.advance(2.0 * DT);
    let id = ids[tick.outside.1];
    let _ = match tick.outside.0 {
        0 => combat.set_down(id, true),
        1 => combat.grant(id, PowerUp::Speed, 1.7, 0.5),
        2 => combat.grant(id, PowerUp::Strength, 2.0, 0.5),
        3 => combat.interrupt(id, 0.1),
        _ => combat.set_down(id, false),
    };
    let contacts = tick.contacts.iter().map(|&(source, by, target, whose, time, speed)| {
        let (by, whose) = (ids[by], ids[whose]);
        let source = match source {
            0 => Source::Shove(by),
            1 => Source::Trap { mass: 4.0 },
            2 => Source::Thrown { by: Some(by), material: Material::Wood },
            _ => Source::Weapon(by, if source % 2 == 0 { Section::Edge } else { Section::Tip }),
        };
        let target = match target {
            0 => Struck::World,
            1 => Struck::Shield(whose),
            2 | 3 => Struck::Blade(whose),
            _ => Struck::Body(whose, if target == 4 { BodyPart::Head } else { BodyPart::Leg }),
        };
        Contact::new(source, target, Vec3::X * (3.0 + 7.3 * f32::from(speed))).at(
            0.003 * f32::from(time),
            Vec3::ZERO,
            Vec3::ZERO,
        )
    });
    let mut contacts: Vec<Contact> = contacts.collect();
    if reversed {
        contacts.reverse();
    }
    contacts.into_iter().for_each(|contact| assert!(combat.report(contact).is_ok()));
    combat.resolve();
    std::iter::from_fn(|| combat.poll_event()).collect()
}

/// Everything that can be read of a fighter, but its id.
fn seen(combat: &Combat, id: FighterId) -> impl PartialEq + std::fmt::Debug + use<> {
    let f = &combat[id];
    let amounts = [f.clock(), f.health(), f.stamina(), f.poise(), f.dealt(), f.received(), f.movement()];
    (f.phase(), f.move_id(), f.combo(), f.window(), f.stun_progress(), f.is_open(), amounts)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn ids_and_the_order_of_contacts_decide_nothing(script in script(), rules in rules(), roles in Just(vec![0, 1, 2, 3]).prop_shuffle()) {
        let ((mut plain, plain_ids), (mut other, other_ids)) = (start(&rules, &[0, 1, 2, 3]), start(&rules, &roles));
        for tick in &script {
            let events = [play(&mut plain, &plain_ids, tick, false), play(&mut other, &other_ids, tick, true)];
            prop_assert_eq!((events[0].len(), plain.result()), (events[1].len(), other.result()));
            for (&ours, &theirs) in plain_ids.iter().zip(&other_ids) {
                prop_assert_eq!(seen(&plain, ours), seen(&other, theirs));
            }
        }
    }

    #[test]
    fn events_pair_up_and_amounts_stay_in_range(script in script(), rules in rules()) {
        let (mut combat, ids) = start(&rules, &[0, 1, 2, 3]);
        // For each fighter: whether a move, a window and the guard are open, and the damage that events told of.
        let (mut open, mut told) = ([[false; 3]; FIGHTERS], [0.0; FIGHTERS]);
        for tick in &script {
            for event in play(&mut combat, &ids, tick, false) {
                let (id, what, opens) = match event {
                    Event::MoveStarted(id, _) => (id, 0, true),
                    Event::MoveFinished(id, _) | Event::MoveInterrupted(id, _) => (id, 0, false),
                    Event::WindowOpened(id, _) => (id, 1, true),
                    Event::WindowClosed(id, _) => (id, 1, false),
                    Event::GuardRaised(id) => (id, 2, true),
                    Event::GuardLowered(id) => (id, 2, false),
                    Event::Blow(blow) => {
                        prop_assert!(blow.damage >= 0.0 && blow.impulse.is_finite() && (0.0..1.0).contains(&blow.severity));
                        blow.contact.struck.fighter().into_iter().for_each(|id| told[id.index()] += blow.damage);
                        continue;
                    }
                    _ => continue,
                };
                prop_assert_ne!(std::mem::replace(&mut open[id.index()][what], opens), opens, "{:?}", event);
            }
            for f in combat.fighters() {
                let strikes = f.phase() == Phase::Active && f.coming_window().is_some();
                prop_assert_eq!(open[f.id().index()], [f.phase().is_move(), strikes, f.phase() == Phase::Guard]);
                prop_assert!((0.0..=100.0).contains(&f.stamina()) && f.poise() > 0.0 && f.poise() <= 120.0);
                prop_assert!((f.received() - told[f.id().index()]).abs() < 1e-2);
                let health = if rules.mode == Mode::LastStanding { (100.0 - f.received()).max(0.0) } else { 100.0 };
                prop_assert!((f.health() - health).abs() < 1e-2 && f.is_alive() == (f.health() > 0.0));
            }
        }
        for &id in &ids {
            let _ = combat.set_input(id, Input::NONE);
            let _ = combat.set_down(id, false);
        }
        (0..240).for_each(|_| assert!(combat.advance(DT).is_ok()));
        prop_assert!(combat.fighters().all(|f| matches!(f.phase(), Phase::Idle | Phase::Dead)), "someone is stuck");
    }

    #[test]
    fn a_restored_copy_replays_to_the_bit(script in script(), rules in rules(), split in any::<prop::sample::Index>()) {
        let (mut combat, ids) = start(&rules, &[0, 1, 2, 3]);
        let (before, after) = script.split_at(split.index(script.len()));
        before.iter().for_each(|tick| drop(play(&mut combat, &ids, tick, false)));
        let mut copies = vec![combat.clone()];
        #[cfg(feature = "ron")]
        copies.push(ron::from_str(&ron::to_string(&combat).unwrap()).unwrap());
        for tick in after {
            let events = play(&mut combat, &ids, tick, false);
            for copy in &mut copies {
                prop_assert_ne!(copy.state_hash(), combat.state_hash());
                prop_assert_eq!(&play(copy, &ids, tick, false), &events);
                prop_assert_eq!((copy.state_hash(), &*copy), (combat.state_hash(), &combat));
            }
        }
        let _ = combat.spend_stamina(ids[2], 1e-3);
        let _ = combat.grant(ids[2], PowerUp::Damage, 2.0, 1.0);
        prop_assert_ne!(copies[0].state_hash(), combat.state_hash());
    }
}
