//! Sweeps strikes against opponents, and reports what they touched to the rules.
//!
//! A sweep only reads the fighters, so that strikes can be swept on any threads.

use super::Fight;
use super::job::Scratch;
use crate::fighter::{Incoming, Swept, beaten_weapon, contact};
use crate::{Fighter, FighterId, Limb};
use sinew_combat::Source;
use sinew_ragdoll::host::{Filter, Host};
use sinew_ragdoll::{BodyPart, HostLevel};
use sinew_rig::glam::Vec3;
use sinew_traces::{Hit, Hits, Scene};

/// One fighter's open windows in this tick.
#[derive(Debug, Default)]
pub struct Strike {
    /// The indices of the fighter, and of those whom it may strike.
    attacker: usize,
    near: Vec<usize>,
    is_swept: bool,
    swept: Swept,
    hits: Vec<(Limb, Hit)>,
}

/// The strikes of this tick. They are gathered again if they are forgotten.
#[derive(Debug, Default)]
pub struct Strikes {
    /// Those beyond the count are kept for their memory.
    all: Vec<Strike>,
    count: Option<usize>,
}

impl Strikes {
    pub fn forget(&mut self) {
        self.count = None;
    }

    pub fn gathered(&mut self) -> &mut [Strike] {
        &mut self.all[..self.count.unwrap_or(0)]
    }

    fn push(&mut self, attacker: usize, near: &[usize]) {
        let place: usize = self.count.unwrap_or(0);
        self.all.resize_with(self.all.len().max(place + 1), Strike::default);
        let strike: &mut Strike = &mut self.all[place];
        near.clone_into(&mut strike.near);
        strike.hits.clear();
        (strike.attacker, strike.is_swept, self.count) = (attacker, false, Some(place + 1));
    }
}

/// The working memory of sweeps.
#[derive(Debug, Default)]
pub struct Sweeper {
    pub scene: Scene,
    pub hits: Hits,
    pub scratch: Scratch,
}

impl Sweeper {
    /// Fills the scene with the fighters at the indices `near`.
    ///
    /// Each strike has a scene of its own, so a team-mate is left out of exactly the sweeps that the rules would ignore.
    pub fn fill_scene(&mut self, fighters: &[Option<Fighter>], near: &[usize], incoming: Incoming, dt: f32) {
        let _ = self.scene.begin(dt);
        for other in near.iter().filter_map(|&index| fighters[index].as_ref()) {
            other.add_to_scene(&mut self.scene, incoming, &mut self.scratch);
        }
    }

    /// Sweeps those of `strikes` that have not been yet.
    pub fn sweep(&mut self, strikes: &mut [Strike], fighters: &[Option<Fighter>], host: &dyn Host, dt: f32) {
        for strike in strikes.iter_mut().filter(|strike| !strike.is_swept) {
            let Some(attacker) = &fighters[strike.attacker] else { continue };
            let level: HostLevel<'_> = HostLevel::new(host, Filter::heavier_than(attacker.body().mass))
                .with_velocity(attacker.ragdoll.ground_velocity());
            strike.is_swept = true;
            attacker.start_sweeps(&mut strike.swept);
            for window in attacker.open_windows(dt) {
                let is_weapon: bool = attacker.arms().hands.striker(window.limb).is_weapon;
                self.fill_scene(
                    fighters,
                    &strike.near,
                    if is_weapon { Incoming::Weapon } else { Incoming::BareLimb },
                    dt,
                );
                attacker.sweep(&window, &mut strike.swept, (&self.scene, &level), &mut self.hits, &mut self.scratch);
                strike.hits.extend(self.hits.iter().map(|&hit| (window.limb, hit)));
            }
        }
    }
}

impl Fight {
    /// Leaves in `scratch.near` those whom a blow of `by`'s can strike within `reach` metres of `centre`, and predicts them.
    pub(super) fn find_near(&mut self, by: FighterId, centre: Vec3, reach: f32) {
        let mut near: Vec<usize> = std::mem::take(&mut self.scratch.near);
        near.clear();
        self.crowd.within(centre, reach + self.crowd.largest_extent, |index| {
            let can_be_struck = |other: &&Fighter| self.get(by).is_none_or(|by| self.are_opponents(by, other));
            let other = self.at(index).filter(can_be_struck);
            near.extend(other.filter(|other| other.chest().distance(centre) < reach + other.extent()).map(|_| index));
        });
        for &index in &near {
            self.fighters[index].iter_mut().for_each(|other| other.predict(&mut self.scratch.sweeper.scratch, self.dt));
        }
        self.scratch.near = near;
    }

    /// What the body with this index of the fighter with this index is.
    pub(super) fn part(fighters: &[Option<Fighter>], index: usize, body: usize) -> BodyPart {
        fighters[index].as_ref().map_or(BodyPart::Other, |fighter| fighter.body().shapes[body].part)
    }

    /// Poses everyone who is not posed yet, and lists the strikes. A second call does nothing.
    pub(super) fn gather_strikes(&mut self, host: &dyn Host) {
        if self.scratch.strikes.count.is_some() {
            return;
        }
        self.finish_posing(host);
        self.scratch.strikes.count = Some(0);
        for index in 0..self.fighters.len() {
            let is_striking =
                |own: &&mut Fighter| own.progress.to_predict && own.open_windows(self.dt).next().is_some();
            let Some(attacker) = self.fighters[index].as_mut().filter(is_striking) else { continue };
            attacker.predict(&mut self.scratch.sweeper.scratch, self.dt);
            let (id, centre, extent) = (attacker.id, attacker.chest(), attacker.extent());
            self.find_near(id, centre, extent);
            self.scratch.strikes.push(index, &self.scratch.near);
        }
    }

    /// Sweeps the strikes that no job has, and reports what all of them touched.
    pub(super) fn report_strikes(&mut self, host: &dyn Host) {
        self.gather_strikes(host);
        self.scratch.sweeper.sweep(self.scratch.strikes.gathered(), &self.fighters, host, self.dt);
        for Strike { attacker, swept, hits, .. } in &*self.scratch.strikes.gathered() {
            let Some(attacker) = &mut self.fighters[*attacker] else { continue };
            attacker.note_swept(swept);
            let (id, kind, loadout) = (attacker.id, attacker.kind.clone(), attacker.loadout_index());
            for (limb, hit) in hits {
                let striker = kind.0.arms[loadout].hands.striker(*limb);
                if let Some((other, side)) = beaten_weapon(hit) {
                    self.fighters[other]
                        .iter_mut()
                        .for_each(|other| other.beat_aside(side, hit, striker.masses.striking));
                    continue;
                }
                let source = Source::Weapon(id.in_rules(), striker.parts[hit.section].section);
                let part = |index: usize, body: usize| Self::part(&self.fighters, index, body);
                let _ = self.combat.report(contact(source, *limb, hit, part).masses(striker.masses));
            }
        }
        self.scratch.strikes.forget();
    }
}
