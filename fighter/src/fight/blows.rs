//! Hands the rules' verdicts to the bodies and to the user.

use super::Fight;
use super::tick::AHEAD;
use crate::fighter::Touch;
use crate::{Blow, Cause, Event, Fighter, FighterId, Struck};
use sinew_combat::{Combat, Outcome, Source};
use sinew_ragdoll::BodyPart;
use sinew_ragdoll::host::Host;
use sinew_rig::Transform;
use sinew_rig::glam::Vec3;

/// A stopped blade that falls short of its place by less than this, in metres, is left so.
const SHORTFALL: f32 = 0.001;

impl Fight {
    /// Acts on what the rules report, and gathers it with what the fighters report. `first` is done to each fighter before.
    pub(super) fn collect_events(&mut self, host: &dyn Host, mut first: impl FnMut(&mut Fighter, &mut Combat)) {
        use sinew_combat::Event as Rules;
        for index in 0..self.fighters.len() {
            self.at(index + AHEAD).inspect(|fighter| fighter.prefetch_to_report());
            let Some(fighter) = &mut self.fighters[index] else { continue };
            first(fighter, &mut self.combat);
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
            let carry = moves_on.and_then(|index| self.fighters[index].as_ref()).map(|own| {
                own.motion_after(blow.struck, verdict.contact.time, self.dt, &mut self.scratch.sweeper.scratch)
            });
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
            (target.progress.is_skipped, target.progress.to_prepare) = (false, true);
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
                    Struck::Body(touch.body, target.body().shapes[touch.body].part)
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
