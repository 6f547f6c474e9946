//! One tick: where the crates are put together.

use super::{Game, Intent, threads};
use crate::TICK;
use sinew_combat::{Blow, Event, Outcome, Source, Target};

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
        let (combat, world) = (&self.combat, &self.world);
        threads::each(&mut self.fighters, |fighter, scratch| fighter.animate(&combat[fighter.id], world, scratch));
        for index in 0..self.fighters.len() {
            self.fighters[index].threat = self.threat(index);
        }
        threads::each(&mut self.fighters, |fighter, _| fighter.adjust(&combat[fighter.id], world));
    }

    /// 4. `traces` sweeps each blade and missile over the tick, and tells `combat` what they touched.
    pub(crate) fn trace(&mut self) {
        threads::each(&mut self.fighters, |fighter, scratch| fighter.expect(scratch));
        let super::Scratch { scene, hits, .. } = &mut self.scratch;
        scene.begin(TICK);
        self.fighters.iter().for_each(|fighter| fighter.offer(scene, self.combat[fighter.id].window().is_some()));
        self.fighters.iter_mut().for_each(|fighter| fighter.sweep(&mut self.combat, scene, &self.world, hits));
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
        self.fighters.iter_mut().for_each(|fighter| fighter.drive(&mut self.world));
        self.world.step();
        threads::each(&mut self.fighters, |fighter, _| fighter.read_step(&self.world));
        for fighter in &mut self.fighters {
            fighter.settle(&self.world, &mut self.combat, &mut self.summary.events);
            self.summary.fighters[fighter.id.index()].walked_m += fighter.mover.velocity.length() * TICK;
        }
        self.check_health();
    }

    /// Hands a blow's result to both bodies.
    fn land(&mut self, blow: &Blow) {
        let (time, target) = (blow.contact.time, blow.contact.target);
        let defender = target.fighter().map(|id| id.index());
        if let (Source::Weapon(attacker, _), Some(_)) = (blow.contact.source, blow.stopped_at) {
            // In a clash both blades stop where they met; otherwise the blade goes with what stopped it.
            let moves_on = defender.filter(|_| blow.outcome != Outcome::Clash && target != Target::World);
            let carry = moves_on.map_or_else(Default::default, |index| self.fighters[index].carry_from(target, time));
            threads::with_scratch(|scratch| self.fighters[attacker.index()].stop_blade(time, carry, scratch));
        }
        if let Some(index) = defender {
            self.fighters[index].feel(blow);
        }
    }
}
