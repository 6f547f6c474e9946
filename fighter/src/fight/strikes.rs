//! Sweeps strikes against opponents, and hands the rules' verdicts to the bodies and to the user.

use super::Fight;
use crate::fighter::{Incoming, Touch, beaten_weapon, contact};
use crate::{Blow, Cause, Event, Fighter, FighterId, Struck};
use sinew_combat::{Outcome, Source};
use sinew_ragdoll::host::{Filter, Host};
use sinew_ragdoll::{BodyPart, HostLevel};
use sinew_rig::Transform;
use sinew_rig::glam::Vec3;
use smallvec::SmallVec;

/// A stopped blade that falls short of its place by less than this, in metres, is left so.
const SHORTFALL: f32 = 0.001;

impl Fight {
    /// Fills the scene with those whom a blow of `by`'s can strike within `reach` metres of `centre`.
    ///
    /// Each strike has a scene of its own, so a team-mate is left out of exactly the sweeps that the rules would ignore.
    pub(super) fn fill_scene(&mut self, by: FighterId, centre: Vec3, reach: f32, incoming: Incoming) {
        let mut near: Vec<usize> = std::mem::take(&mut self.scratch.near);
        near.clear();
        self.grid.within(centre, reach + self.largest_extent, |index| {
            let can_be_struck = |other: &&Fighter| self.get(by).is_none_or(|by| self.are_opponents(by, other));
            let other = self.at(index).filter(can_be_struck);
            near.extend(other.filter(|other| other.chest().distance(centre) < reach + other.extent()).map(|_| index));
        });
        let _ = self.scratch.scene.begin(self.dt);
        for &index in &near {
            let Some(other) = &mut self.fighters[index] else { continue };
            other.predict(&mut self.scratch.own, self.dt);
            other.add_to_scene(&mut self.scratch.scene, incoming, &mut self.scratch.own);
        }
        self.scratch.near = near;
    }

    /// What the body with this index of the fighter with this index is.
    pub(super) fn part(fighters: &[Option<Fighter>], index: usize, body: usize) -> BodyPart {
        fighters[index].as_ref().map_or(BodyPart::Other, |fighter| fighter.hurt_shapes()[body].part)
    }

    pub(super) fn sweep_strikes(&mut self, host: &dyn Host) {
        for index in 0..self.fighters.len() {
            let Some(attacker) = self.at(index).filter(|own| own.rules.window().is_some()) else { continue };
            let (id, kind, loadout) = (attacker.id, attacker.kind.clone(), attacker.loadout_index());
            let (centre, extent) = (attacker.chest(), attacker.extent());
            let level: HostLevel<'_> = HostLevel::new(host, Filter::heavier_than(attacker.body().mass))
                .with_velocity(attacker.ragdoll.ground_velocity());
            for window in attacker.open_windows(self.dt).collect::<SmallVec<[_; 4]>>() {
                let striker = kind.0.arms[loadout].hands.striker(window.limb);
                self.fill_scene(
                    id,
                    centre,
                    extent,
                    if striker.is_weapon { Incoming::Weapon } else { Incoming::BareLimb },
                );
                let Some(attacker) = &mut self.fighters[index] else { continue };
                attacker.predict(&mut self.scratch.own, self.dt);
                attacker.sweep(&window, &self.scratch.scene, &level, &mut self.scratch.hits, &mut self.scratch.own);
                for hit in &self.scratch.hits {
                    if let Some((other, side)) = beaten_weapon(hit) {
                        self.fighters[other]
                            .iter_mut()
                            .for_each(|other| other.beat_aside(side, hit, striker.masses.striking));
                        continue;
                    }
                    let source = Source::Weapon(id.in_rules(), striker.parts[hit.section].section);
                    let part = |index: usize, body: usize| Self::part(&self.fighters, index, body);
                    let _ = self.combat.report(contact(source, window.limb, hit, part).masses(striker.masses));
                }
            }
        }
    }

    /// Acts on what the rules report, and gathers it with what the fighters report.
    pub(super) fn collect_events(&mut self, host: &dyn Host) {
        use sinew_combat::Event as Rules;
        for fighter in self.fighters.iter_mut().flatten() {
            fighter.rules.clone_from(&self.combat[fighter.id.in_rules()]);
            if !fighter.events.is_empty() {
                self.events.extend(fighter.events.drain(..));
            }
        }
        while let Some(event) = self.combat.poll_event() {
            let id = |id: sinew_combat::FighterId| self.at(id.index()).map(Fighter::id);
            let event: Option<Event> = match event {
                Rules::WindowOpened(who, _) => id(who).map(Event::Swung),
                Rules::Missed(who, _) => id(who).map(Event::Missed),
                Rules::Feinted(who, _) => id(who).map(Event::Feinted),
                Rules::Exhausted(who, _) => id(who).map(Event::Exhausted),
                Rules::Died(who, by) => id(who).map(|who| Event::Died(who, by.and_then(id))),
                Rules::Exploded(blast) => Some(Event::Exploded { center: blast.center, radius: blast.radius }),
                Rules::MatchEnded(result) => Some(Event::MatchEnded(result)),
                Rules::Blow(blow) => Some(Event::Blow(self.land(&blow))),
                Rules::Released(who, _) => self.fighters[who.index()]
                    .as_ref()
                    .and_then(|own| self.missiles.launch(own, host.gravity(), self.dt)),
                Rules::MoveStarted(who, _) => {
                    self.fighters[who.index()].iter_mut().for_each(Fighter::on_move_started);
                    None
                }
                _ => None,
            };
            self.events.extend(event);
        }
    }

    /// Hands a blow's result to both bodies. One that was stopped is posed at its contact, in this same tick.
    fn land(&mut self, verdict: &sinew_combat::Blow) -> Blow {
        let blow: Blow = self.describe(verdict);
        let target: Option<usize> = blow.target.map(FighterId::index);
        let striker: Option<usize> = verdict.contact.source.fighter().map(|id| id.index());
        if let (Some(striker), Cause::Strike(limb), Some(_)) = (striker, blow.cause, verdict.stopped_at) {
            // In a clash both blades stop where they met; otherwise the blade goes with what stopped it.
            let moves_on: Option<usize> =
                target.filter(|_| blow.outcome != Outcome::Clash && !matches!(blow.struck, Struck::Body(..)));
            let carry = moves_on
                .and_then(|index| self.fighters[index].as_ref())
                .map(|own| own.motion_after(blow.struck, verdict.contact.time, self.dt, &mut self.scratch.own));
            let left: f32 = self.dt - verdict.contact.time;
            let stop = |own: &mut Fighter| {
                own.stop_strike(
                    limb,
                    carry.unwrap_or(Transform::from_translation(own.ragdoll.ground_velocity() * left)),
                )
            };
            let short: Vec3 = self.fighters[striker].as_mut().map_or(Vec3::ZERO, stop);
            if let (Some(index), Struck::Shield(side) | Struck::Weapon(side), true) =
                (moves_on, blow.struck, short.length() > SHORTFALL)
            {
                self.fighters[index].iter_mut().for_each(|own| own.hold_back(side, short));
            }
        }
        let from: Option<Vec3> = striker
            .filter(|_| matches!(blow.cause, Cause::Strike(_)))
            .and_then(|index| self.at(index))
            .map(Fighter::position);
        if let Some(target) = target.and_then(|index| self.fighters[index].as_mut()) {
            target.progress.is_skipped = false;
            // Its bodies are still where they were at the start of the tick.
            let ridden: Vec3 = target.ragdoll.ground_velocity() * verdict.contact.time;
            target.take_blow(&Blow { point: blow.point - ridden, ..blow }, from);
        }
        blow
    }

    /// A blow of the rules in the fight's terms.
    fn describe(&self, verdict: &sinew_combat::Blow) -> Blow {
        let (contact, mut touch) = (&verdict.contact, Touch::from_bits(verdict.contact.user_data));
        let target: Option<&Fighter> = contact.struck.fighter().and_then(|id| self.at(id.index()));
        match (contact.source, contact.masses, target) {
            (Source::Explosion(_), _, Some(target)) => {
                touch.body = target.body().ragdoll.body(BodyPart::Chest).unwrap_or(0)
            }
            // The rules made this half of a clash as the mirror image of the other.
            (Source::Weapon(..), None, _) => {
                (touch.limb, touch.side) = (crate::Limb::hand(touch.side), touch.limb.side())
            }
            _ => {}
        }
        Blow {
            attacker: verdict.credit.and_then(|id| self.at(id.index())).map(Fighter::id),
            target: target.map(Fighter::id),
            cause: match contact.source {
                Source::Projectile { mass, .. } => Cause::Arrow(mass),
                Source::Thrown { material, .. } => Cause::Thrown(material),
                Source::Shove(_) => Cause::Shove,
                Source::Trap { mass } => Cause::Trap(mass),
                Source::Hazard { damage, .. } => Cause::Hazard(damage),
                Source::Explosion(_) => Cause::Explosion,
                _ => Cause::Strike(touch.limb),
            },
            struck: match (contact.struck, target) {
                (sinew_combat::Struck::Body(..), Some(target)) => {
                    Struck::Body(touch.body, target.hurt_shapes()[touch.body].part)
                }
                (sinew_combat::Struck::Shield(_), _) => Struck::Shield(touch.side),
                (sinew_combat::Struck::Blade(_), _) => Struck::Weapon(touch.side),
                _ => Struck::Level,
            },
            outcome: verdict.outcome,
            point: contact.point,
            normal: contact.normal,
            velocity: contact.velocity,
            impulse: verdict.impulse,
            damage: verdict.damage,
            severity: verdict.severity,
            poise_broken: verdict.poise_broken,
            guard_broken: verdict.guard_broken,
            lethal: verdict.lethal,
        }
    }
}
