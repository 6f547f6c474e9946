//! One fighter's definition and state.

use std::ops::Range;

use crate::error::{POSITIVE, ZERO_OR_MORE, check_fields};
use crate::{Action, Error, Input, Move, MoveId, MoveKind, MoveSet, Stance};

/// A fighter's number in its [`Combat`](crate::Combat). They count from 0; a removed fighter's is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FighterId(pub u32);

impl FighterId {
    /// For a list that runs beside the fighters.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a kind of fighter is like.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FighterDef {
    /// What it can do.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub moves: MoveSet,
    /// Default 100.
    pub health: f32,
    /// Default 100.
    pub stamina: f32,
    /// Stamina regained in a second; half as much while guarding, and none during a move. Default 35.
    pub stamina_regain: f32,
    /// The impulse that it takes to stagger it, in N·s. Default 120.
    pub poise: f32,
    /// Poise regained in a second. Default 40.
    pub poise_regain: f32,
    /// Of the body, in kilograms. Default 75.
    pub mass: f32,
    /// Of the held weapon, in kilograms. Default 1.5.
    pub weapon_mass: f32,
    /// Its height over a man's. Times and speeds go with the square root, as they do in animals of like build: its moves
    /// take that much longer, and the speed at which its blows are harmless is that much higher. What a block costs
    /// it falls with the momentum of a body of its size. Default 1.
    pub size: f32,
}

impl FighterDef {
    /// The default numbers, with these moves.
    pub fn new(moves: MoveSet) -> Self {
        Self {
            moves,
            health: 100.0,
            stamina: 100.0,
            stamina_regain: 35.0,
            poise: 120.0,
            poise_regain: 40.0,
            mass: 75.0,
            weapon_mass: 1.5,
            size: 1.0,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_fields!(self, POSITIVE, health, stamina, poise, mass, weapon_mass, size);
        check_fields!(self, ZERO_OR_MORE, stamina_regain, poise_regain);
        Ok(())
    }
}

/// What a fighter is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Phase {
    /// Free to act.
    #[default]
    Idle,
    /// Free to act, with the guard up.
    Guard,
    /// In the first phase of a move.
    WindUp,
    /// In the active phase of a move.
    Active,
    /// In the last phase of a move.
    Recovery,
    /// Interrupted by a hit.
    Flinch,
    /// Its blow was stopped. The move stays current, with its clock held at the contact.
    Recoil,
    /// Its poise was broken.
    Stagger,
    /// Its guard was broken.
    GuardBroken,
    /// On the ground or getting up. It still takes damage.
    Down,
    /// Out of health.
    Dead,
}

impl Phase {
    /// Whether a move can start at any time.
    pub fn is_free(self) -> bool {
        matches!(self, Self::Idle | Self::Guard)
    }

    /// Whether a move is playing.
    pub fn is_move(self) -> bool {
        matches!(self, Self::WindUp | Self::Active | Self::Recovery)
    }

    /// Whether the fighter is waiting out a flinch, a recoil, a stagger or a broken guard.
    pub fn is_stunned(self) -> bool {
        matches!(self, Self::Flinch | Self::Recoil | Self::Stagger | Self::GuardBroken)
    }
}

/// A timed factor on something that a fighter does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum PowerUp {
    /// On the speed of its moves and of its walk.
    Speed,
    /// On the impulse of its blows.
    Strength,
    /// On the damage of its blows.
    Damage,
}

impl PowerUp {
    pub(crate) const ALL: [Self; 3] = [Self::Speed, Self::Strength, Self::Damage];
}

/// A strike's part of the present tick. It outlives the move until the tick ends, so that trades can land.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Strike {
    pub from: f32,
    pub to: f32,
    pub priority: u8,
}

/// One fighter's state, as of the end of the latest tick. It is changed through its [`Combat`](crate::Combat).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fighter {
    pub(crate) id: FighterId,
    pub(crate) def: FighterDef,
    pub(crate) team: u32,
    pub(crate) stance: usize,

    pub(crate) input: Input,
    /// The waiting press and its age.
    pub(crate) buffer: Option<(Action, f32)>,

    pub(crate) phase: Phase,
    pub(crate) current: Option<MoveId>,
    /// The move's clock at the start and the end of the tick, and its seconds for each of the game's.
    pub(crate) clock_before: f32,
    pub(crate) clock: f32,
    pub(crate) rate: f32,
    pub(crate) mobility: f32,
    pub(crate) swing: u32,
    pub(crate) combo: u32,
    pub(crate) strike: Option<Strike>,
    /// How far the current move's active phase has come, as events have told it.
    pub(crate) progress: Progress,
    pub(crate) connected: bool,
    pub(crate) stun_left: f32,
    pub(crate) stun_length: f32,

    /// How long the guard has been up, or down.
    pub(crate) guard_time: f32,
    pub(crate) can_parry: bool,
    pub(crate) opening: f32,

    pub(crate) health: f32,
    pub(crate) stamina: f32,
    pub(crate) poise: f32,
    pub(crate) stamina_wait: f32,
    pub(crate) poise_wait: f32,
    /// Factor and seconds left, in the order of [`PowerUp::ALL`].
    pub(crate) power_ups: [(f32, f32); 3],

    /// Who pushed it last, and for how much longer that counts.
    pub(crate) pusher: Option<(FighterId, f32)>,
    pub(crate) dealt: f64,
    pub(crate) received: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Progress {
    Coming,
    Open,
    Over,
}

impl Fighter {
    pub(crate) fn new(id: FighterId, def: FighterDef, team: u32) -> Self {
        Self {
            id,
            team,
            stance: 0,
            input: Input::NONE,
            buffer: None,
            phase: Phase::Idle,
            current: None,
            clock_before: 0.0,
            clock: 0.0,
            rate: 1.0,
            mobility: 1.0,
            swing: 0,
            combo: 0,
            strike: None,
            progress: Progress::Over,
            connected: false,
            stun_left: 0.0,
            stun_length: 0.0,
            guard_time: *ZERO_OR_MORE.end(),
            can_parry: false,
            opening: 0.0,
            health: def.health,
            stamina: def.stamina,
            poise: def.poise,
            stamina_wait: 0.0,
            poise_wait: 0.0,
            power_ups: [(1.0, 0.0); 3],
            pusher: None,
            dealt: 0.0,
            received: 0.0,
            def,
        }
    }

    /// Its number.
    pub fn id(&self) -> FighterId {
        self.id
    }

    /// Its moves, its full health, stamina and poise, and its masses.
    pub fn def(&self) -> &FighterDef {
        &self.def
    }

    /// Its team.
    pub fn team(&self) -> u32 {
        self.team
    }

    /// Its stance, if its move set has any.
    pub fn stance(&self) -> Option<&Stance> {
        self.def.moves.stances().get(self.stance)
    }

    /// What it is doing.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The id of the move that is playing, or that it recoils from.
    pub fn move_id(&self) -> Option<MoveId> {
        self.current
    }

    /// The move that is playing, or that it recoils from.
    pub fn current_move(&self) -> Option<&Move> {
        self.current.map(|id| &self.def.moves[id])
    }

    /// The move's clock in seconds: the time at which to play its clip. A stopped blow holds it at the contact.
    pub fn clock(&self) -> f32 {
        self.clock
    }

    /// The move's clock at `time` seconds into the latest tick. Later times look ahead, up to the end of the move.
    pub fn clock_at(&self, time: f32) -> f32 {
        let end = if self.phase.is_move() { self.current_move().map_or(0.0, Move::duration) } else { self.clock };
        (self.clock_before + self.rate * time.max(0.0)).min(end)
    }

    /// How fast the move's clock runs, after weapon, stance and power-ups.
    pub fn rate(&self) -> f32 {
        self.rate
    }

    /// The part of the latest tick in which its weapon can hit, in seconds from the start of that tick.
    pub fn window(&self) -> Option<Range<f32>> {
        self.strike.map(|strike| strike.from..strike.to)
    }

    /// When the weapon will be able to hit, in seconds from the end of the latest tick, if a strike is on its way.
    pub fn coming_window(&self) -> Option<Range<f32>> {
        let active = self.current_move().filter(|own| own.kind == MoveKind::Strike)?.active();
        let from_now = |clock: f32| ((clock - self.clock) / self.rate).max(0.0);
        (self.progress != Progress::Over).then(|| from_now(active.start)..from_now(active.end))
    }

    /// A number that changes whenever a move starts, even the same one again.
    pub fn swing(&self) -> u32 {
        self.swing
    }

    /// The number of strikes chained so far, this one included. Zero outside a chain.
    pub fn combo(&self) -> u32 {
        self.combo
    }

    /// How much of a flinch, recoil, stagger or broken guard is over, from 0 to 1. `None` in other phases.
    pub fn stun_progress(&self) -> Option<f32> {
        self.phase.is_stunned().then(|| (1.0 - self.stun_left / self.stun_length.max(1e-6)).clamp(0.0, 1.0))
    }

    /// The factor on its walking speed, from movement lock, guard and power-ups. Zero while stunned or down.
    pub fn movement(&self) -> f32 {
        if self.phase.is_free() || self.phase.is_move() { self.mobility * self.power(PowerUp::Speed) } else { 0.0 }
    }

    /// Whether it is in the active phase of a dodge.
    pub fn is_invulnerable(&self) -> bool {
        self.phase == Phase::Active && self.current_move().is_some_and(|own| own.kind == MoveKind::Dodge)
    }

    /// Whether a parry has left it unable to guard, and taking more damage.
    pub fn is_open(&self) -> bool {
        self.opening > 0.0
    }

    /// Whether it has health left.
    pub fn is_alive(&self) -> bool {
        self.phase != Phase::Dead
    }

    /// Health left. It stays full in a timed match.
    pub fn health(&self) -> f32 {
        self.health
    }

    /// Stamina left.
    pub fn stamina(&self) -> f32 {
        self.stamina
    }

    /// Poise left, in N·s.
    pub fn poise(&self) -> f32 {
        self.poise
    }

    /// The factor of a power-up: 1 without it.
    pub fn power(&self, kind: PowerUp) -> f32 {
        self.power_ups[kind as usize].0
    }

    /// Seconds left of a power-up: 0 without it.
    pub fn power_left(&self, kind: PowerUp) -> f32 {
        self.power_ups[kind as usize].1
    }

    /// Damage to other teams that it has been credited with.
    pub fn dealt(&self) -> f32 {
        self.dealt as f32
    }

    /// Damage that it has taken.
    pub fn received(&self) -> f32 {
        self.received as f32
    }

    /// Its points: damage dealt less damage received.
    pub fn score(&self) -> f32 {
        (self.dealt - self.received) as f32
    }
}
