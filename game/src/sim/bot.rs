//! A bot: it keeps its distance, circles, attacks in bursts, and answers a wind-up after a human delay.
//! It sees only what a player sees, and acts through the same [`Intent`].

use super::kind::Traits;
use super::random::Random;
use super::{Arms, Intent, Pace};
use crate::TICK;
use sinew_combat::{Action, Fighter, MoveKind, Phase};
use sinew_rig::glam::Vec3;

/// A type of bot's habits, as chances from 0 to 1.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub(crate) struct Style {
    block: f32,
    parry: f32,
    dodge: f32,
    heavy: f32,
    feint: f32,
    #[serde(default)]
    rash: f32,
}

/// How to meet the opponent's present attack.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Ignore,
    Block,
    /// Raise the guard only at the last moment.
    Parry,
    Dodge,
}

#[derive(Clone, Debug)]
pub(crate) struct Bot {
    random: Random,
    /// Seconds until it next goes in to attack.
    patience: f32,
    /// How far it misjudges its range this time, in metres.
    misjudged: f32,
    /// Strikes left in this burst, and the last swing that it counted.
    burst: (u32, u32),
    feint: bool,
    /// Whether this burst, and the next, is rash: swung from too far off, without locking on, to its end, and whatever
    /// stands in the way.
    rash: [bool; 2],
    /// The way that it circles, and for how many more seconds.
    circling: (f32, f32),
    /// The opponent's swing that it is answering, how, and the seconds until it has noticed.
    answering: (u32, Answer, f32),
    /// Seconds until a swordsman thinks of its grenades again.
    grenade_in: f32,
}

/// What a bot knows of the fight.
pub(crate) struct Sight<'a> {
    pub own: &'a Fighter,
    pub foe: &'a Fighter,
    /// Its own, and the opponent's.
    pub arms: [Arms; 2],
    pub traits: &'a Traits,
    /// Along the ground, in metres.
    pub to_foe: Vec3,
    /// The distance from which an attack will land.
    pub range: f32,
    /// From itself to open ground, along the ground.
    pub to_open: Vec3,
    /// Whether the level stands in its way or hides the opponent.
    pub blocked: bool,
}

impl Bot {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let patience = random.range(0.5, 2.0);
        Self {
            random,
            patience,
            misjudged: 0.0,
            burst: (0, 0),
            feint: false,
            rash: [false; 2],
            circling: (0.0, 0.0),
            answering: (0, Answer::Ignore, 0.0),
            grenade_in: 0.0,
        }
    }

    pub fn think(&mut self, sight: &Sight<'_>) -> Intent {
        let (distance, ahead) = (sight.to_foe.length(), sight.to_foe.normalize_or(Vec3::Z));
        let mut intent = Intent { lock_on: true, ..Intent::default() };
        let foe_down = matches!(sight.foe.phase(), Phase::Down | Phase::Dead);
        let opening = sight.foe.is_open() || matches!(sight.foe.phase(), Phase::Stagger | Phase::GuardBroken);
        self.patience -= TICK * if opening { 12.0 } else { f32::from(sight.own.phase().is_free() && !foe_down) };
        let attacking = self.patience <= 0.0 && sight.own.stamina() > 45.0 && !foe_down;

        // A type that starts with a missile keeps to it until the opponent is close.
        let (first, last) = (sight.traits.arms[0], sight.traits.arms[sight.traits.arms.len() - 1]);
        let shooting = matches!(sight.arms[0], Arms::Bow | Arms::Grenades);
        if matches!(first, Arms::Bow | Arms::Grenades) {
            intent.arms = (distance < sight.range + 1.0).then_some(last).or((distance > 5.5).then_some(first));
        } else if sight.traits.arms.contains(&Arms::Grenades) {
            intent.arms = Some(if self.wants_grenade(sight, distance) { Arms::Grenades } else { first });
        }

        intent.lock_on = shooting || !(self.rash[0] && sight.own.phase().is_move());

        self.circling.1 -= TICK;
        if self.circling.1 <= 0.0 {
            self.circling = ([-0.7, 0.0, 0.7][self.random.bits() as usize % 3], self.random.range(0.8, 2.2));
        }
        let margin = if shooting {
            5.0
        } else if attacking {
            -0.6
        } else if self.rash[1] {
            1.4
        } else if foe_down {
            0.9
        } else {
            0.55
        };
        let closing = ((distance - sight.range - margin) * 2.5).clamp(-1.0, 1.0);
        let around = if sight.blocked {
            1.0_f32.copysign(self.circling.0)
        } else if attacking {
            0.0
        } else {
            self.circling.0
        };
        let travel = ahead * closing + Vec3::Y.cross(ahead) * around + sight.to_open;
        intent.travel =
            if travel.length() > 0.35 && sight.foe.is_alive() { travel.clamp_length_max(1.0) } else { Vec3::ZERO };
        intent.pace = if distance > sight.range + margin + 2.5 && !foe_down { Pace::Run } else { Pace::Walk };

        if !self.defend(sight, distance, &mut intent) {
            let in_range = shooting || distance < sight.range + if self.rash[1] { 1.6 } else { self.misjudged };
            self.attack(
                sight,
                attacking && in_range && (!sight.blocked || self.rash[1] && !shooting),
                !shooting && (self.rash[0] || !foe_down && distance < sight.range + 0.6),
                &mut intent,
            );
        }
        intent
    }

    /// A swordsman who carries grenades lobs one now and then, when there is room to put the sword away.
    fn wants_grenade(&mut self, sight: &Sight<'_>, distance: f32) -> bool {
        self.grenade_in -= TICK;
        let ready = sight.arms[0] == Arms::Grenades;
        let throwing = sight.own.current_move().is_some_and(|own| own.kind() == MoveKind::Release);
        if ready && throwing && sight.own.phase() == Phase::Recovery {
            self.grenade_in = 15.0;
        }
        let begun = ready || sight.arms[0] == Arms::Nothing;
        let wanted = self.grenade_in <= 0.0 && sight.foe.is_alive() && distance > if begun { 2.2 } else { 6.5 };
        if wanted {
            self.patience = 0.0;
        }
        wanted
    }

    /// Returns whether it is busy defending.
    fn defend(&mut self, sight: &Sight<'_>, distance: f32, intent: &mut Intent) -> bool {
        let (foe, style) = (sight.foe, sight.traits.style);
        let strike = foe.coming_window().filter(|_| distance < sight.range + 0.7).map(|window| window.start);
        let shot = foe.current_move().filter(|own| own.kind() == MoveKind::Release && sight.arms[1] == Arms::Bow);
        let shot = shot.map(|own| own.active().start + distance / 26.0 - foe.clock()).filter(|&left| left > -0.1);
        let Some(seconds_left) = strike.or(shot) else { return false };
        if self.answering.0 != foe.swing() {
            let mut draw = self.random.range(0.0, 1.0);
            let habits = [(style.block, Answer::Block), (style.parry, Answer::Parry), (style.dodge, Answer::Dodge)];
            let answer = habits.into_iter().find(|(chance, _)| {
                draw -= chance;
                draw < 0.0
            });
            self.answering =
                (foe.swing(), answer.map_or(Answer::Ignore, |habit| habit.1), self.random.range(0.1, 0.24));
        }
        self.answering.2 -= TICK;
        let (_, answer, delay) = self.answering;
        if delay > 0.0 || answer == Answer::Ignore {
            return false;
        }
        intent.guard = answer == Answer::Block || (answer == Answer::Parry && seconds_left < 0.06);
        if answer == Answer::Dodge && sight.own.phase().is_free() && (0.0..0.3).contains(&seconds_left) {
            intent.press = Some(Action::Dodge);
        }
        intent.travel *= if strike.is_some() { 0.3 } else { 1.0 };
        true
    }

    fn attack(&mut self, sight: &Sight<'_>, begin: bool, go_on: bool, intent: &mut Intent) {
        let (own, style) = (sight.own, sight.traits.style);
        let heavy = if sight.arms[0] == Arms::Grenades { 0.0 } else { style.heavy };
        match own.phase() {
            Phase::Idle | Phase::Guard if begin && sight.arms[0] != Arms::Nothing => {
                intent.press = Some(if self.random.chance(heavy) { Action::Heavy } else { Action::Light });
                self.burst.0 = self.random.bits() as u32 % 3;
                self.feint = self.random.chance(style.feint) && sight.arms[0] != Arms::Grenades;
                self.patience = self.random.range(0.4, 2.0);
                self.misjudged = self.random.range(-0.35, 0.8);
                self.rash = [self.rash[1], style.rash > 0.0 && self.random.chance(style.rash)];
            }
            Phase::WindUp if self.feint && own.clock() > 0.22 => {
                intent.press = Some(Action::Feint);
                (self.feint, self.patience) = (false, 0.12);
            }
            Phase::Recovery if self.burst.0 > 0 && self.burst.1 != own.swing() && go_on => {
                intent.press = Some(if self.random.chance(heavy / 2.0) { Action::Heavy } else { Action::Light });
                self.burst = (self.burst.0 - 1, own.swing());
            }
            _ => {}
        }
    }
}
