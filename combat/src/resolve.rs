//! Turns a tick's contacts into blows.
//!
//! Contacts are taken in time order, one instant at a time. All contacts of an instant are judged against the state
//! before it, their effects are added up for each fighter in an order that ids play no part in, and only then
//! applied. So nobody wins a tie by having the lower id or by being reported first.

use std::cmp::Ordering;

use glam::Vec3;

use crate::fighter::Progress;
use crate::tick::{Events, SAME_TIME};
use crate::{
    Blow, Combat, Contact, Event, Fighter, FighterId, Mode, MoveKind, Outcome, Phase, Rules, Section, Source, Struck,
};

/// Working memory. It never affects a result, so it is not compared, hashed, stored or cloned.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    blows: Vec<Blow>,
    tallies: Vec<Tally>,
    touched: Vec<FighterId>,
}

/// For how many of so many fighters room is kept to do all that they can in one tick. In a crowd, most do not.
pub(crate) fn busiest(fighters: usize) -> usize {
    fighters.min(32 + fighters / 8)
}

impl Scratch {
    pub fn make_room(&mut self, fighters: usize) {
        self.tallies.resize(fighters, Tally::default());
        self.touched.reserve(fighters);
        self.blows.reserve((2 * busiest(fighters) + 16).saturating_sub(self.blows.len()));
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Scratch {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// What one instant does to one fighter.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    touched: bool,
    damage: f32,
    poise: f32,
    stamina: f32,
    /// The longest stun, and of equally long ones the gravest.
    stun: Option<(f32, Phase)>,
    stopped: bool,
    opened: bool,
    killer: Largest,
    pusher: Largest,
    poise_broken: bool,
    guard_broken: bool,
    died: bool,
}

impl Tally {
    fn stun(&mut self, seconds: f32, phase: Phase) {
        if self.stun.is_none_or(|stun| (seconds, phase) > stun) {
            self.stun = Some((seconds, phase));
        }
    }
}

/// The author of the largest amount. A tie between two has none.
#[derive(Clone, Copy, Debug, Default)]
struct Largest {
    amount: f32,
    by: Option<FighterId>,
}

impl Largest {
    fn offer(&mut self, amount: f32, by: Option<FighterId>) {
        if amount > self.amount {
            *self = Self { amount, by };
        } else if amount == self.amount && by != self.by {
            self.by = None;
        }
    }
}

/// At one time, whatever stops a blow comes before the bodies behind it.
fn instant(a: &Contact, b: &Contact) -> Ordering {
    let is_body = |contact: &Contact| matches!(contact.struck, Struck::Body(..));
    a.time.total_cmp(&b.time).then(is_body(a).cmp(&is_body(b)))
}

/// Only for looking contacts up within an instant.
fn parties(contact: &Contact) -> (Option<FighterId>, Option<FighterId>) {
    match (contact.source, contact.struck) {
        (Source::Weapon(by, _), Struck::Blade(other)) => (Some(by), Some(other)),
        _ => (None, None),
    }
}

impl Combat {
    /// Judges the contacts reported since the last call, and gives those that counted, in time order.
    ///
    /// Each is also queued as an [`Event::Blow`]. Call this once in each tick, with or without contacts.
    pub fn resolve(&mut self) -> &[Blow] {
        let (mut contacts, mut scratch) = (std::mem::take(&mut self.contacts), std::mem::take(&mut self.scratch));
        scratch.blows.clear();
        scratch.make_room(self.fighters.len());
        for contact in &mut contacts {
            contact.time = if contact.time > 0.0 { contact.time.min(self.dt) } else { 0.0 };
        }
        contacts.sort_unstable_by(|a, b| instant(a, b).then_with(|| parties(a).cmp(&parties(b))));
        for group in contacts.chunk_by(|a, b| instant(a, b).is_eq()) {
            self.resolve_instant(group, &mut scratch);
        }
        contacts.clear();
        (self.contacts, self.scratch) = (contacts, scratch);
        self.fighters.iter_mut().flatten().for_each(|fighter| fighter.close_spent_window(&mut self.events));
        self.check_result();
        &self.scratch.blows
    }

    fn resolve_instant(&mut self, group: &[Contact], scratch: &mut Scratch) {
        let Scratch { blows, tallies, touched } = scratch;
        let first = blows.len();
        for contact in group {
            let Some(blow) = self.judge(contact) else { continue };
            blows.push(blow);
            // One report of two strikes meeting is enough for both.
            if let (Some(by), Some(other)) = parties(contact)
                && group.binary_search_by_key(&(Some(other), Some(by)), parties).is_err()
            {
                let (source, struck) = (Source::Weapon(other, Section::Edge), Struck::Blade(by));
                let (normal, velocity) = (-contact.normal, -contact.velocity);
                blows.extend(self.judge(&Contact { source, struck, normal, velocity, masses: None, ..*contact }));
            }
        }
        let blows = &mut blows[first..];
        let size = |blow: &Blow| (blow.outcome, blow.damage.to_bits(), blow.impulse.length().to_bits());
        blows.sort_unstable_by_key(size);

        for blow in blows.iter() {
            for id in [blow.contact.source.fighter(), blow.contact.struck.fighter()].into_iter().flatten() {
                if self.fighter(id).is_some() && !std::mem::replace(&mut tallies[id.index()].touched, true) {
                    touched.push(id);
                }
            }
            self.tally(blow, tallies);
        }
        touched.sort_unstable();
        let first_event = self.events.len();
        self.events.extend(blows.iter().copied().map(Event::Blow));
        for id in touched.iter() {
            if let Some(fighter) = &mut self.fighters[id.index()] {
                fighter.settle(&mut tallies[id.index()], group[0].time, &self.rules, &mut self.events);
            }
        }
        for (blow, event) in blows.iter_mut().zip(self.events.range_mut(first_event..)) {
            if let Some(tally) = blow.contact.struck.fighter().map(|id| &tallies[id.index()]) {
                blow.poise_broken = tally.poise_broken && blow.outcome == Outcome::Hit;
                blow.guard_broken = tally.guard_broken && blow.outcome == Outcome::Block;
                blow.lethal = tally.died && blow.damage > 0.0;
            }
            *event = Event::Blow(*blow);
        }
        touched.drain(..).for_each(|id| tallies[id.index()] = Tally::default());
    }

    /// What a contact comes to, if it counts. Changes nothing.
    fn judge(&self, contact: &Contact) -> Option<Blow> {
        let (rules, time) = (&self.rules, contact.time);
        let attacker = contact.source.fighter().and_then(|id| self.fighter(id));
        let defender = match contact.struck.fighter() {
            Some(id) => Some(self.fighter(id)?),
            None => None,
        };
        let held = matches!(contact.source, Source::Weapon(..));
        let priority = if held { Some(attacker?.priority_at(time)?) } else { None };
        if let (Some(attacker), Some(defender)) = (attacker, defender) {
            let harmless = match attacker.id == defender.id {
                true => held || matches!(contact.source, Source::Shove(_)),
                false => attacker.team == defender.team && !rules.friendly_fire,
            };
            if harmless {
                return None;
            }
        }

        let outcome = match (contact.struck, defender) {
            (Struck::Body(..), Some(defender)) if defender.dodges_at(time) => Outcome::Dodged,
            (Struck::Body(..), _) => Outcome::Hit,
            (Struck::Blade(_), Some(defender)) if held && defender.priority_at(time).is_some() => {
                if defender.priority_at(time) > priority { Outcome::Parry } else { Outcome::Clash }
            }
            (_, Some(defender)) if held && defender.parries(self.dt - time, rules) => Outcome::Parry,
            (_, Some(_)) => Outcome::Block,
            (_, None) => Outcome::World,
        };
        let force = rules.force(contact, attacker, defender);
        let hurt = defender.filter(|defender| outcome == Outcome::Hit && defender.is_alive() && self.result.is_none());
        let pusher = defender.and_then(|defender| defender.pusher).map(|(id, _)| id);
        Some(Blow {
            contact: *contact,
            outcome,
            credit: attacker.map(Fighter::id).or(pusher),
            damage: hurt.map_or(0.0, |hurt| force.damage * if hurt.is_open() { rules.opening_damage } else { 1.0 }),
            impulse: match outcome {
                Outcome::Hit | Outcome::World => force.impulse,
                Outcome::Block | Outcome::Clash => force.impulse * rules.block_impulse,
                Outcome::Parry | Outcome::Dodged => Vec3::ZERO,
            },
            severity: if outcome == Outcome::Dodged { 0.0 } else { force.severity() },
            poise_broken: false,
            guard_broken: false,
            lethal: false,
            stopped_at: attacker
                .filter(|_| held && !matches!(contact.struck, Struck::Body(..)))
                .map(|a| a.clock_at(time)),
        })
    }

    /// Adds a blow's effects to the tallies of its two parties, and to the score.
    fn tally(&mut self, blow: &Blow, tallies: &mut [Tally]) {
        let (rules, contact) = (&self.rules, &blow.contact);
        let attacker = contact.source.fighter().and_then(|id| self.fighter(id));
        let defender = contact.struck.fighter().and_then(|id| self.fighter(id));
        let held = attacker.filter(|_| matches!(contact.source, Source::Weapon(..)));
        let priority = held.and_then(|attacker| attacker.priority_at(contact.time));

        if let Some(attacker) = held {
            let tally = &mut tallies[attacker.id.index()];
            tally.stopped |= blow.stopped_at.is_some();
            tally.opened |= blow.outcome == Outcome::Parry;
            let wins = || defender.and_then(|defender| defender.priority_at(contact.time)) < priority;
            match blow.outcome {
                Outcome::Hit | Outcome::Dodged => {}
                Outcome::Clash if wins() => {}
                Outcome::Block | Outcome::Clash => tally.stun(rules.block_recoil, Phase::Recoil),
                Outcome::Parry => tally.stun(rules.parry_recoil, Phase::Recoil),
                Outcome::World => tally.stun(rules.world_recoil, Phase::Recoil),
            }
        }
        let mut scorer = None;
        if let Some(defender) = defender {
            let tally = &mut tallies[defender.id.index()];
            scorer = blow.credit.filter(|&id| self.fighter(id).is_some_and(|credited| credited.team != defender.team));
            // A trap passes the credit on, but does not renew it.
            if attacker.is_some() && scorer.is_some() {
                tally.pusher.offer(blow.impulse.length(), scorer);
            }
            match blow.outcome {
                Outcome::Hit => {
                    tally.damage += blow.damage;
                    tally.poise += blow.impulse.length();
                    tally.killer.offer(blow.damage, blow.credit);
                    let jolts = match contact.source {
                        Source::Hazard { .. } => false,
                        Source::Shove(_) => blow.impulse != Vec3::ZERO,
                        _ => blow.damage > 0.0,
                    };
                    if jolts && rules.flinch > 0.0 && defender.armour_at(contact.time) <= priority.unwrap_or(0) {
                        tally.stun(rules.flinch, Phase::Flinch);
                    }
                }
                Outcome::Block => {
                    // Mass goes with the cube of size, and speed with its square root.
                    let size = defender.def.size;
                    let impulse = rules.force(contact, attacker, Some(defender)).impulse.length();
                    tally.stamina += impulse * rules.block_stamina / (size * size * size * size.sqrt());
                }
                _ => {}
            }
        }
        let connected = held.filter(|_| blow.outcome != Outcome::Dodged).map(Fighter::id);
        if let Some(attacker) = connected.and_then(|id| self.fighter_mut(id)) {
            attacker.connected = true;
        }
        if let Some(scorer) = scorer.and_then(|id| self.fighter_mut(id)) {
            scorer.dealt += f64::from(blow.damage);
        }
    }
}

impl Fighter {
    /// The priority of its strike, if its weapon can hit at this time of the tick.
    fn priority_at(&self, time: f32) -> Option<u8> {
        self.strike
            .filter(|strike| strike.from - SAME_TIME <= time && time <= strike.to + SAME_TIME)
            .map(|s| s.priority)
    }

    /// Blows of a lower priority than this do not interrupt it.
    fn armour_at(&self, time: f32) -> u8 {
        let committed = self.phase.is_move() && self.progress != Progress::Over;
        self.current_move()
            .filter(|own| committed && self.clock_at(time) < own.active().end)
            .map_or(0, |own| own.priority)
    }

    fn dodges_at(&self, time: f32) -> bool {
        self.current_move()
            .is_some_and(|own| own.kind == MoveKind::Dodge && own.active().contains(&self.clock_at(time)))
    }

    /// `ago` is the time from the contact to the end of the tick.
    fn parries(&self, ago: f32, rules: &Rules) -> bool {
        self.phase == Phase::Guard && self.can_parry && self.guard_time - ago < rules.parry_window
    }

    /// Applies what an instant did, and notes in `tally` what broke.
    fn settle(&mut self, tally: &mut Tally, time: f32, rules: &Rules, events: &mut Events) {
        self.received += f64::from(tally.damage);
        if !matches!(rules.mode, Mode::Timed(_)) && tally.damage > 0.0 {
            self.health = (self.health - tally.damage).max(0.0);
            tally.died = self.health == 0.0;
        }
        if tally.pusher.amount > 0.0 {
            self.pusher = tally.pusher.by.map(|id| (id, rules.credit_time));
        }
        let on_feet = !tally.died && !matches!(self.phase, Phase::Down | Phase::Dead);
        if on_feet && tally.poise > 0.0 {
            (self.poise, self.poise_wait) = (self.poise - tally.poise, rules.regain_delay);
            if self.poise <= 0.0 {
                (self.poise, tally.poise_broken) = (self.def.poise, true);
                tally.stun(rules.stagger, Phase::Stagger);
                events.push_back(Event::PoiseBroken(self.id));
            }
        }
        if on_feet && tally.stamina > 0.0 {
            self.spend_stamina(tally.stamina, rules);
            if self.stamina == 0.0 && self.phase == Phase::Guard {
                tally.guard_broken = true;
                tally.stun(rules.guard_break, Phase::GuardBroken);
                events.push_back(Event::GuardBroken(self.id));
            }
        }
        if tally.opened {
            self.opening = rules.opening;
        }
        if tally.stopped {
            self.strike = None;
            self.clock = self.clock_at(time);
            self.close_window(events);
            if self.phase.is_move() {
                self.phase = Phase::Recovery;
            }
        }

        let outlasts = |&(seconds, _): &(f32, Phase)| on_feet && (!self.phase.is_stunned() || seconds > self.stun_left);
        if let Some((seconds, phase)) = if tally.died { Some((0.0, Phase::Dead)) } else { tally.stun.filter(outlasts) }
        {
            self.interrupt(phase, seconds, events);
            self.strike = self.strike.filter(|strike| strike.from <= time + rules.trade_window);
            if let Some(strike) = &mut self.strike {
                strike.to = strike.to.min(time + rules.trade_window);
            }
        }
        if tally.died {
            events.push_back(Event::Died(self.id, tally.killer.by));
        }
    }
}
