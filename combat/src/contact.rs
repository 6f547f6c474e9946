//! What touched what: the input from a collision system.

use glam::Vec3;

use crate::FighterId;
use crate::error::{POSITIVE, ZERO_OR_MORE};

/// The part of a weapon that struck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Section {
    /// A point.
    Tip,
    /// A cutting edge.
    Edge,
    /// A grip or a pole.
    Haft,
    /// The head of a mace, a pommel or a fist.
    Blunt,
}

impl Section {
    /// From `tip`, `edge`, `haft` or `blunt`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "tip" => Some(Self::Tip),
            "edge" => Some(Self::Edge),
            "haft" => Some(Self::Haft),
            "blunt" => Some(Self::Blunt),
            _ => None,
        }
    }
}

/// The part of a body that was struck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BodyPart {
    /// Head and neck.
    Head,
    /// Chest, belly and hips.
    Torso,
    /// An arm or a hand.
    Arm,
    /// A leg or a foot.
    Leg,
}

/// What a thrown object is made of. Mass and damage rise in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Material {
    /// See [`Rules::wood`](crate::Rules::wood).
    Wood,
    /// See [`Rules::metal`](crate::Rules::metal).
    Metal,
    /// See [`Rules::stone`](crate::Rules::stone).
    Stone,
}

/// What dealt a blow. Where nobody is behind it, the credit goes to whoever pushed the victim last.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Source {
    /// A fighter's held weapon. It counts only while that fighter's window is open.
    Weapon(FighterId, Section),
    /// An arrow or a bolt, which strikes as a tip does.
    Projectile {
        /// Who shot it.
        by: Option<FighterId>,
        /// In kilograms, from 0.001.
        mass: f32,
    },
    /// A thrown or falling object.
    Thrown {
        /// Who threw it.
        by: Option<FighterId>,
        /// It sets the mass and the damage.
        material: Material,
    },
    /// A fighter's body or hands. It pushes, and does no damage.
    Shove(FighterId),
    /// A moving part of the level, or the ground at the end of a fall.
    Trap {
        /// The mass that takes part in the blow, in kilograms, from 0.001.
        mass: f32,
    },
    /// Fire or the like: this much damage on any part, with no push and no flinch.
    Hazard {
        /// Who caused it.
        by: Option<FighterId>,
        /// For this contact. For a rate, multiply it by the tick.
        damage: f32,
    },
    /// A blast, felt at the contact's point. [`Combat::explode`](crate::Combat::explode) makes these.
    Explosion(Explosion),
}

impl Source {
    /// The fighter behind it.
    pub fn fighter(&self) -> Option<FighterId> {
        match *self {
            Self::Weapon(by, _) | Self::Shove(by) => Some(by),
            Self::Projectile { by, .. } | Self::Thrown { by, .. } | Self::Hazard { by, .. } => by,
            Self::Explosion(explosion) => explosion.by,
            Self::Trap { .. } => None,
        }
    }
}

/// What took a blow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Struck {
    /// A fighter's body.
    Body(FighterId, BodyPart),
    /// A fighter's shield.
    Shield(FighterId),
    /// A fighter's weapon.
    Blade(FighterId),
    /// A wall, the floor or a prop.
    World,
}

impl Struck {
    /// Whose it is.
    pub fn fighter(&self) -> Option<FighterId> {
        match *self {
            Self::Body(id, _) | Self::Shield(id) | Self::Blade(id) => Some(id),
            Self::World => None,
        }
    }
}

/// One touch during a tick, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Contact {
    /// What struck.
    pub source: Source,
    /// What was struck.
    pub struck: Struck,
    /// Seconds into the tick. Times outside it count as its start or its end.
    pub time: f32,
    /// In metres.
    pub point: Vec3,
    /// Direction out of the target. Zero stands for a square hit.
    pub normal: Vec3,
    /// Of the source, less that of the target, in m/s.
    pub velocity: Vec3,
    /// Yours. It comes back in the [`Blow`](crate::Blow): the body to push, say, or the arrow to remove.
    pub user_data: u64,
    /// For a [`Source::Weapon`] that is not the usual one, such as a foot: what strikes. `None` stands for
    /// [`FighterDef::weapon_mass`](crate::FighterDef::weapon_mass) with [`Rules::arm_mass`](crate::Rules::arm_mass) behind it.
    pub masses: Option<Masses>,
}

/// The masses in a blow, in kilograms.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Masses {
    /// The weapon, fist or foot, from 0.001. It sets the damage and adds to the impulse.
    pub striking: f32,
    /// The part of the limb and body that moves with it. It adds to the impulse alone.
    pub behind: f32,
}

impl Contact {
    /// A square hit at the start of the tick, at the world's origin.
    pub const fn new(source: Source, struck: Struck, velocity: Vec3) -> Self {
        Self { source, struck, time: 0.0, point: Vec3::ZERO, normal: Vec3::ZERO, velocity, user_data: 0, masses: None }
    }

    /// Sets when and where it happened.
    #[must_use]
    pub const fn at(mut self, time: f32, point: Vec3, normal: Vec3) -> Self {
        (self.time, self.point, self.normal) = (time, point, normal);
        self
    }

    /// Sets [`user_data`](#structfield.user_data).
    #[must_use]
    pub const fn user_data(mut self, user_data: u64) -> Self {
        self.user_data = user_data;
        self
    }

    /// Sets [`masses`](#structfield.masses).
    #[must_use]
    pub const fn masses(mut self, masses: Masses) -> Self {
        self.masses = Some(masses);
        self
    }

    pub(crate) fn is_sound(&self) -> bool {
        let masses =
            self.masses.is_none_or(|own| POSITIVE.contains(&own.striking) && ZERO_OR_MORE.contains(&own.behind));
        let source = match self.source {
            Source::Projectile { mass, .. } | Source::Trap { mass } => POSITIVE.contains(&mass),
            Source::Hazard { damage, .. } => ZERO_OR_MORE.contains(&damage),
            Source::Explosion(explosion) => explosion.is_sound(),
            Source::Weapon(..) | Source::Thrown { .. } | Source::Shove(_) => true,
        };
        source && masses && [self.point, self.normal, self.velocity].into_iter().all(in_range)
    }
}

/// False for NaN too.
fn in_range(v: Vec3) -> bool {
    v.length_squared() <= 1e24
}

/// A blast that weakens with distance, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Explosion {
    /// In metres.
    pub center: Vec3,
    /// Nothing is felt beyond this, in metres. From 0.001.
    pub radius: f32,
    /// At the centre.
    pub damage: f32,
    /// At the centre, in N·s.
    pub impulse: f32,
    /// Who set it off.
    pub by: Option<FighterId>,
}

impl Explosion {
    /// A blast from its parts.
    pub const fn new(by: Option<FighterId>, center: Vec3, radius: f32, damage: f32, impulse: f32) -> Self {
        Self { center, radius, damage, impulse, by }
    }

    /// The share felt at `point`: `1 − distance / radius`, and 0 beyond the radius or for bad numbers.
    pub fn falloff(&self, point: Vec3) -> f32 {
        if self.is_sound() { (1.0 - point.distance(self.center) / self.radius).max(0.0) } else { 0.0 }
    }

    /// The push at `point` in N·s, away from the centre. Use it for props too.
    pub fn impulse_at(&self, point: Vec3) -> Vec3 {
        match self.falloff(point) {
            0.0 => Vec3::ZERO,
            share => (point - self.center).normalize_or(Vec3::Y) * (self.impulse * share),
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        in_range(self.center)
            && POSITIVE.contains(&self.radius)
            && ZERO_OR_MORE.contains(&self.damage)
            && ZERO_OR_MORE.contains(&self.impulse)
    }
}
