//! One tick: where the crates are put together.

use super::crowd::{Detail, WARD};
use super::{Fighter, Game, Intent, World, threads};
use crate::TICK;
use sinew_combat::{Blow, Event, Outcome, Source, Struck};

impl Game {
    /// Plays 1/60 s, with an intent for each player in order. A player without one stands still.
    pub fn tick(&mut self, players: &[Intent]) {
        self.think(players);
        self.decide();
        self.pose();
        self.trace();
        self.judge();
        self.simulate();
        self.end_round_when_over();
    }

    /// 1. `combat` turns each fighter's intent into moves. It owns their clocks and windows.
    pub(crate) fn decide(&mut self) {
        self.fighters.iter_mut().for_each(|fighter| fighter.decide(&mut self.combat));
        self.combat.advance(TICK);
    }

    /// 2. `anim-graph` gives the pose and root motion, and rapier's character controller moves the root.
    /// 3. `ik` plants the feet, aims, and places the guard.
    pub(crate) fn pose(&mut self) {
        self.choose_detail();
        threads::each(&mut self.fighters, |fighter, scratch| {
            fighter.animate(&self.combat[fighter.id], &self.world, scratch);
        });
        self.find_threats();
        threads::each(&mut self.fighters, |fighter, _| fighter.adjust(&self.combat[fighter.id], &self.world));
    }

    /// 4. `traces` sweeps each blade and missile over the tick, and tells `combat` what they touched.
    pub(crate) fn trace(&mut self) {
        threads::each(&mut self.fighters, |fighter, scratch| fighter.expect(scratch));
        let super::Scratch { scene, hits, .. } = &mut self.scratch;
        scene.begin(TICK);
        for fighter in self.fighters.iter().filter(|fighter| fighter.detail == Detail::Full) {
            fighter.offer(scene, self.combat[fighter.id].window().is_some());
        }
        threads::each(&mut self.fighters, |fighter, scratch| {
            fighter.sweep(&self.combat[fighter.id], scene, &self.world, scratch);
        });
        for contact in self.fighters.iter_mut().flat_map(|fighter| fighter.contacts.drain(..)) {
            self.combat.report(contact);
        }
        self.missiles.advance(&self.fighters, &mut self.combat, scene, &self.world, hits);
    }

    /// 5. `combat` turns contacts into outcomes. A blow that was stopped is posed at its contact, in this same tick.
    pub(crate) fn judge(&mut self) {
        self.combat.resolve();
        self.events.clear();
        while let Some(event) = self.combat.poll_event() {
            self.summary.events.note(&event);
            match &event {
                Event::Blow(blow) => self.land(blow),
                Event::WindowOpened(id, _) => self.summary.fighters[id.index()].strikes += 1,
                Event::Released(id, _) => {
                    let fighter = &self.fighters[id.index()];
                    self.summary.events.throw +=
                        u64::from(fighter.loose(&self.combat[*id], &mut self.missiles, self.world.gravity));
                }
                _ => {}
            }
            self.events.push(event);
        }
    }

    /// 6. `physanim` pulls the bodies toward the pose, rapier steps, and `ragdoll` gives the state and the pose to show.
    pub(crate) fn simulate(&mut self) {
        let step = |world: &mut World, fighters: &mut [Fighter]| {
            fighters.iter_mut().for_each(|fighter| fighter.drive(world));
            world.step();
            fighters.iter_mut().for_each(|fighter| fighter.read_step(world));
        };
        self.fighters.iter().for_each(|fighter| fighter.mover.sync(&mut self.world));
        match &mut self.crowd {
            None => step(&mut self.world, &mut self.fighters),
            Some(crowd) => threads::each_ward(&mut crowd.wards, &mut self.fighters, step, || self.world.step()),
        }
        for (index, fighter) in self.fighters.iter_mut().enumerate() {
            let world = self.crowd.as_ref().map_or(&self.world, |crowd| &crowd.wards[index / WARD]);
            fighter.settle(world, &mut self.combat, &mut self.summary.events);
            self.summary.fighters[fighter.id.index()].walked_m += fighter.mover.velocity.length() * TICK;
        }
        self.check_health();
    }

    /// Hands a blow's result to both bodies.
    fn land(&mut self, blow: &Blow) {
        let (time, target) = (blow.contact.time, blow.contact.struck);
        let defender = target.fighter().map(|id| id.index());
        if let (Source::Weapon(attacker, _), Some(_)) = (blow.contact.source, blow.stopped_at) {
            // In a clash both blades stop where they met; otherwise the blade goes with what stopped it.
            let moves_on = defender.filter(|_| blow.outcome != Outcome::Clash && target != Struck::World);
            let carry = moves_on.map_or_else(Default::default, |index| self.fighters[index].carry_from(target, time));
            let short =
                threads::with_scratch(|scratch| self.fighters[attacker.index()].stop_blade(time, carry, scratch));
            if let Some(index) = moves_on.filter(|_| short.length() > 0.001) {
                self.fighters[index].hold_back(target, short);
            }
        }
        if let Some(index) = defender {
            self.fighters[index].feel(blow);
        }
    }
}
