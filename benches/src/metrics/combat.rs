//! The figures of `sinew-combat`: fairness under shuffled ids and contacts, and the cost of a tick.

use crate::Report;
use crate::workload::Random;
use sinew_combat::glam::Vec3;
use sinew_combat::{
    Action, BodyPart, Combat, Contact, FighterDef, FighterId, Input, Material, Mode, MoveSet, Rules, Section, Source,
    Struck,
};
use std::hint::black_box;

const DT: f32 = 1.0 / 60.0;

fn pick<T: Copy>(random: &mut Random, from: &[T]) -> T {
    from[(random.unit() * from.len() as f32) as usize]
}

fn shuffle<T>(random: &mut Random, items: &mut [T]) {
    (1..items.len()).for_each(|last| items.swap(last, (random.unit() * (last + 1) as f32) as usize));
}

fn input(random: &mut Random) -> Input {
    use Action::{Dodge, Feint, Heavy, Light, Throw};
    let press = pick(random, &[Light, Light, Light, Light, Heavy, Heavy, Dodge, Feint, Throw]);
    Input::new((random.unit() < 0.6).then_some(press), random.unit() < 0.4)
}

/// Times and speeds take few values, so that ties are common.
fn contact(random: &mut Random, by: FighterId, on: FighterId) -> Contact {
    let (edge, tip) = (Source::Weapon(by, Section::Edge), Source::Weapon(by, Section::Tip));
    let others =
        [Source::Shove(by), Source::Trap { mass: 9.0 }, Source::Thrown { by: Some(by), material: Material::Wood }];
    let source = if random.unit() < 0.95 { pick(random, &[edge, tip]) } else { pick(random, &others) };
    let [head, torso, leg] = [BodyPart::Head, BodyPart::Torso, BodyPart::Leg].map(|part| Struck::Body(on, part));
    let target = pick(
        random,
        &[head, torso, torso, leg, Struck::Shield(on), Struck::Blade(on), Struck::Blade(on), Struck::World],
    );
    Contact::new(source, target, Vec3::X * pick(random, &[5.3, 14.1])).at(
        pick(random, &[0.0, 0.003, 0.011]),
        Vec3::ZERO,
        -Vec3::X,
    )
}

/// Fighters in pairs, in a match that does not end. Each changes its input about three times a second, and reports a
/// contact in a quarter of the ticks in which its window is open.
#[derive(Clone, Debug)]
pub struct Brawl {
    /// The match.
    pub combat: Combat,
    count: u32,
    random: Random,
}

impl Brawl {
    /// An even number of fighters, after two seconds of warming up.
    pub fn new(count: u32) -> Self {
        let mut combat = Combat::new(Rules::new(Mode::Timed(1e6))).expect("the rules are sound");
        let def = FighterDef::new(MoveSet::standard());
        (0..count).for_each(|index| _ = combat.add(&def, index % 2).expect("the fighter is sound"));
        let mut brawl = Self { combat, count, random: Random(31) };
        (0..120).for_each(|_| _ = brawl.tick());
        brawl
    }

    /// Input, advance, contacts, resolve and events. Gives the number of blows.
    pub fn tick(&mut self) -> usize {
        let Self { combat, count, random } = self;
        for id in (0..*count).map(FighterId) {
            if random.unit() < 0.05 {
                let _ = combat.set_input(id, input(random));
            }
        }
        let _ = combat.advance(DT);
        for id in (0..*count).map(FighterId) {
            if combat[id].window().is_some() && random.unit() < 0.25 {
                let _ = combat.report(contact(random, id, FighterId(id.0 ^ 1)));
            }
        }
        let blows = combat.resolve().len();
        while black_box(combat.poll_event()).is_some() {}
        blows
    }
}

/// Plays an exchange of 2 to 5 fighters for a second. `order` shuffles their ids and each tick's contacts.
/// Gives what can be read of each role after each tick, and the number of blows that shared their instant.
fn exchange(def: &FighterDef, seed: u32, mut order: Option<&mut Random>) -> (Vec<impl PartialEq + use<>>, usize) {
    let random = &mut Random(seed.wrapping_mul(0x9E37_79B9));
    let mut rules = Rules::new(pick(random, &[Mode::LastStanding, Mode::Timed(0.9)]));
    rules.friendly_fire = random.unit() < 0.5;
    let mut combat = Combat::new(rules).expect("the rules are sound");
    let mut roles: Vec<u32> = (0..pick(random, &[2, 3, 4, 5])).collect();
    order.iter_mut().for_each(|order| shuffle(order, &mut roles));
    let mut ids = vec![FighterId(0); roles.len()];
    roles.iter().for_each(|&role| ids[role as usize] = combat.add(def, role % 3).expect("the fighter is sound"));

    let (mut seen, mut tied) = (Vec::new(), 0);
    for tick in 0..60 {
        // Inputs come together, so that windows are open together.
        if tick % 15 == 0 {
            ids.iter().for_each(|&id| _ = combat.set_input(id, input(random)));
        }
        let _ = combat.advance(DT);
        let mut contacts = [(); 6].map(|()| {
            let (by, on) = (pick(random, &ids), pick(random, &ids));
            contact(random, by, on)
        });
        order.iter_mut().for_each(|order| shuffle(order, &mut contacts));
        contacts.into_iter().filter(|_| tick % 6 == 1 && tick > 15).for_each(|contact| _ = combat.report(contact));
        tied += combat.resolve().windows(2).filter(|pair| pair[0].contact.time == pair[1].contact.time).count();
        let events = std::iter::from_fn(|| combat.poll_event()).count();
        seen.extend(ids.iter().map(|&id| {
            let f = &combat[id];
            let amounts = [f.health(), f.stamina(), f.poise(), f.dealt(), f.received(), f.clock()];
            (f.phase(), f.move_id(), f.combo(), f.stun_progress(), f.is_open(), amounts, events, combat.result())
        }));
    }
    (seen, tied)
}

/// `order.tied_blows` says how many ties the 10,000 exchanges held. `tick_N.ns` is the time of a tick for each fighter.
pub(super) fn measure(report: &mut Report) {
    let mut def = FighterDef::new(MoveSet::standard());
    def.health = 40.0;
    let (mut order, mut mismatches, mut tied) = (Random(32), 0, 0);
    for seed in 0..10_000 {
        let plain = exchange(&def, seed, None);
        mismatches += u32::from(plain != exchange(&def, seed, Some(&mut order)));
        tied += plain.1;
    }
    assert!(tied > 0, "only blows that share an instant can show an order");
    report.add("combat.order.mismatches", mismatches, "count");
    report.add("combat.order.tied_blows", tied as f64, "count");

    let mut brawls = [100, 1000].map(Brawl::new);
    // Both play the same number of fighter-ticks in a batch.
    let batch = |size: usize| (0..200_000 / brawls[size].count).for_each(|_| _ = brawls[size].tick());
    if let Some([few, many]) = report.time_pair(["combat.tick_100", "combat.tick_1000"], 200_000, batch) {
        report.add("combat.tick.growth", 10.0 * many / few, "x");
    }
    let mut brawl = Brawl::new(500);
    report.allocations("combat.tick", || assert!((0..600).map(|_| brawl.tick()).sum::<usize>() > 1000, "they fight"));
}
