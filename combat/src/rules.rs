//! The numbers that hold for a whole match.

use crate::Error;
use crate::error::{FACTOR, FRACTION, POSITIVE, ZERO_OR_MORE, check, check_fields};

/// How a match is won.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Mode {
    /// Fighters die, and the last team with one alive wins.
    #[default]
    LastStanding,
    /// Nobody dies. After this many seconds, the team with the most points wins.
    Timed(f32),
    /// Fighters die, and the match never ends, so that more can join at any time.
    Endless,
}

/// What a thrown object of one material is like.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MaterialRule {
    /// In kilograms. Give the physics body the same.
    pub mass: f32,
    /// Factor on its damage.
    pub damage: f32,
}

/// The numbers of a match. Start from [`Rules::default`] and set what should differ. Times are in seconds.
///
/// Damage is `damage · √mass · (speed − harmless_speed)`, times the factors for the section and the body part.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Rules {
    /// How the match is won.
    pub mode: Mode,
    /// Whether team-mates can hurt each other. Default false. It never earns points.
    pub friendly_fire: bool,

    /// Damage for each √kg and m/s. Default 1: a 1.5 kg edge at 15 m/s takes 16 from a torso.
    pub damage: f32,
    /// Slower contacts do no damage, in m/s. Default 2.
    pub harmless_speed: f32,
    /// Faster contacts count as this fast, in m/s, so that a pop in an animation is not lethal. Default 60.
    pub top_speed: f32,
    /// How much of the speed along the surface counts, from 0 to 1. Default 0.5.
    pub glancing: f32,
    /// Factor for a tip or a projectile. Default 1.4.
    pub tip: f32,
    /// Factor for an edge. Default 1.
    pub edge: f32,
    /// Factor for a haft. Default 0.3.
    pub haft: f32,
    /// Factor for a blunt head or a trap. Default 0.7.
    pub blunt: f32,
    /// Factor for the head. Default 1.8.
    pub head: f32,
    /// Factor for the torso. Default 1.
    pub torso: f32,
    /// Factor for an arm. Default 0.6.
    pub arm: f32,
    /// Factor for a leg. Default 0.7.
    pub leg: f32,
    /// Default 5 kg and 0.5.
    pub wood: MaterialRule,
    /// Default 12 kg and 0.6.
    pub metal: MaterialRule,
    /// Default 25 kg and 0.7.
    pub stone: MaterialRule,

    /// Mass of the arm behind a held weapon, in kilograms. It adds to impulse, not to damage. Default 2.
    pub arm_mass: f32,
    /// The weapon mass at which strikes run as written, in kilograms. Default 1.5. Their time goes with the fourth
    /// root of the mass, and their cost with the square root.
    pub usual_weapon_mass: f32,

    /// How long a press waits for a move that it can start. Default 0.25.
    pub input_buffer: f32,
    /// A guard raised at most this long before the contact parries. Default 0.15.
    pub parry_window: f32,
    /// A guard can only parry if it had been down for this long, so that tapping it does not. Default 0.3.
    pub parry_cooldown: f32,
    /// A blow still lands this long after its owner was interrupted, within the same tick. Default 0.004.
    pub trade_window: f32,
    /// Recoil from a block, or from a clash of equal priority. Default 0.25.
    pub block_recoil: f32,
    /// Recoil from a parry, or from a lost clash. Default 0.5.
    pub parry_recoil: f32,
    /// Recoil from striking the world. Default 0.75.
    pub world_recoil: f32,
    /// How long a parried fighter cannot guard and takes more damage. Default 0.9; 0 for no opening.
    pub opening: f32,
    /// Factor on damage during an opening. Default 1.5.
    pub opening_damage: f32,
    /// How long a hit interrupts. Default 0.25; at 0, only broken poise does.
    pub flinch: f32,
    /// How long broken poise stuns. Default 0.9.
    pub stagger: f32,
    /// How long a broken guard stuns. Default 1.2.
    pub guard_break: f32,
    /// Stamina that a block costs for each N·s. Default 0.35. A parry is free.
    pub block_stamina: f32,
    /// Share of a blow's impulse that gets through a block or a clash, from 0 to 1. Default 0.4.
    pub block_impulse: f32,
    /// Share of the walking speed that is left while guarding, from 0 to 1. Default 0.6.
    pub guard_mobility: f32,
    /// How long stamina and poise wait after a loss before they come back. Default 0.8.
    pub regain_delay: f32,
    /// How long after a push its author is credited with traps and falls. Default 4.
    pub credit_time: f32,
}

impl Default for Rules {
    fn default() -> Self {
        Self::new(Mode::LastStanding)
    }
}

impl Rules {
    /// The default numbers for this kind of match.
    pub const fn new(mode: Mode) -> Self {
        Self {
            mode,
            friendly_fire: false,
            damage: 1.0,
            harmless_speed: 2.0,
            top_speed: 60.0,
            glancing: 0.5,
            tip: 1.4,
            edge: 1.0,
            haft: 0.3,
            blunt: 0.7,
            head: 1.8,
            torso: 1.0,
            arm: 0.6,
            leg: 0.7,
            wood: MaterialRule { mass: 5.0, damage: 0.5 },
            metal: MaterialRule { mass: 12.0, damage: 0.6 },
            stone: MaterialRule { mass: 25.0, damage: 0.7 },
            arm_mass: 2.0,
            usual_weapon_mass: 1.5,
            input_buffer: 0.25,
            parry_window: 0.15,
            parry_cooldown: 0.3,
            trade_window: 0.004,
            block_recoil: 0.25,
            parry_recoil: 0.5,
            world_recoil: 0.75,
            opening: 0.9,
            opening_damage: 1.5,
            flinch: 0.25,
            stagger: 0.9,
            guard_break: 1.2,
            block_stamina: 0.35,
            block_impulse: 0.4,
            guard_mobility: 0.6,
            regain_delay: 0.8,
            credit_time: 4.0,
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check_fields!(
            self,
            FACTOR,
            damage,
            tip,
            edge,
            haft,
            blunt,
            head,
            torso,
            arm,
            leg,
            opening_damage,
            block_stamina
        );
        check_fields!(self, FRACTION, glancing, block_impulse, guard_mobility);
        check_fields!(self, POSITIVE, top_speed, usual_weapon_mass);
        check_fields!(self, ZERO_OR_MORE, harmless_speed, arm_mass, input_buffer, parry_window, parry_cooldown);
        check_fields!(self, ZERO_OR_MORE, trade_window, block_recoil, parry_recoil, world_recoil, opening, flinch);
        check_fields!(self, ZERO_OR_MORE, stagger, guard_break, regain_delay, credit_time);
        for (mass, damage, material) in [
            ("wood.mass", "wood.damage", self.wood),
            ("metal.mass", "metal.damage", self.metal),
            ("stone.mass", "stone.damage", self.stone),
        ] {
            check(mass, material.mass, POSITIVE)?;
            check(damage, material.damage, FACTOR)?;
        }
        match self.mode {
            Mode::Timed(seconds) => check("mode", seconds, POSITIVE),
            Mode::LastStanding | Mode::Endless => Ok(()),
        }
    }
}
