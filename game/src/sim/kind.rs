//! The definitions that every fighter of one type shares: built once from a character and the data files.

use super::Arms;
use super::bot::Style;
use crate::gear::{BLADE, BLADE_RADIUS, SHIELD_RADIUS};
use crate::{Character, Error};
use sinew_anim_graph::def::Linked;
use sinew_anim_graph::{Assets, Graph, GraphDef, ItemId, MontageId, Param, SlotId, StateId};
use sinew_combat::{FighterDef, MoveSet};
use sinew_ik::{Aim, AimLimit, Feet, Guard, TwoBone};
use sinew_ragdoll::{BodyPart, RagdollDef};
use sinew_rig::glam::Vec3;
use sinew_rig::{Clip, Mask, Pose, Role, Side};
use sinew_traces::{Section, Weapon};
use std::collections::BTreeMap;
use std::sync::Arc;

/// How much of the blade a strike aims to bury in its target, in metres.
const BITE: f32 = 0.2;

/// The moves for each of [`Arms`], in order.
pub(crate) const MOVE_FILES: [&str; 5] = [
    include_str!("../../data/bare.moves.ron"),
    include_str!("../../data/sword.moves.ron"),
    include_str!("../../data/sword.moves.ron"),
    include_str!("../../data/bow.moves.ron"),
    include_str!("../../data/grenade.moves.ron"),
];

/// One entry of `fighters.ron`.
#[derive(Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Traits {
    pub name: String,
    /// Linear RGB.
    pub color: [f32; 3],
    pub arms: Vec<Arms>,
    health: f32,
    poise: f32,
    sword_mass: f32,
    clips: Vec<(String, String)>,
    pub style: Style,
}

#[derive(Debug)]
pub(crate) struct Kind {
    pub character: Arc<Character>,
    pub traits: Traits,
    pub rules: FighterDef,
    pub graph: Graph,
    pub handles: Handles,
    /// For each of [`Arms`]: its moves, and for each move its montage and the distance at which it lands best, in metres.
    pub moves: Vec<(MoveSet, Vec<(MontageId, f32)>)>,
    /// From the front and from the back: the montage and its first pose.
    pub get_ups: [(MontageId, Pose); 2],
    pub upper_body: Mask,
    pub feet: Feet,
    pub gaze: Aim,
    pub bow_aim: Aim,
    /// With the shield, and with the sword.
    pub guards: [Guard; 2],
    /// Left and right.
    pub arms: [TwoBone; 2],
    pub sword: Weapon,
    pub ragdoll: RagdollDef,
    /// The ragdoll's bodies for the left and right hand.
    pub hands: [usize; 2],
    /// The height of the chest and of the head, in metres.
    pub heights: [f32; 2],
}

/// Names in `fighter.graph.ron`.
#[derive(Debug)]
pub(crate) struct Handles {
    pub side: Param<f32>,
    pub ahead: Param<f32>,
    pub arms: Param<i32>,
    pub firm: Param<f32>,
    pub guard: Param<i32>,
    pub slots: [SlotId; 2],
    pub recoil: MontageId,
    pub stagger: MontageId,
    /// The state in which each of [`Arms`] is ready for use.
    pub ready: [StateId; 5],
    /// Shield, sword, bow and arrow.
    pub items: [ItemId; 4],
}

impl Handles {
    fn new(graph: &Graph) -> Result<Self, Error> {
        let state = |name: &str| graph.state(&format!("hands/{name}"));
        Ok(Self {
            side: graph.param("side")?,
            ahead: graph.param("ahead")?,
            arms: graph.param("arms")?,
            firm: graph.param("firm")?,
            guard: graph.param("guard")?,
            slots: [graph.slot("body")?, graph.slot("upper")?],
            recoil: graph.montage("recoil")?,
            stagger: graph.montage("stagger")?,
            ready: [state("empty")?, state("both.ready")?, state("sword.ready")?, state("bow.ready")?, state("empty")?],
            items: [graph.item("shield")?, graph.item("sword")?, graph.item("bow")?, graph.item("arrow")?],
        })
    }
}

impl Kind {
    /// The type with this key in `fighters.ron`.
    pub fn new(character: &Arc<Character>, key: &str) -> Result<Arc<Self>, Error> {
        let mut types: BTreeMap<String, Traits> = ron::from_str(include_str!("../../data/fighters.ron"))?;
        let traits = types.remove(key).ok_or_else(|| format!("there is no type of fighter `{key}`"))?;
        let Character { model, humanoid, grips, .. } = &**character;
        let skeleton = &model.skeleton;
        let template = GraphDef::from_ron(include_str!("../../data/fighter.graph.ron"))?;
        let variant =
            traits.clips.iter().fold(Linked::new("fighter"), |graph, (slot, clip)| graph.clip(&**slot, &**clip));
        let assets = Assets::new(skeleton)
            .with_humanoid(humanoid)
            .with_clips(model.clips.iter().cloned())
            .with_graph("fighter", &template);
        let graph = Graph::new(&GraphDef::new(variant), &assets)?;

        let mut moves = Vec::new();
        for file in MOVE_FILES {
            let set = MoveSet::from_ron(file)?;
            let best = |name| model.clip(name).map_or(0.0, |clip| reach(character, clip) - BITE);
            let cues = set.moves().iter().map(|own| Ok((graph.montage(own.name())?, best(own.name()))));
            let cues = cues.collect::<Result<_, Error>>()?;
            moves.push((set, cues));
        }
        let get_up = |name: &str| -> Result<_, Error> {
            let mut first = Pose::new(skeleton);
            model.clip(name).ok_or("a get-up clip is missing")?.sample(0.0, &mut first);
            Ok((graph.montage(name)?, first))
        };
        let mut rules = FighterDef::new(moves[0].0.clone());
        (rules.health, rules.poise, rules.poise_regain, rules.weapon_mass) =
            (traits.health, traits.poise, 14.0, traits.sword_mass);
        let ragdoll = RagdollDef::from_model(model, rules.mass)?;
        let hand = |side| ragdoll.body(BodyPart::Hand(side)).ok_or("the ragdoll has no hand");
        let at = |role| skeleton.rest_model().position(humanoid.joint(role));
        let head = humanoid.joint(Role::Head);
        let forward = skeleton.rest_model().rotation(head).conjugate() * Vec3::Z;
        let (bow, tip) = (grips.bow, Vec3::Y * (BLADE.end - BLADE_RADIUS));
        let back = [(humanoid.joint(Role::Spine), 1.0)];
        Ok(Arc::new(Self {
            handles: Handles::new(&graph)?,
            get_ups: [get_up("get_up_front")?, get_up("get_up_back")?],
            upper_body: Mask::below(skeleton, humanoid.joint(Role::Spine), 0)?,
            feet: Feet::humanoid(skeleton, humanoid)?,
            gaze: Aim::new(skeleton, [(head, 1.0)], head, Vec3::ZERO, forward)?.with_limit(AimLimit::cone(0.7)?),
            bow_aim: Aim::new(skeleton, back, bow.joint, bow.offset.translation, bow.offset.rotation * Vec3::Z)?
                .with_limit(AimLimit::cone(0.7)?),
            guards: [
                Guard::shield(skeleton, humanoid, grips.shield.joint, grips.shield.offset, SHIELD_RADIUS)?,
                Guard::sword(skeleton, humanoid, grips.sword.joint, grips.sword.offset, BLADE)?,
            ],
            arms: [TwoBone::arm(skeleton, humanoid, Side::Left)?, TwoBone::arm(skeleton, humanoid, Side::Right)?],
            sword: Weapon::new([
                // The edge stops just short of the tip, so that both lie about equally deep in whatever they start inside.
                Section::capsule("edge", Vec3::Y * BLADE.start, tip - Vec3::Y * 0.001, BLADE_RADIUS),
                Section::sphere("tip", tip, BLADE_RADIUS),
            ])?,
            hands: [hand(Side::Left)?, hand(Side::Right)?],
            heights: [at(Role::LeftUpperArm).y * 0.85, at(Role::Head).y * 0.95],
            character: character.clone(),
            traits,
            rules,
            graph,
            moves,
            ragdoll,
        }))
    }

    /// The distance between roots from which the sword's first attack lands, with its step, in metres.
    pub fn range(&self) -> f32 {
        self.moves[Arms::Sword as usize].1[0].1 + 0.35 * self.character.stride
    }
}

/// How far ahead of the hips the point of the sword gets in a clip, in metres.
fn reach(character: &Character, clip: &Clip) -> f32 {
    let (skeleton, grip) = (&character.model.skeleton, character.grips.sword);
    let mut pose = Pose::new(skeleton);
    let ahead = |&time: &f32| {
        clip.sample(time, &mut pose);
        let hips = pose.model_affine(skeleton, character.humanoid.joint(Role::Hips)).translation;
        grip.model(skeleton, &pose).transform_point(Vec3::Y * BLADE.end).z - hips.z
    };
    clip.frame_times().iter().map(ahead).fold(0.0, f32::max)
}
