//! Blows reach the body: it reels, falls or dies, and gets up.

use super::motion::Motion;
use super::{Detail, Fighter};
use crate::clips::STANDING;
use crate::kind::Reaction;
use crate::math::level;
use crate::{Blow, Cause, Event, Limb, Struck};
use sinew_combat::{Combat, Outcome, Phase};
use sinew_ragdoll::{BodyPart, Lying, Settings, State, Support, World};
use sinew_rig::glam::Vec3;
use sinew_rig::{Side, Transform};
use sinew_traces::Hit;

/// The assistance that a fighter has on its own feet. Its poise lets it stay up under blows of up to 2 m/s in the middle
/// of a lunge, which legs alone cannot.
pub(super) const ASSIST: f32 = 0.5;
/// A fighter whose stance breaks goes this much away from its attacker, for each part along the blow.
const AWAY: f32 = 0.7;
/// One that stays on its feet staggers at this fraction of the speed that the blow and its poise would give it.
const STAGGER_SPEED: f32 = 0.5;
/// A blade that is struck far from its grip gives way as this fraction of its mass would.
const BLADE_SHARE: f32 = 0.33;
/// A death clip plays for at most this many seconds before physics takes over.
const LONGEST_DEATH: f32 = 0.7;
/// With no such clip, a man stays on his feet for at most this many seconds.
const CRUMPLING_TIME: f32 = 1.3;
/// A leg is as hurt as can be once blows on it have taken this fraction of the fighter's health.
const LAMING: f32 = 0.4;
/// A man who falls with less than this fraction of his health writhes for this many seconds.
const WOUNDED: f32 = 0.25;
const WRITHING_TIME: f32 = 1.6;
/// A get-up is sped up toward this many seconds of its clip, by at most this factor.
const GET_UP_TIME: f32 = 2.2;
const FASTEST_GET_UP: f32 = 2.0;
/// It has risen once this fraction of the clip has passed, and its head is at this fraction of its height at rest.
const RISEN_TIME: f32 = 0.6;
const RISEN_HEIGHT: f32 = 0.85;

impl Fighter {
    /// Takes a blow on the body, the shield or the weapon, from an attacker who stands at `from`.
    pub(crate) fn take_blow(&mut self, blow: &Blow, from: Option<Vec3>) {
        let breaks: bool = (blow.poise_broken || blow.lethal) && !self.state().is_down();
        if let Struck::Body(body, _) = blow.struck
            && let Some(injury) = self.ragdoll.leg_injury(body)
        {
            let _ =
                self.ragdoll.set_leg_injury(body, (injury + blow.damage / (LAMING * self.rules.def().health)).min(1.0));
        }
        match (blow.struck, blow.cause) {
            _ if blow.outcome == Outcome::Dodged => {}
            // Physics has already delivered the push of a thrown thing.
            (Struck::Body(..), Cause::Thrown(_)) if blow.poise_broken => self.ragdoll.knock_down(),
            (_, Cause::Thrown(_)) => {}
            (Struck::Body(body, _), _) if blow.lethal && self.die_standing(blow) => {
                _ = self.ragdoll.flinch(body, blow.point, blow.impulse)
            }
            (Struck::Body(body, _), _) if breaks => self.lose_stance(blow, body, from),
            (Struck::Body(body, _), _) if blow.impulse != Vec3::ZERO => {
                let _ = self.ragdoll.hit(body, blow.point, blow.impulse);
                if let Some(clip) =
                    self.next_of(&self.kind.0.reactions.hits).filter(|_| self.rules.phase() == Phase::Flinch)
                {
                    self.react(clip, 1.0);
                }
            }
            (Struck::Shield(side) | Struck::Weapon(side), _) if self.detail == Detail::Full => {
                let hand: usize = self.body().ragdoll.body(BodyPart::Hand(side)).unwrap_or(0);
                let _ = self.ragdoll.flinch(hand, blow.point, blow.impulse);
                self.show_block(side);
            }
            _ => {}
        }
        if blow.lethal && !self.ragdoll.is_dead() && (self.cues.running.is_none() || self.state() != State::Upright) {
            self.ragdoll.kill();
        }
    }

    /// Something of `mass` kilograms has struck the weapon on `side` on its way past.
    pub(crate) fn beat_aside(&mut self, side: Side, hit: &Hit, mass: f32) {
        let own: f32 = self.arms().hands.striker(Limb::hand(side)).masses.striking;
        if let Some(hand) = self.body().ragdoll.body(BodyPart::Hand(side)).filter(|_| self.detail == Detail::Full) {
            let _ = self.ragdoll.flinch(hand, hit.point, hit.velocity * BLADE_SHARE * own * mass / (own + mass));
        }
    }

    fn next_of(&self, clips: &[Reaction]) -> Option<Reaction> {
        clips.get((self.cues.reactions as usize + self.id.index()) % clips.len().max(1)).copied()
    }

    /// Starts a death clip, or has it crumple on its own feet, if the blow is too light to throw the body down.
    fn die_standing(&mut self, blow: &Blow) -> bool {
        let is_light: bool =
            blow.impulse.length() < self.body().mass * self.falling_speed() && self.state() == State::Upright;
        self.cues.running = None;
        match self.next_of(&self.kind.0.reactions.deaths) {
            Some(clip) if is_light => self.react(clip, 1.0),
            None if is_light && self.ragdoll.settings().support == Support::Reactive => {
                self.ragdoll.crumple(CRUMPLING_TIME * self.body().pace)
            }
            _ => return false,
        }
        true
    }

    /// Low detail takes it off its own feet, and full detail puts it back. Any other support is the user's, and stays.
    pub(crate) fn set_detail(&mut self, detail: Detail) {
        if detail == self.detail {
            return;
        }
        let mut settings: Settings = *self.ragdoll.settings();
        (self.acts_staggers, settings.support) =
            match (std::mem::replace(&mut self.detail, detail), detail, settings.support) {
                (Detail::Full, Detail::Low, Support::Reactive) => (true, Support::Animated),
                (Detail::Low, Detail::Full, Support::Animated) if self.acts_staggers => (false, Support::Reactive),
                _ => return,
            };
        let _ = self.ragdoll.set_settings(settings);
    }

    /// The speed of the whole body at which it falls, in m/s.
    fn falling_speed(&self) -> f32 {
        self.kind.0.stats.fall_speed * self.body().pace
    }

    /// The blow, and the momentum that its poise had been holding off, throw it back.
    fn lose_stance(&mut self, blow: &Blow, body: usize, from: Option<Vec3>) {
        let away: Vec3 = from.map_or(Vec3::ZERO, |from| level(self.position() - from).normalize_or_zero());
        let way: Vec3 = (level(blow.impulse).normalize_or_zero() + away * AWAY)
            .normalize_or(self.motion.root.rotation * Vec3::NEG_Z);
        let released: f32 = self.rules.def().poise * self.kind.0.stats.poise_release;
        let speed: f32 = (blow.impulse.length() + released) / self.body().mass;
        let _ = self.ragdoll.flinch(body, blow.point, blow.impulse);
        if speed >= self.falling_speed() || blow.lethal {
            let _ = self.ragdoll.flinch(
                self.body().ragdoll.body(BodyPart::Chest).unwrap_or(0),
                self.chest(),
                way * released,
            );
            self.ragdoll.knock_down();
        } else {
            self.ragdoll.stagger(way * speed * STAGGER_SPEED);
        }
    }

    /// Tells the rules whether it is down, lets physics finish a death, and starts a get-up.
    pub(crate) fn settle(&mut self, world: &dyn World, combat: &mut Combat, dt: f32) {
        let is_wounded: bool = self.is_alive() && self.rules.health() < WOUNDED * self.rules.def().health;
        let writhes: bool = is_wounded && self.ragdoll.settings().support == Support::Reactive;
        let pace: f32 = self.body().pace;
        for event in &mut self.events {
            let Event::Body(id, sinew_ragdoll::Event::Changed { from, to }) = *event else { continue };
            if to.is_down() && !from.is_down() {
                *event = Event::Fell(id);
                let _ = self.ragdoll.writhe(if writhes { WRITHING_TIME * pace } else { 0.0 });
            } else if from == State::GettingUp {
                *event = Event::GotUp(id);
            }
        }
        let _ = combat.set_down(self.id.in_rules(), !self.is_on_feet());
        if self.state() == State::Staggering {
            let _ = combat.interrupt(self.id.in_rules(), 2.0 * dt);
        } else if self.rules.phase().is_move() {
            self.ragdoll.keep_to_animation();
        }
        if !self.is_alive() && !self.ragdoll.is_dead() {
            let head: f32 = self.head().y - self.position().y;
            let standing: f32 = self.body().rest_shape(BodyPart::Head).map_or(0.0, |head| head.center().y);
            let is_acting = |own: super::cue::Running| {
                own.time < LONGEST_DEATH.min(own.clip.duration) && head > STANDING * standing
            };
            if self.state() != State::Upright || !self.cues.running.is_some_and(is_acting) {
                self.ragdoll.kill();
            }
        }
        if self.state().is_down() && self.is_alive() {
            self.cues.running = None;
        }
        if let Some(lying) = self.ragdoll.ready_to_get_up() {
            self.get_up(world, lying);
        }
        self.cut_get_up_short();
    }

    /// A get-up clip may linger once it stands. An intent to move or to guard ends that.
    fn cut_get_up_short(&mut self) {
        let is_eager: bool = self.intent.travel != Vec3::ZERO || self.intent.guard;
        let is_late = |own: super::cue::Running| own.time > RISEN_TIME * own.clip.duration;
        if !(is_eager && self.state() == State::GettingUp && self.cues.running.is_some_and(is_late)) {
            return;
        }
        let standing: f32 = self.body().rest_shape(BodyPart::Head).map_or(0.0, |head| head.center().y);
        if self.head().y - self.position().y > RISEN_HEIGHT * standing {
            self.ragdoll.shorten_get_up(0.0);
        }
    }

    fn get_up(&mut self, world: &dyn World, lying: Lying) {
        let get_up = &self.kind.0.reactions.get_ups[usize::from(lying == Lying::Back)];
        let (clip, length) = (get_up.clip, get_up.clip.map_or(GET_UP_TIME, |clip| clip.duration));
        let speed: f32 = (length / GET_UP_TIME).clamp(1.0, FASTEST_GET_UP);
        let Some(root) = self.ragdoll.get_up(world, &get_up.first, length / speed * self.body().pace) else { return };
        self.motion = Motion::at(root);
        self.animated.clone_from(&get_up.first);
        self.shown.forget_model();
        clip.inspect(|&clip| self.react(clip, speed));
        self.note_shown();
    }

    /// Moves it to `root` in the state that it has. It arrives at rest.
    pub(crate) fn teleport(&mut self, world: &mut dyn World, root: Transform) {
        (self.motion, self.footwork) = (Motion::at(root), Default::default());
        let _ = self.ragdoll.teleport(world, root);
        self.shown.forget_model();
        self.note_shown();
    }

    /// Stands it at `root`, at rest and upright, whatever it was doing.
    pub(crate) fn stand_at(&mut self, world: &mut dyn World, root: Transform) {
        let data = &self.kind.0;
        (self.motion, self.graph) = (Motion::at(root), sinew_anim_graph::GraphState::new(&data.graph));
        (self.cues, self.aim, self.footwork, self.guard) = Default::default();
        data.handles.loadout.map(|loadout| self.graph.set(loadout, self.hands.loadout as i32));
        let _ = data.graph.update(&mut self.graph, 1.0);
        let _ = data.graph.pose(&self.graph, &mut Default::default(), &mut self.animated);
        self.shown.forget_model();
        let _ = self.ragdoll.reset(world, root, &self.animated);
        self.note_shown();
    }
}
