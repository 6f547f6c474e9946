//! What can be tuned on a live ragdoll.

use sinew_physanim::{Gain, HitResponse, Motor};

use crate::error::Error;

/// What keeps an upright character up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Support {
    /// Physical animation: the profile's motors hold every body to the animation, with no sway.
    #[default]
    Animated,
    /// Hung by the shoulders from a point that moves with the animation. The limbs have only muscles, and dangle.
    Puppet,
    /// Lifted by the head and weighted at the feet, with a head that keeps the animation's heading. It bobs and sways.
    Balloon,
    /// Like `Animated`, but the feet stay planted and step when the root or a push leaves them behind, so a standing
    /// pose is enough to walk. Needs two legs.
    Stepping,
    /// Like `Animated` until it is staggered, bumped or about to have its legs swept, or its ground jerks. From then
    /// until it has recovered, it stands and steps on joint torques and the friction of its soles alone.
    Reactive,
    /// Like `Reactive`, but also on its own feet whenever its root stands still.
    Balanced,
}

impl Support {
    pub(crate) fn uses_own_feet(self) -> bool {
        matches!(self, Self::Reactive | Self::Balanced)
    }
}

/// When one state gives way to another. `f32::INFINITY` turns a threshold off.
///
/// A blow is measured by the speed that it would give the whole character, so that the same numbers suit any mass:
/// 1 m/s is 75 N·s on 75 kg. The numbers are for a person. For another [size](crate::RagdollDef::size), lengths are
/// multiplied by the size, and speeds and times by its square root.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Thresholds {
    /// The blow that staggers, m/s. Default 0.8.
    pub stagger: f32,
    /// The blow that knocks down, m/s. Default 2.7.
    pub fall: f32,
    /// The blow, or the sudden stop while falling, that leaves it limp, m/s. Default 7.
    pub limp: f32,
    /// A rigid body must come at the character faster than this for its contact to count as an impact, m/s. That is
    /// what tells being hit by a crate from running into one. Default 4.
    pub impact_speed: f32,
    /// The impact, summed over 0.05 s, that knocks down, m/s. Half of it staggers. Default 1.1.
    pub impact: f32,
    /// How fast the root must be dropping, for 0.05 s, for a standing character to start falling, m/s. Default 8, a
    /// drop of 3.6 m.
    pub drop_speed: f32,
    /// How long a fall through the air lasts before it goes limp, s. Default 1.5.
    pub long_fall: f32,
    /// How many recovery steps in a row it may take before it falls. On its own feet, the count starts again
    /// with each step that slows it. Default 6.
    pub steps: u32,
    /// The speed under which a body on the ground is settling, m/s. Default 0.5.
    pub settle_speed: f32,
    /// How long it settles before it is ready to get up, s. Default 0.7.
    pub settle_time: f32,
    /// A root has teleported if it lands further than this both from where the ground would take it and from where its
    /// own velocity would, m. Default 1, and no less for a small body.
    pub teleport: f32,
    /// How far something may hold a pinned body from its animation before it slips free or the character falls, m.
    /// Default 0.2.
    pub caught: f32,
    /// How far the trunk may sink below its animation, or stray from it, before the character is down, m. Default 0.45.
    pub collapse: f32,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            stagger: 0.8,
            fall: 2.7,
            limp: 7.0,
            impact_speed: 4.0,
            impact: 1.1,
            drop_speed: 8.0,
            long_fall: 1.5,
            steps: 6,
            settle_speed: 0.5,
            settle_time: 0.7,
            teleport: 1.0,
            caught: 0.2,
            collapse: 0.45,
        }
    }
}

impl Thresholds {
    /// The numbers that hold for a body of this [size](crate::RagdollDef::size).
    #[must_use]
    pub fn for_size(&self, size: f32) -> Self {
        let pace = size.sqrt();
        Self {
            stagger: self.stagger * pace,
            fall: self.fall * pace,
            limp: self.limp * pace,
            impact_speed: self.impact_speed * pace,
            impact: self.impact * pace,
            drop_speed: self.drop_speed * pace,
            long_fall: self.long_fall * pace,
            steps: self.steps,
            settle_speed: self.settle_speed * pace,
            settle_time: self.settle_time * pace,
            teleport: self.teleport * size.max(1.0),
            caught: self.caught * size,
            collapse: self.collapse * size,
        }
    }
}

/// Which reflexes a character has. They need the limbs of a humanoid; a creature without them has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Reflexes {
    /// Throws its arms out in a stagger. In a fall, puts its hands toward the ground or a wall, gives at the knees and
    /// keeps its head away.
    pub brace: bool,
    /// Puts its free hands toward a fast object that is about to hit it.
    pub fend: bool,
    /// Covers its head against an object aimed there, and in a fall too fast to catch.
    pub shield_head: bool,
    /// Curls up when it tumbles. With `Support::Reactive` or `Balanced`, also to roll out of a fast fall.
    pub curl: bool,
    /// Reaches with a free hand for the place of a blow that staggered it.
    pub clutch: bool,
    /// With `Support::Reactive` or `Balanced`, catches a rail or a ledge with a free hand in a fall, and hangs on for 1.6 s.
    pub catch: bool,
}

impl Reflexes {
    /// Every reflex. The default.
    pub const ALL: Self = Self { brace: true, fend: true, shield_head: true, curl: true, clutch: true, catch: true };
    /// No reflex: a falling body only tries to hold its animation.
    pub const NONE: Self =
        Self { brace: false, fend: false, shield_head: false, curl: false, clutch: false, catch: false };
}

impl Default for Reflexes {
    fn default() -> Self {
        Self::ALL
    }
}

/// Everything that can be tuned on a live ragdoll, apart from its motors. The defaults need no tuning.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Settings {
    /// What keeps it up.
    pub support: Support,
    /// How much a character on its own feet is helped by a force from outside, from 0 (not at all, the default) to 1
    /// (it is hard to topple). [`Ragdoll::assist_impulse`](crate::Ragdoll::assist_impulse) reports the help.
    pub assist: f32,
    /// The most torque in the hips, knees and back of a character on its own feet, N·m. Its other joints are weaker
    /// in proportion. Default `None`: a fit person's for its mass and size, which is 277 N·m at 75 kg and 1.8 m.
    pub max_torque: Option<f32>,
    /// When states change.
    pub thresholds: Thresholds,
    /// What it does to protect itself.
    pub reflexes: Reflexes,
    /// How blows are felt by a person of 75 kg. It is scaled to the body's size and mass.
    pub hit_response: HitResponse,
    /// The muscles of a falling body. Default 8 Hz for a person. With no `max_force`, each joint has about a person's strength.
    pub falling_muscles: Gain,
    /// The friction in the joints of a limp body, in 1/s. Default 4.
    pub joint_drag: f32,
    /// An upright character that nothing has disturbed for this many seconds goes dormant: its bodies leave the
    /// simulation and it shows pure animation, until a blow or a nearby rigid body wakes it. While dormant its limbs
    /// pass through walls and other dormant characters, and the world's queries do not find it. With any support but
    /// `Animated` and `Reactive`, a root that moves over the ground is a disturbance too. Set this before the first tick, and it starts
    /// dormant. Default `None`, never.
    pub dormant_after: Option<f32>,
    /// Solver substeps in 1/60 s while it is being thrown about, 1 to 64. A calm body gets the world's count in that
    /// time, and no body gets fewer than the world's count in a step. Fewer are faster, and let joints open further in a
    /// hard landing. Only rapier's bodies use it; the solver chooses its own. Default 8.
    pub substeps: u32,
    /// Whether a fallen body collides with itself and with other characters. Default true.
    pub fallen_collide: bool,
    /// Whether its own limbs are among those, and whether its legs meet while it stands on its own feet. Default true.
    pub self_collide: bool,
    /// Whether a standing character is solid to others, all but its pinned shins and feet. Turn it off for animations
    /// in which two characters embrace, wrestle or punch through each other. Default true.
    pub standing_collide: bool,
    /// The collision groups of your own that it collides with, as bits. Default all.
    pub collides_with: u32,
    /// Friction of its colliders. Default 0.8.
    pub friction: f32,
    /// Whether it goes to sleep once it lies still. Default true.
    pub can_sleep: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            support: Support::default(),
            assist: 0.0,
            max_torque: None,
            thresholds: Thresholds::default(),
            reflexes: Reflexes::ALL,
            hit_response: HitResponse::default(),
            falling_muscles: Motor::muscles(8.0, 1.0).muscle,
            joint_drag: 4.0,
            dormant_after: None,
            substeps: 8,
            fallen_collide: true,
            self_collide: true,
            standing_collide: true,
            collides_with: u32::MAX,
            friction: 0.8,
            can_sleep: true,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let t = &self.thresholds;
        for (value, field) in [
            (t.stagger, "thresholds.stagger"),
            (t.fall, "thresholds.fall"),
            (t.limp, "thresholds.limp"),
            (t.impact_speed, "thresholds.impact_speed"),
            (t.impact, "thresholds.impact"),
            (t.drop_speed, "thresholds.drop_speed"),
            (t.long_fall, "thresholds.long_fall"),
            (t.settle_speed, "thresholds.settle_speed"),
            (t.settle_time, "thresholds.settle_time"),
            (t.teleport, "thresholds.teleport"),
            (t.caught, "thresholds.caught"),
            (t.collapse, "thresholds.collapse"),
            (self.dormant_after.unwrap_or(0.0), "dormant_after"),
        ] {
            Error::unless(value >= 0.0, field, "must be 0 or more")?;
        }
        Error::unless(
            Motor::LIMP.with_muscle(self.falling_muscles).is_valid(),
            "falling_muscles",
            "must have finite numbers of 0 or more",
        )?;
        Error::unless((0.0..=1.0).contains(&self.assist), "assist", "must be from 0 to 1")?;
        let torque = self.max_torque.unwrap_or(0.0);
        Error::unless((0.0..1e12).contains(&torque), "max_torque", "must be finite, and 0 or more")?;
        Error::unless((0.0..1e6).contains(&self.joint_drag), "joint_drag", "must be from 0 to under 1000000")?;
        Error::unless((1..=64).contains(&self.substeps), "substeps", "must be from 1 to 64")?;
        Error::unless((0.0..1e3).contains(&self.friction), "friction", "must be from 0 to under 1000")
    }
}
