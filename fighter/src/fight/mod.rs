//! A fight: its fighters, its rules, and the calls that change it between ticks.

mod blows;
mod crowd;
mod debug;
mod grid;
mod job;
mod missiles;
mod senses;
mod strikes;
mod tick;

pub use debug::Line;
pub(crate) use job::Scratch;
pub use job::{Job, Work};
pub use missiles::{Fire, Missile};

use crate::fighter::Touch;
use crate::math::{is_sound, yaw};
use crate::{
    CapsuleMover, Cause, Detail, Error, Event, Fighter, FighterId, Harm, Intent, Kind, Mover, Refusal, Target,
};
use sinew_combat::{Combat, Contact, Explosion, Mode, PowerUp, Rules, Source};
use sinew_ragdoll::host::Host;
use sinew_ragdoll::{Ragdoll, World};
use sinew_rig::Transform;
use sinew_rig::glam::{Quat, Vec3};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Index;
use std::sync::Arc;

/// The rates at which a fight may run, in ticks a second, with room for rounding.
const RATES: std::ops::RangeInclusive<f32> = 29.999..=240.01;
/// A fighter is spawned within this many metres of the origin.
const FURTHEST: f32 = 1e6;

/// Fighters and all that passes between them. The physics world stays yours.
///
/// A clone, with a clone of that world, is a snapshot that replays to the same bits.
#[derive(Clone, Debug)]
pub struct Fight {
    dt: f32,
    ticks: u64,
    stage: tick::Stage,
    combat: Combat,
    /// By index, which is also that in the rules.
    fighters: Vec<Option<Fighter>>,
    /// How many fighters each index has had.
    generations: Vec<u32>,
    missiles: missiles::Missiles,
    mover: Arc<dyn Mover>,
    crowd: crowd::Crowd,
    events: Vec<Event>,
    scratch: Workspace,
}

/// Working memory. It never affects a result, so a clone starts with none.
#[derive(Debug, Default)]
struct Workspace {
    strikes: strikes::Strikes,
    /// One for each job of sweeps.
    sweepers: Vec<strikes::Sweeper>,
    sweeper: strikes::Sweeper,
    near: Vec<usize>,
    /// One for each job.
    jobs: Vec<Scratch>,
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Fight {
    /// A fight with nobody in it yet, under [the default rules](Self::default_rules), in ticks of `dt` seconds.
    ///
    /// # Errors
    /// Unless `dt` is from 1/240 to 1/30 s.
    pub fn new(dt: f32) -> Result<Self, Error> {
        Self::with_rules(dt, Self::default_rules())
    }

    /// The same under other rules.
    ///
    /// # Errors
    /// Names the time step or the rule that is out of range.
    pub fn with_rules(dt: f32, rules: Rules) -> Result<Self, Error> {
        Ok(Self {
            dt: checked_step(dt)?,
            ticks: 0,
            stage: tick::Stage::Between,
            combat: Combat::new(rules)?,
            fighters: Vec::new(),
            generations: Vec::new(),
            missiles: missiles::Missiles::default(),
            mover: Arc::new(CapsuleMover::default()),
            crowd: crowd::Crowd::default(),
            events: Vec::new(),
            scratch: Workspace::default(),
        })
    }

    /// Rules under which fighters die and the match never ends, with stuns that are long enough to be seen.
    pub fn default_rules() -> Rules {
        let mut rules: Rules = Rules::new(Mode::Endless);
        (rules.block_recoil, rules.parry_recoil, rules.world_recoil) = (0.5, 0.8, 0.9);
        (rules.opening, rules.guard_break, rules.flinch) = (1.2, 1.1, 0.3);
        // A shield needs about this long to get across.
        rules.parry_window = 0.22;
        rules
    }

    /// Changes the length of a tick to `dt` seconds, between ticks. The world must step by the same.
    ///
    /// # Errors
    /// Unless `dt` is from 1/240 to 1/30 s.
    pub fn set_time_step(&mut self, dt: f32) -> Result<(), Error> {
        checked_step(dt).map(|dt| self.dt = dt)
    }

    /// Replaces the character controller.
    pub fn set_mover(&mut self, mover: impl Mover + 'static) {
        self.mover = Arc::new(mover);
    }

    /// Adds a fighter to a team, with its first loadout in hand, and puts its bodies into `world`.
    ///
    /// `root` is on the ground between its feet, and its +Z is the way that the fighter faces.
    ///
    /// # Errors
    /// If `root` is not finite, is scaled or is over 1,000 km away, or the world cannot hold a ragdoll.
    pub fn spawn(
        &mut self,
        kind: &Kind,
        world: &mut dyn World,
        root: Transform,
        team: u32,
    ) -> Result<FighterId, Error> {
        let root: Transform = upright(root)
            .ok_or_else(|| Error::new(format!("a fighter needs a finite, unscaled root, and got {root:?}")))?;
        let in_rules: sinew_combat::FighterId = self.combat.add(&kind.0.rules, team)?;
        let index: usize = in_rules.index();
        if index == self.fighters.len() {
            self.fighters.push(None);
            self.generations.push(0);
            // In a crowd, few have many events in one tick.
            self.events.reserve(self.fighters.len() + 256);
        }
        let id = FighterId { index: in_rules.0, generation: self.generations[index] };
        let spawned = Fighter::spawn(kind, id, self.combat[in_rules].clone(), world, root);
        self.fighters[index] = Some(spawned.inspect_err(|_| _ = self.combat.remove(in_rules))?);
        Ok(id)
    }

    /// Takes a fighter out of the fight, and its bodies out of `world`.
    pub fn despawn(&mut self, id: FighterId, world: &mut dyn World) -> Result<(), Refusal> {
        self.fighter_mut(id)?;
        self.fighters[id.index()].take().into_iter().for_each(|fighter| fighter.ragdoll.despawn(world));
        let _ = self.combat.remove(id.in_rules());
        self.generations[id.index()] = id.generation.wrapping_add(1);
        Ok(())
    }

    /// Makes a fighter whole again, dead or not, and stands it at `root`. It keeps its score.
    pub fn respawn(&mut self, id: FighterId, world: &mut dyn World, root: Transform) -> Result<(), Refusal> {
        let root: Transform = upright(root).ok_or(Refusal::BadNumber)?;
        self.fighter_mut(id)?.stand_at(world, root);
        self.change_rules(id, Combat::revive)
    }

    /// Moves a fighter to `root` as it is: standing or lying, with its health and in the midst of its move.
    pub fn teleport(&mut self, id: FighterId, world: &mut dyn World, root: Transform) -> Result<(), Refusal> {
        let root: Transform = upright(root).ok_or(Refusal::BadNumber)?;
        self.fighter_mut(id)?.teleport(world, root);
        Ok(())
    }

    /// Says what a fighter is to do. A press is kept until the next tick, so this can be called for each frame.
    pub fn set_intent(&mut self, id: FighterId, intent: Intent) -> Result<(), Refusal> {
        let fighter: &mut Fighter = self.fighter_mut(id)?;
        if !intent.is_sound() {
            return Err(Refusal::BadNumber);
        }
        if let Some(index) = intent.loadout.filter(|&index| index >= fighter.kind.loadouts().len()) {
            return Err(Refusal::BadIndex(index));
        }
        let press = intent.press.or(fighter.intent.press);
        if let Target::Fighter(target) = intent.target {
            self.get(target).ok_or(Refusal::StaleId(target))?;
        }
        self.fighter_mut(id)?.intent = Intent { press, ..intent };
        Ok(())
    }

    /// Sets how much work a fighter is worth. This is input: a replay must give the same.
    pub fn set_detail(&mut self, id: FighterId, detail: Detail) -> Result<(), Refusal> {
        self.fighter_mut(id)?.set_detail(detail);
        Ok(())
    }

    /// Strikes a fighter with something of yours. It counts with the blows of the next tick.
    pub fn hurt(&mut self, id: FighterId, harm: Harm) -> Result<(), Refusal> {
        let struck = self.get(id).ok_or(Refusal::StaleId(id))?.struck(harm.body).ok_or(Refusal::BadIndex(harm.body))?;
        let by: Option<sinew_combat::FighterId> = self.in_rules(harm.by);
        let source: Source = match (harm.cause, by) {
            (Cause::Arrow(mass), _) => Source::Projectile { by, mass },
            (Cause::Thrown(material), _) => Source::Thrown { by, material },
            (Cause::Shove, Some(by)) => Source::Shove(by),
            (Cause::Trap(mass), _) => Source::Trap { mass },
            (Cause::Hazard(damage), _) => Source::Hazard { by, damage },
            (Cause::Shove | Cause::Strike(_) | Cause::Explosion, _) => return Err(Refusal::BadCause),
        };
        let contact: Contact = Contact::new(source, struck, harm.velocity).at(0.0, harm.point, Vec3::ZERO);
        accepted(self.combat.report(contact.user_data(Touch::body(harm.body).to_bits())))
    }

    /// Sets off a blast at `center` in world space, for the next tick. It weakens to nothing at `radius` metres, from
    /// `damage` and `impulse` in N·s at its centre, and spares whoever is behind cover. Loose props are yours to push.
    pub fn explode(
        &mut self,
        host: &dyn Host,
        by: Option<FighterId>,
        center: Vec3,
        radius: f32,
        damage: f32,
        impulse: f32,
    ) -> Result<(), Refusal> {
        let blast: Explosion = Explosion::new(self.in_rules(by), center, radius, damage, impulse);
        accepted(missiles::explode(blast, &self.fighters, &mut self.combat, host))
    }

    /// Gives a fighter health back, up to its full health.
    pub fn heal(&mut self, id: FighterId, amount: f32) -> Result<(), Refusal> {
        self.change_rules(id, |combat, id| combat.heal(id, amount))
    }

    /// Gives a fighter a power-up: a `factor` from 0.01 to 100, for `seconds`.
    pub fn grant(&mut self, id: FighterId, kind: PowerUp, factor: f32, seconds: f32) -> Result<(), Refusal> {
        self.change_rules(id, |combat, id| combat.grant(id, kind, factor, seconds))
    }

    /// Ends a fighter's move or guard, and keeps it from acting for `seconds`, as for a grab or a cutscene.
    pub fn stun(&mut self, id: FighterId, seconds: f32) -> Result<(), Refusal> {
        self.change_rules(id, |combat, id| combat.interrupt(id, seconds))
    }

    /// Sends a fighter skidding on its feet, as by a recoil: adds `velocity` along the ground, in world space and m/s.
    pub fn push(&mut self, id: FighterId, velocity: Vec3) -> Result<(), Refusal> {
        let fighter: &mut Fighter = self.fighter_mut(id)?;
        is_sound(velocity).then(|| fighter.push(velocity)).ok_or(Refusal::BadNumber)
    }

    /// A fighter's ragdoll, for its settings and motors, for grabs, and to push it or knock it down with no blow.
    /// The fight drives it, reads it and gets it up.
    pub fn ragdoll_mut(&mut self, id: FighterId) -> Result<&mut Ragdoll, Refusal> {
        Ok(&mut self.fighter_mut(id)?.ragdoll)
    }

    /// Two fighters' ragdolls at once, so that one can grab the other. The same id twice is a bad index.
    pub fn ragdolls_mut(&mut self, ids: [FighterId; 2]) -> Result<[&mut Ragdoll; 2], Refusal> {
        ids.into_iter().try_for_each(|id| self.fighter_mut(id).map(drop))?;
        match self.fighters.get_disjoint_mut(ids.map(FighterId::index)) {
            Ok([Some(first), Some(second)]) => Ok([&mut first.ragdoll, &mut second.ragdoll]),
            _ => Err(Refusal::BadIndex(ids[1].index())),
        }
    }

    /// The fighter with this id, unless it has been despawned. `fight[id]` is the same, and panics if it has.
    pub fn get(&self, id: FighterId) -> Option<&Fighter> {
        self.fighters.get(id.index())?.as_ref().filter(|fighter| fighter.id == id)
    }

    /// Every fighter, in the order of their indices.
    pub fn fighters(&self) -> impl Iterator<Item = &Fighter> + Clone {
        self.fighters.iter().flatten()
    }

    /// The match: its rules, time, scores and result.
    pub fn combat(&self) -> &Combat {
        &self.combat
    }

    /// The length of a tick, in seconds.
    pub fn time_step(&self) -> f32 {
        self.dt
    }

    /// What happened in the last tick.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Arrows and grenades in flight, and arrows stuck in the level.
    pub fn missiles(&self) -> &[Missile] {
        &self.missiles.loosed
    }

    /// Where grenades have left the ground burning.
    pub fn fires(&self) -> &[Fire] {
        &self.missiles.fires
    }

    /// A checksum of the rules' state, every drawn pose and every missile, to compare replays in one build.
    pub fn state_hash(&self) -> u64 {
        let mut hasher: DefaultHasher = DefaultHasher::new();
        hasher.write_u64(self.combat.state_hash());
        let joints = self.fighters().flat_map(|fighter| fighter.pose().iter().chain([fighter.root()]));
        let vectors = joints
            .flat_map(|joint| [joint.translation, joint.rotation.xyz()])
            .chain(self.missiles().iter().map(Missile::position));
        vectors.flat_map(|vector| vector.to_array()).for_each(|number| hasher.write_u32(number.to_bits()));
        hasher.finish()
    }

    fn fighter_mut(&mut self, id: FighterId) -> Result<&mut Fighter, Refusal> {
        // Sweeps that have been made already may not hold after the change.
        self.scratch.strikes.forget();
        self.fighters
            .get_mut(id.index())
            .and_then(Option::as_mut)
            .filter(|own| own.id == id)
            .ok_or(Refusal::StaleId(id))
    }

    /// Whoever is at this index now.
    fn at(&self, index: usize) -> Option<&Fighter> {
        self.fighters.get(index)?.as_ref()
    }

    /// The rules' id of a fighter who is still here.
    fn in_rules(&self, id: Option<FighterId>) -> Option<sinew_combat::FighterId> {
        id.filter(|&id| self.get(id).is_some()).map(FighterId::in_rules)
    }

    fn change_rules(
        &mut self,
        id: FighterId,
        change: impl FnOnce(&mut Combat, sinew_combat::FighterId) -> sinew_combat::Status,
    ) -> Result<(), Refusal> {
        self.fighter_mut(id)?;
        accepted(change(&mut self.combat, id.in_rules()))?;
        self.fighter_mut(id)?.rules = self.combat[id.in_rules()].clone();
        Ok(())
    }
}

fn checked_step(dt: f32) -> Result<f32, Error> {
    let refusal = || Error::new(format!("the time step is {dt} s, and must be from 1/240 to 1/30 s"));
    RATES.contains(&(1.0 / dt)).then_some(dt).ok_or_else(refusal)
}

fn accepted(status: sinew_combat::Status) -> Result<(), Refusal> {
    if status.is_ok() { Ok(()) } else { Err(Refusal::BadNumber) }
}

/// `root` with only its heading, if it is fit to stand a fighter at.
fn upright(root: Transform) -> Option<Transform> {
    let is_fit: bool =
        is_sound(root.translation) && root.translation.length() < FURTHEST && root.scale.abs_diff_eq(Vec3::ONE, 1e-3);
    (is_fit && root.rotation.length().is_normal())
        .then(|| Transform::new(root.translation, Quat::from_rotation_y(yaw(root.rotation))))
}

/// # Panics
/// If the fighter has been despawned.
impl Index<FighterId> for Fight {
    type Output = Fighter;

    fn index(&self, id: FighterId) -> &Fighter {
        self.get(id).unwrap_or_else(|| panic!("{}", Refusal::StaleId(id)))
    }
}
