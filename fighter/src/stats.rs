//! The numbers of a kind of fighter.

use crate::Error;

/// The height in metres and the mass in kilograms of the man for whom [`Stats`] and items are written.
pub(crate) const MAN_HEIGHT: f32 = 1.8;
pub(crate) const MAN_MASS: f32 = 75.0;

/// How tough a kind is, and how it moves. Start from the default and set what should differ.
///
/// The numbers are those for a man of 1.8 m and 75 kg, and are scaled to the kind as they are between animals of like
/// build: lengths with its size, times and speeds with the square root of that, momentum with mass and speed, and health
/// with the two-thirds power of mass. So two dwarfs or two giants fight as two men do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct Stats {
    /// Default 100.
    pub health: f32,
    /// Default 100.
    pub stamina: f32,
    /// The momentum of blows that it takes before its stance breaks, in N·s. Default 150.
    pub poise: f32,
    /// Poise regained in a second. Default 14.
    pub poise_regain: f32,
    /// When its stance breaks, this fraction of its poise is added to the blow: the momentum that it had been holding
    /// off. Default 1.
    pub poise_release: f32,
    /// It falls if that sum would move its whole body at this many m/s, and staggers otherwise. Default 2.3.
    pub fall_speed: f32,
    /// Its speeds at a walk, a run and a sprint, in m/s. By default they are those of its gaits, kept within a fifth of
    /// 1.5, 3.8 and 6 m/s for legs as long as the man's.
    pub speeds: Option<[f32; 3]>,
    /// How far its attacks are bent toward their target.
    pub aim: AimLimits,
}

/// The most that aiming changes one strike. Zero turns a part off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "ron", derive(serde::Serialize, serde::Deserialize), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct AimLimits {
    /// Travel toward the target beyond the clip's own, in metres. A quick wind-up allows less. Default 0.5.
    pub lunge: f32,
    /// Travel away from it, once the clip's own has been taken back, in metres. Default 0.5.
    pub retreat: f32,
    /// Change of heading, in radians. Default 1.6.
    pub turn: f32,
    /// Pitch of the trunk, in radians. It leans back half as far. Default 0.6.
    pub trunk: f32,
    /// Pitch of the arms at the shoulder, or of a kicking leg at the hip, in radians. Downward, the default brings any
    /// kick to the ground. Default 0.8.
    pub limb: f32,
    /// How far the hips sink, as a fraction of the leg's length. Default 0.4.
    pub crouch: f32,
}

impl Default for Stats {
    fn default() -> Self {
        Self {
            health: 100.0,
            stamina: 100.0,
            poise: 150.0,
            poise_regain: 14.0,
            poise_release: 1.0,
            fall_speed: 2.3,
            speeds: None,
            aim: AimLimits::default(),
        }
    }
}

impl Default for AimLimits {
    fn default() -> Self {
        Self { lunge: 0.5, retreat: 0.5, turn: 1.6, trunk: 0.6, limb: 0.8, crouch: 0.4 }
    }
}

impl Stats {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let [walk, run, sprint]: [f32; 3] = self.speeds.unwrap_or([1.0, 2.0, 3.0]);
        let fields = [
            ("health", self.health, 1.0..=1e5),
            ("stamina", self.stamina, 1.0..=1e5),
            ("poise", self.poise, 1.0..=1e4),
            ("poise_regain", self.poise_regain, 0.0..=1e4),
            ("poise_release", self.poise_release, 0.0..=10.0),
            ("fall_speed", self.fall_speed, 0.0..=1e3),
            ("the walking speed", walk, 0.1..=10.0),
            ("the running speed", run, walk + 0.1..=20.0),
            ("the sprinting speed", sprint, run + 0.1..=30.0),
            ("aim.lunge", self.aim.lunge, 0.0..=5.0),
            ("aim.retreat", self.aim.retreat, 0.0..=5.0),
            ("aim.turn", self.aim.turn, 0.0..=3.2),
            ("aim.trunk", self.aim.trunk, 0.0..=1.2),
            ("aim.limb", self.aim.limb, 0.0..=1.5),
            ("aim.crouch", self.aim.crouch, 0.0..=0.6),
        ];
        fields.into_iter().try_for_each(|(name, value, range)| Error::check(name, value, range).map(drop))
    }
}
