//! What a player or a bot asks of a fighter.

use crate::convert::reflected_enum;
use crate::problems::report;
use crate::{Characters, LowDetail, ToSinew};
use bevy::prelude::*;
use sinew_fighter::{Detail, Habits};

/// A fighter's input. Set it in any schedule. It holds until you change it, apart from `press`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct Intent {
    /// The way to go along the ground, in world space. At length 1 or more it goes at the whole speed of its pace.
    pub travel: Vec3,
    /// How fast that is.
    pub pace: Pace,
    /// What to face and to aim at.
    pub target: Target,
    /// A button that went down. The plug-in takes it, and it counts once, in the next tick.
    pub press: Option<Action>,
    /// Whether the guard is held.
    pub guard: bool,
    /// The index of the loadout to take up, once the fighter is free.
    pub loadout: Option<usize>,
}

reflected_enum! {
    /// How fast to go.
    Pace => sinew_fighter::Pace {
        /// In any direction, still facing the target.
        #[default]
        Walk,
        /// Facing the way of travel.
        Run,
        /// The same, faster.
        Sprint,
    }
}

/// A button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
pub enum Action {
    /// A quick attack that suits the target.
    #[default]
    Light,
    /// A slow, strong one.
    Heavy,
    /// A dodge along the way of travel.
    Dodge,
    /// Breaks off an attack.
    Feint,
    /// Looses an arrow.
    Shoot,
    /// Throws a grenade.
    Throw,
    /// One attack by its own number, or an action of a hand-made move set.
    Custom(u8),
}

impl From<Action> for sinew_fighter::Action {
    fn from(action: Action) -> Self {
        match action {
            Action::Light => Self::Light,
            Action::Heavy => Self::Heavy,
            Action::Dodge => Self::Dodge,
            Action::Feint => Self::Feint,
            Action::Shoot => Self::Shoot,
            Action::Throw => Self::Throw,
            Action::Custom(number) => Self::Custom(number),
        }
    }
}

/// What to face and to aim attacks at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub enum Target {
    /// The nearest living fighter of another team, while it is within seven body heights.
    #[default]
    Nearest,
    /// This fighter; or the nearest, while that entity is none.
    Fighter(Entity),
    /// This point in world space.
    Point(Vec3),
    /// Nothing: face the way of travel.
    None,
}

/// Has Sinew's own bot play a fighter. Its [`Intent`] is then not read. The chances are from 0 to 1.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default)]
pub struct Bot {
    /// The same seed and the same fight give the same play.
    pub seed: u64,
    /// The chance that it meets an attack with its guard. Default 0.35.
    pub block: f32,
    /// That it raises the guard at the last moment. Default 0.1.
    pub parry: f32,
    /// That it dodges. Default 0.15.
    pub dodge: f32,
    /// That an attack is a heavy one. Default 0.25.
    pub heavy: f32,
    /// That it breaks an attack off. Default 0.1.
    pub feint: f32,
    /// The centre in world space and the radius in metres of the ground that it keeps to.
    pub home: Option<(Vec3, f32)>,
}

impl Bot {
    /// With the default habits.
    pub fn new(seed: u64) -> Self {
        let Habits { block, parry, dodge, heavy, feint, .. } = Habits::default();
        Self { seed, block, parry, dodge, heavy, feint, home: None }
    }

    pub(super) fn to_sinew(&self) -> sinew_fighter::Bot {
        let mut habits: Habits = Habits::default();
        (habits.block, habits.parry, habits.dodge) = (self.block, self.parry, self.dodge);
        (habits.heavy, habits.feint) = (self.heavy, self.feint);
        let bot = sinew_fighter::Bot::new(self.seed).with_habits(habits);
        self.home.into_iter().fold(bot, |bot, (center, radius)| bot.with_home(center.to_sinew(), radius))
    }
}

impl Default for Bot {
    fn default() -> Self {
        Self::new(0)
    }
}

/// Runs in each frame as well as in each tick, so that the press of a frame without a tick is not overwritten.
pub(crate) fn send_intents(
    mut characters: ResMut<Characters>,
    mut fighters: Query<(Entity, &mut Intent, Has<Bot>, Has<LowDetail>)>,
    mut commands: Commands,
) {
    for (entity, mut own, is_bot, is_far) in &mut fighters {
        let press: Option<Action> = own.press.inspect(|_| own.press = None);
        let Some(id) = characters.id(entity) else { continue };
        let _ = characters.fight.set_detail(id, if is_far { Detail::Low } else { Detail::Full });
        if is_bot {
            continue;
        }
        let mut intent = sinew_fighter::Intent::walk(own.travel.to_sinew()).guard(own.guard);
        (intent.pace, intent.press, intent.loadout) = (own.pace.into(), press.map(Into::into), own.loadout);
        intent.target = match own.target {
            Target::Nearest => sinew_fighter::Target::Nearest,
            Target::Fighter(other) => characters.id(other).map(sinew_fighter::Target::Fighter).unwrap_or_default(),
            Target::Point(point) => sinew_fighter::Target::Point(point.to_sinew()),
            Target::None => sinew_fighter::Target::None,
        };
        if let Err(refusal) = characters.fight.set_intent(id, intent) {
            let _ = characters.fight.set_intent(id, sinew_fighter::Intent::default());
            report(&mut commands, entity, format!("it stands still, because its intent is refused: {refusal}"));
        }
    }
}
