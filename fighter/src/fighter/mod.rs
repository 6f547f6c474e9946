//! One fighter's state. Each step of its tick has a file of its own.

mod aim;
mod animate;
mod choose;
mod cue;
mod footwork;
mod hands;
mod motion;
mod on_demand;
mod prefetch;
mod reel;
mod show;
mod surroundings;
mod sweep;

pub use hands::Held;

pub(crate) use aim::Mark;
pub(crate) use animate::Curves;
pub(crate) use motion::Neighbour;
pub(crate) use surroundings::Surroundings;
pub(crate) use sweep::{Incoming, Swept, Touch, beaten_weapon, contact};

use crate::kind::{Arms, Body};
use crate::{Attack, Error, Event, FighterId, Intent, Kind, Limb};
use sinew_anim_graph::GraphState;
use sinew_combat::Phase;
use sinew_ik::GuardState;
use sinew_ragdoll::{HurtShape, Ragdoll, Settings, State, Support, World};
use sinew_rig::glam::Vec3;
use sinew_rig::{ModelPose, Placement, Pose, Threat, Transform};
use sinew_traces::Tracer;
use smallvec::SmallVec;

/// Each fighter starts this many seconds further into its idle than the one before, so that a crowd does not sway as one.
const IDLE_OFFSET: f32 = 0.37;
/// Seconds of calm after which its bodies leave the simulation.
const DORMANT_AFTER: f32 = 0.2;

/// How much work a fighter is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Everything, in every tick.
    #[default]
    Full,
    /// For one who is far from the camera. It has no IK for feet or gaze, and neither a wall nor the jolt of a block wakes
    /// its ragdoll. Its staggers are acted, and not left to its own feet.
    /// While that is dormant and no blow is near, it is moved and posed in every fourth tick. Its rules run in every tick.
    Low,
}

/// A fighter in a [`Fight`](crate::Fight), as it is at the end of the last tick.
#[derive(Clone, Debug)]
#[repr(C)] // What the passes over all fighters read comes first, to share cache lines.
pub struct Fighter {
    pub(crate) id: FighterId,
    pub(crate) kind: Kind,
    pub(crate) progress: Progress,
    pub(crate) detail: Detail,
    /// Whether low detail has taken it off its own feet.
    acts_staggers: bool,
    /// Whether its last press was a heavy one, which sends an arrow at the legs.
    pub(crate) aims_low: bool,
    pub(crate) opponent: Option<FighterId>,
    pub(crate) intent: Intent,
    /// A copy of its state in the rules, renewed whenever that changes.
    pub(crate) rules: sinew_combat::Fighter,
    hands: hands::HandState,
    motion: motion::Motion,
    pub(crate) senses: Senses,
    shown: show::Shown,

    /// The animation with IK: what the ragdoll is pulled toward.
    animated: Pose,
    graph: GraphState,
    cues: cue::Cues,
    aim: aim::AimState,
    footwork: footwork::Footwork,
    guard: GuardState,
    /// How far the head follows its target, from 0 to 1.
    attention: f32,
    /// The way of the dodge that was last asked for, in world space.
    dodge_way: Vec3,
    /// Seconds until it next asks for its [`Surroundings`].
    look_again_in: f32,
    /// How many attacks it has begun. It takes them in turn.
    attacks_begun: usize,
    /// What has happened to it since the fight last collected them.
    pub(crate) events: SmallVec<[Event; 3]>,

    pub(crate) ragdoll: Ragdoll,
    /// For the right limbs, and for the left if any of its attacks strikes with one.
    tracers: Vec<Tracer>,
}

/// What a fighter knows of the others in this tick, in world space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Senses {
    /// What it faces, on the ground, and what it looks at.
    pub facing: Option<Vec3>,
    pub watched: Option<Vec3>,
    /// What it shoots or throws at.
    pub missile_target: Option<Vec3>,
    /// What its present strike is aimed at.
    pub mark: Option<Mark>,
    /// What its guard is to meet.
    pub threat: Option<Threat>,
}

/// Which steps of this tick are still to be done for a fighter.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub to_animate: bool,
    /// Whether it is neither moved nor posed in this tick.
    pub is_skipped: bool,
    /// Whether it will most likely be in a sweep, and so is best predicted as soon as it is posed.
    pub to_predict: bool,
    pub to_prepare: bool,
    pub has_lost_bodies: bool,
    pub to_show: bool,
}

impl Fighter {
    /// A fighter with its first loadout in hand, and its ragdoll in `world`.
    pub(crate) fn spawn(
        kind: &Kind,
        id: FighterId,
        rules: sinew_combat::Fighter,
        world: &mut dyn World,
        root: Transform,
    ) -> Result<Self, Error> {
        let (data, skeleton) = (&kind.0, kind.0.body.skeleton());
        let (mut graph, mut animated) = (GraphState::new(&data.graph), Pose::new(skeleton));
        data.handles.loadout.map(|loadout| graph.set(loadout, 0));
        let _ = data.graph.update(&mut graph, 2.0 + (id.index % 8) as f32 * IDLE_OFFSET);
        let _ = data.graph.pose(&graph, &mut Default::default(), &mut animated);
        let shown = show::Shown::new(&data.body);
        crate::kind::hold(
            &data.body,
            &data.arms[0].hands,
            crate::kind::Holding::FIRM,
            &mut animated,
            &mut data.body.frames(),
        );
        let mut ragdoll: Ragdoll = data.body.ragdoll.spawn(world, id.index, root, &animated)?;
        // The fight keeps those who stand apart. If their trunks met as well, a lunge would stagger whoever makes it.
        let mut settings: Settings = *ragdoll.settings();
        settings.standing_collide = false;
        (settings.support, settings.assist) = (Support::Reactive, reel::ASSIST);
        settings.dormant_after = Some(DORMANT_AFTER);
        ragdoll.set_settings(settings)?;
        let mut windows = data.arms.iter().flat_map(|arms| &arms.moves.attacks).flat_map(|attack| &attack.windows);
        let strikes_left: bool = windows.any(|window| window.limb.side() == sinew_rig::Side::Left);
        let mut fighter = Self {
            id,
            kind: kind.clone(),
            rules,
            intent: Intent::default(),
            detail: Detail::Full,
            acts_staggers: false,
            opponent: None,
            senses: Senses::default(),
            progress: Progress::default(),
            ragdoll,
            events: SmallVec::new(),
            motion: motion::Motion::at(root),
            graph,
            cues: cue::Cues::default(),
            hands: hands::HandState::default(),
            aim: aim::AimState::default(),
            footwork: footwork::Footwork::default(),
            guard: GuardState::default(),
            attention: 0.0,
            attacks_begun: 0,
            aims_low: false,
            dodge_way: Vec3::ZERO,
            look_again_in: 0.0,
            tracers: vec![Tracer::new(u32::MAX); 1 + usize::from(strikes_left)],
            shown,
            animated,
        };
        fighter.note_shown();
        Ok(fighter)
    }

    pub(crate) fn body(&self) -> &Body {
        &self.kind.0.body
    }

    /// The present loadout with all that goes with it.
    pub(crate) fn arms(&self) -> &Arms {
        &self.kind.0.arms[self.hands.loadout]
    }

    /// Whether nothing is happening that would show if it were not posed in this tick.
    pub(crate) fn is_undisturbed(&self) -> bool {
        let is_striking: bool = self.rules.phase().is_move() && self.rules.phase() != Phase::Recovery;
        !is_striking
            && self.rules.window().is_none()
            && self.senses.threat.is_none()
            && self.ragdoll.is_dormant()
            && self.motion.is_on_still_ground()
    }

    /// Its id.
    pub fn id(&self) -> FighterId {
        self.id
    }

    /// What it was spawned from.
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// Where to draw it: model space to world space.
    pub fn root(&self) -> Transform {
        self.shown.root
    }

    /// The pose to draw, for the skeleton of its kind's [model](Kind::model).
    pub fn pose(&self) -> &Pose {
        if self.shown.is_animation { &self.animated } else { self.ragdoll.pose() }
    }

    /// That pose in model space, for skinning. It is worked out at the first call after a tick.
    pub fn model_pose(&self) -> &ModelPose {
        self.shown.model.get(self.body().skeleton(), self.pose())
    }

    /// The pose that its bodies are pulled toward: the animation with IK, and no physics.
    pub fn animated_pose(&self) -> &Pose {
        &self.animated
    }

    /// On the ground under it, in world space.
    pub fn position(&self) -> Vec3 {
        self.motion.root.translation
    }

    /// Its walking velocity over whatever it stands on, in world space and m/s.
    pub fn velocity(&self) -> Vec3 {
        self.motion.velocity
    }

    /// Whether the level stopped most of its last move.
    pub fn is_blocked(&self) -> bool {
        self.motion.is_blocked
    }

    /// The middle of its chest, standing or lying, in world space.
    pub fn chest(&self) -> Vec3 {
        self.shown.chest
    }

    pub(crate) fn head(&self) -> Vec3 {
        self.shown.head
    }

    /// What a blow can strike: its bodies, as they are drawn.
    pub fn hurt_shapes(&self) -> impl ExactSizeIterator<Item = HurtShape> + Clone + '_ {
        self.body().shapes.iter().zip(&self.shown.shapes).map(|(&shape, &placement)| self.placed(shape, placement))
    }

    /// The hurt shape of the body with this index.
    pub fn hurt_shape(&self, body: usize) -> Option<HurtShape> {
        Some(self.placed(*self.body().shapes.get(body)?, self.shown.shapes[body]))
    }

    fn placed(&self, mut shape: HurtShape, placement: Placement) -> HurtShape {
        (shape.owner, shape.placement) = (self.id.index, placement);
        shape
    }

    /// Its health, stamina, poise, phase, move, team and score.
    pub fn rules(&self) -> &sinew_combat::Fighter {
        &self.rules
    }

    /// Whether it has health left.
    pub fn is_alive(&self) -> bool {
        self.rules.is_alive()
    }

    /// Whether it is upright, staggering, down or getting up.
    pub fn state(&self) -> State {
        self.ragdoll.state()
    }

    /// Whether it is upright or staggering.
    pub fn is_on_feet(&self) -> bool {
        matches!(self.state(), State::Upright | State::Staggering)
    }

    /// Its bodies in the world.
    pub fn ragdoll(&self) -> &Ragdoll {
        &self.ragdoll
    }

    /// Its state in its kind's [graph](Kind::graph), for the events and windows of your own clips.
    pub fn graph_state(&self) -> &GraphState {
        &self.graph
    }

    /// The fighter that its intent names, or else the nearest of another team, the living before the dead.
    pub fn opponent(&self) -> Option<FighterId> {
        self.opponent
    }

    /// The intent that it follows.
    pub fn intent(&self) -> &Intent {
        &self.intent
    }

    /// The attack that it is making, or recoiling from.
    pub fn attack(&self) -> Option<&Attack> {
        match self.arms().moves.clips[self.rules.move_id()?.index()].role {
            crate::kind::Role::Attack(index) => Some(&self.arms().moves.attacks[index]),
            _ => None,
        }
    }

    /// The seconds until its attack's next window opens: 0 while one is open, and `None` if none is to come.
    pub fn seconds_to_strike(&self) -> Option<f32> {
        let attack: &Attack = self.attack().filter(|_| matches!(self.rules.phase(), Phase::WindUp | Phase::Active))?;
        let next = attack.windows.iter().find(|window| window.to > self.rules.clock())?;
        Some(((next.from - self.rules.clock()) / self.rules.rate()).max(0.0))
    }

    /// The leading point of a limb or of its weapon, as it is drawn, in world space.
    pub fn tip(&self, limb: Limb) -> Vec3 {
        self.shown.strikers[limb as usize] * self.arms().hands.striker(limb).span[1]
    }

    /// Where the last tick's sweep left that point, if the limb's window was open and nothing stopped it.
    pub fn traced_tip(&self, limb: Limb) -> Option<Vec3> {
        let sweep =
            self.shown.sweeps[limb.side() as usize].as_ref().filter(|sweep| sweep.limb == limb && !sweep.is_stopped)?;
        Some(sweep.end * self.arms().hands.striker(limb).span[1])
    }

    /// Whether the foot on `side` is locked to the ground.
    pub fn is_planted(&self, side: sinew_rig::Side) -> bool {
        self.state() == State::Upright && self.footwork.is_planted(side)
    }
}
