//! A loadout's moves, made from its clips or checked against them.

use super::body::Body;
use super::casting;
use super::gear::Hands;
use super::library::{AttackPart, Library, lacking};
use super::strike::Strike;
use crate::clips::Entry;
use crate::math::rounded;
use crate::{AimLimits, Error, Loadout, Style, Use, Window};
use sinew_combat::{Action, Cancel, Move, MoveKind, MoveSet};
use sinew_rig::Transform;
use sinew_rig::glam::Vec3;

/// The most moves of a loadout.
const MOST_MOVES: usize = 200;
/// An attack ends at most this many seconds after its last window, however long its clip stands about.
const LONGEST_RECOVERY: f32 = 0.7;
/// The stamina that each kind of move costs.
const LIGHT_COST: f32 = 12.0;
const HEAVY_COST: f32 = 25.0;
const DODGE_COST: f32 = 18.0;
const SHOT_COST: f32 = 8.0;
const THROW_COST: f32 = 45.0;
const FEINT_COST: f32 = 5.0;
/// The part of a dodge's clip in which it cannot be hurt, as fractions.
const INVULNERABLE: [f32; 2] = [0.08, 0.6];
/// The fraction of the walking speed that is left while shooting or throwing.
const RELEASE_MOBILITY: f32 = 0.5;
/// A hand-made move may differ from its clip by this many seconds.
const LEEWAY: f32 = 0.02;
/// The stated reach is this fraction of the limit, since a target sways.
const REACH_MARGIN: f32 = 0.95;

/// One of a loadout's attacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attack {
    /// The name of its move and of its montage: the clip's, or that of a part of a long clip.
    pub name: String,
    /// Its clip's index in [`Kind::clips`](crate::Kind::clips).
    pub clip: usize,
    /// The action that asks for this attack. In a generated move set no other attack has the same.
    pub action: Action,
    /// Whether [`Action::Heavy`] chooses it, and not [`Action::Light`].
    pub is_heavy: bool,
    /// When it can hit and with what, in seconds of the move.
    pub windows: Vec<Window>,
    /// The greatest distance between roots at which it lands on a fighter of its own kind, in metres.
    pub reach: f32,
    /// One for each window.
    pub(crate) strikes: Vec<Strike>,
    /// The root in each frame, and the seconds between frames.
    roots: Vec<Transform>,
    step: f32,
}

impl Attack {
    pub(crate) fn new(body: &Body, hands: &Hands, limits: &AimLimits, clip: usize, part: &AttackPart) -> Self {
        let mut since: f32 = 0.0;
        let strike = |&window: &Window| {
            let strike: Strike = Strike::new(body, hands, limits, &part.take, window, since);
            since = strike.moment;
            strike
        };
        let strikes: Vec<Strike> = part.windows.iter().map(strike).collect();
        // The opponent stands out of reach, so that the part of it which is chosen is one that can be reached from far.
        let distance: f32 = strikes[0].reach(strikes[0].solve(1.0, 0.7 * body.height)) + body.radius;
        let opponent = Transform::new(Vec3::Z * distance, sinew_rig::glam::Quat::from_rotation_y(std::f32::consts::PI));
        let shapes: Vec<sinew_rig::Placement> =
            body.ragdoll.map().placements(opponent, body.skeleton().rest_model()).collect();
        let reach: f32 =
            super::Marks::new(body.size, Vec3::ZERO, (&body.parts, &body.parts.centers(&shapes), &shapes), None)
                .choose(&strikes[0])
                .map_or(0.0, |choice| choice.reach(opponent.translation));
        Self {
            name: part.name.clone(),
            clip,
            action: Action::Light,
            is_heavy: false,
            windows: part.windows.clone(),
            reach: rounded(REACH_MARGIN * reach),
            strikes,
            roots: part.take.roots.clone(),
            step: part.take.step(),
        }
    }

    /// The root at `time` seconds of the clip, from where the clip starts.
    pub(crate) fn root_at(&self, time: f32) -> Transform {
        let last: usize = self.roots.len() - 1;
        let place: f32 = (time / self.step).clamp(0.0, last as f32);
        let frame: usize = (place as usize).min(last - 1);
        self.roots[frame].lerp(self.roots[frame + 1], place - frame as f32)
    }
}

/// What a move plays.
#[derive(Clone, Debug)]
pub enum Role {
    /// The attack with this index in [`Moves::attacks`].
    Attack(usize),
    /// A dodge with this heading, in radians.
    Dodge(f32),
    /// A shot or a throw, on the upper body.
    Release,
    Plain,
}

#[derive(Clone, Debug)]
pub struct MoveClip {
    pub role: Role,
    /// The name of the montage and of its clip, and the entry that it came from.
    pub name: String,
    pub entry: usize,
}

#[derive(Debug)]
pub struct Moves {
    pub set: MoveSet,
    /// In the order of the set's moves.
    pub clips: Vec<MoveClip>,
    pub attacks: Vec<Attack>,
    /// Whether the set was made here. Each of its moves then has an action of its own, and the fighter chooses among them.
    pub is_generated: bool,
}

pub struct MoveMaker<'a, 'b> {
    pub library: &'a mut Library<'b>,
    pub loadout: &'a Loadout,
    pub hands: &'a Hands,
    pub limits: &'a AimLimits,
}

impl MoveMaker<'_, '_> {
    /// A move for every attack, dodge and shot that suits the loadout.
    pub fn generate(&mut self) -> Result<Moves, Error> {
        let (mut moves, mut clips, mut attacks): (Vec<Move>, Vec<MoveClip>, Vec<Attack>) = Default::default();
        let action = |moves: &[Move]| Action::Custom(moves.len() as u8);
        let mut cancels: Vec<Cancel> = vec![Cancel::new("idle", "any")];
        let (leader, window) = match self.loadout.style() {
            style @ (Style::Bow | Style::Thrown) => {
                let (usage, cost) =
                    if style == Style::Bow { (Use::Shoot, SHOT_COST) } else { (Use::Throw, THROW_COST) };
                let entry: usize = casting::best(&self.library.entries, usage, |_, _| Some(0.0))
                    .ok_or_else(|| lacking(usage.name()))?;
                let (name, info) = (self.library.cast(entry)?, &self.library.entries[entry].info);
                let phases: [f32; 3] =
                    [info.cancel, 0.0, (info.duration - info.cancel).clamp(LEEWAY, LONGEST_RECOVERY)];
                let own: Move =
                    Move::new(&name, MoveKind::Release, action(&moves), phases).with_lock("any", RELEASE_MOBILITY);
                moves.push(own.with_stamina(cost).with_tags(["releases"]));
                clips.push(MoveClip { role: Role::Release, name, entry });
                ("releases", "recovery")
            }
            _ => {
                for entry in casting::attacks(&self.library.entries, self.loadout, self.hands) {
                    let info = &self.library.entries[entry].info;
                    let (windows, is_heavy) = (casting::usable_windows(info, self.hands), info.is_heavy);
                    for part in self.library.attack_parts(entry, windows).into_iter().take(MOST_MOVES - moves.len()) {
                        attacks.push(Attack { action: action(&moves), is_heavy, ..self.attack(entry, &part)? });
                        moves.push(strike_move(&part, action(&moves), is_heavy));
                        clips.push(MoveClip { role: Role::Attack(attacks.len() - 1), name: part.name, entry });
                    }
                }
                if attacks.is_empty() {
                    return Err(lacking(&format!("an attack with the loadout `{}`", self.loadout.name)));
                }
                cancels.push(Cancel::new("strikes", "strikes").with_window("link"));
                ("strikes", "link")
            }
        };
        for entry in casting::dodges(&self.library.entries) {
            let (name, info) = (self.library.cast(entry)?, &self.library.entries[entry].info);
            let [from, to] = INVULNERABLE.map(|fraction| fraction * info.duration.max(LEEWAY));
            let own: Move =
                Move::new(&name, MoveKind::Dodge, action(&moves), [from, to - from, info.duration.max(LEEWAY) - to]);
            moves.push(own.with_stamina(DODGE_COST));
            cancels.push(Cancel::new(leader, &name).with_window("recovery"));
            clips.push(MoveClip { role: Role::Dodge(info.direction_deg.to_radians()), name, entry });
        }
        cancels.push(Cancel::new(leader, "idle").with_window(window).with_action(Action::Guard));
        cancels.push(
            Cancel::new(leader, "idle").with_window("wind_up").with_action(Action::Feint).with_stamina(FEINT_COST),
        );
        Ok(Moves { set: MoveSet::builder().moves(moves).cancels(cancels).build()?, clips, attacks, is_generated: true })
    }

    /// Finds the clip of each move of a hand-made set, and refuses a move that disagrees with it.
    pub fn check(&mut self, set: &MoveSet) -> Result<Moves, Error> {
        let (mut clips, mut attacks): (Vec<MoveClip>, Vec<Attack>) = Default::default();
        for own in set.moves() {
            let refuse = |why: String| Error::new(format!("move `{}` {why}", own.name()));
            let entry =
                self.library.entries.iter().position(|entry| entry.info.name == own.name() && entry.take.is_some());
            let entry: usize = entry.ok_or_else(|| refuse("has no clip of its name".into()))?;
            let name: String = self.library.cast(entry)?;
            let Entry { info, take, .. } = &self.library.entries[entry];
            if own.duration() > info.duration + LEEWAY {
                return Err(refuse(format!("lasts {:.3} s, and its clip only {:.3} s", own.duration(), info.duration)));
            }
            let role: Role = match (own.kind(), take) {
                (MoveKind::Strike, Some(take)) => {
                    let (found, active) = (casting::usable_windows(info, self.hands), own.active());
                    let within = |window: &Window| Window {
                        from: window.from.max(active.start),
                        to: window.to.min(active.end),
                        ..*window
                    };
                    let windows: Vec<Window> =
                        found.iter().map(within).filter(|window| window.to - window.from > LEEWAY).collect();
                    if windows.is_empty() {
                        let times: Vec<String> =
                            found.iter().map(|window| format!("from {} to {} s", window.from, window.to)).collect();
                        let strikes: String =
                            if times.is_empty() { "never, with this loadout".into() } else { times.join(" and ") };
                        return Err(refuse(format!(
                            "is active from {:.3} to {:.3} s, and its clip strikes {strikes}",
                            active.start, active.end
                        )));
                    }
                    let part = AttackPart { name: name.clone(), take: take.clone(), windows, cancel: info.cancel };
                    attacks.push(Attack {
                        action: own.action(),
                        is_heavy: own.action() == Action::Heavy,
                        ..self.attack(entry, &part)?
                    });
                    Role::Attack(attacks.len() - 1)
                }
                (MoveKind::Dodge, _) => Role::Dodge(info.direction_deg.to_radians()),
                (MoveKind::Release, _) => Role::Release,
                _ => Role::Plain,
            };
            clips.push(MoveClip { role, name, entry });
        }
        Ok(Moves { set: set.clone(), clips, attacks, is_generated: false })
    }

    fn attack(&mut self, entry: usize, part: &AttackPart) -> Result<Attack, Error> {
        self.library.add_part(entry, part)?;
        let attack: Attack = Attack::new(self.library.body, self.hands, self.limits, entry, part);
        let reach: &mut f32 = &mut self.library.entries[entry].info.reach;
        *reach = if *reach == 0.0 { attack.reach } else { *reach };
        Ok(attack)
    }
}

/// The rules' view of an attack: one active phase from its first window to its last.
fn strike_move(part: &AttackPart, action: Action, is_heavy: bool) -> Move {
    let (opens, closes) = (part.windows[0].from, part.windows.iter().map(|window| window.to).fold(0.0, f32::max));
    let end: f32 = part.take.duration.min((closes + LONGEST_RECOVERY).max(part.cancel + LEEWAY)).max(closes + LEEWAY);
    Move::strike(&part.name, action, [opens, closes - opens, end - closes])
        .with_tags(["strikes"])
        .with_window("link", part.cancel.min(end - LEEWAY)..end)
        .with_stamina(if is_heavy { HEAVY_COST } else { LIGHT_COST })
        .with_priority(is_heavy.into())
}
