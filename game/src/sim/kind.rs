//! The definitions that every fighter of one kind shares: built once from a character and the data files.

use crate::gear::{BLADE, BLADE_RADIUS, SHIELD_RADIUS};
use crate::{Character, Error};
use sinew_anim_graph::{Assets, Graph, GraphDef, MontageId, Param, SlotId};
use sinew_combat::{FighterDef, MoveSet};
use sinew_ik::{Aim, AimLimit, Feet, Guard, TwoBone};
use sinew_ragdoll::{Part, RagdollDef};
use sinew_rig::glam::Vec3;
use sinew_rig::{Clip, Mask, Pose, Role, Side};
use sinew_traces::{Section, Weapon};
use std::sync::Arc;

/// How much of the blade a strike aims to bury in its target, in metres.
const BITE: f32 = 0.2;

#[derive(Debug)]
pub(crate) struct Kind {
    pub character: Arc<Character>,
    pub rules: FighterDef,
    pub graph: Graph,
    pub handles: Handles,
    /// For each move, its montage and the distance between roots at which it lands best, in metres.
    pub moves: Vec<(MontageId, f32)>,
    /// From the front and from the back: the montage and its first pose.
    pub get_ups: [(MontageId, Pose); 2],
    pub upper_body: Mask,
    pub feet: Feet,
    pub gaze: Aim,
    pub shield_guard: Guard,
    pub sword_arm: TwoBone,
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
    pub guard: Param<bool>,
    pub body: SlotId,
    pub recoil: MontageId,
    pub stagger: MontageId,
}

impl Kind {
    pub fn new(character: Arc<Character>) -> Result<Self, Error> {
        let Character { model, humanoid, grips, .. } = &*character;
        let skeleton = &model.skeleton;
        let assets = Assets::new(skeleton).humanoid(humanoid).clips(model.clips.iter().cloned());
        let graph = Graph::new(&GraphDef::from_ron(include_str!("../../data/fighter.graph.ron"))?, &assets)?;
        let move_set = MoveSet::from_ron(include_str!("../../data/sword.moves.ron"))?;
        let clip = |name: &str| model.clip(name).ok_or_else(|| format!("there is no clip `{name}`"));
        let mut moves = Vec::new();
        for own in move_set.moves() {
            moves.push((graph.montage(own.name())?, reach(&character, clip(own.name())?) - BITE));
        }
        let get_up = |name: &str| -> Result<_, Error> {
            let mut first = Pose::new(skeleton);
            clip(name)?.sample(0.0, &mut first);
            Ok((graph.montage(name)?, first))
        };
        let mut rules = FighterDef::new(move_set);
        (rules.health, rules.poise, rules.poise_regain) = (200.0, 110.0, 14.0);
        let ragdoll = RagdollDef::from_model(model, rules.mass)?;
        let hand = |side| ragdoll.body(Part::Hand(side)).ok_or("the ragdoll has no hand");
        let at = |role| skeleton.rest_model().position(humanoid.joint(role));
        let head = humanoid.joint(Role::Head);
        let forward = skeleton.rest_model().rotation(head).conjugate() * Vec3::Z;
        let tip = Vec3::Y * (BLADE.end - BLADE_RADIUS);
        Ok(Self {
            handles: Handles {
                side: graph.param("side")?,
                ahead: graph.param("ahead")?,
                guard: graph.param("guard")?,
                body: graph.slot("body")?,
                recoil: graph.montage("recoil")?,
                stagger: graph.montage("stagger")?,
            },
            get_ups: [get_up("get_up_front")?, get_up("get_up_back")?],
            upper_body: Mask::below(skeleton, humanoid.joint(Role::Spine), 0)?,
            feet: Feet::humanoid(skeleton, humanoid)?,
            gaze: Aim::new(skeleton, [(head, 1.0)], head, Vec3::ZERO, forward)?.limit(AimLimit::cone(0.7)?),
            shield_guard: Guard::shield(skeleton, humanoid, grips.shield.joint, grips.shield.offset, SHIELD_RADIUS)?,
            sword_arm: TwoBone::arm(skeleton, humanoid, Side::Right)?,
            sword: Weapon::new([
                Section::capsule("edge", Vec3::Y * BLADE.start, tip - Vec3::Y * BLADE_RADIUS, BLADE_RADIUS),
                Section::sphere("tip", tip, BLADE_RADIUS),
            ])?,
            hands: [hand(Side::Left)?, hand(Side::Right)?],
            heights: [at(Role::LeftUpperArm).y * 0.85, at(Role::Head).y * 0.95],
            character: character.clone(),
            rules,
            graph,
            moves,
            ragdoll,
        })
    }

    /// The distance between roots from which the first attack lands, with its step, in metres.
    pub fn range(&self) -> f32 {
        self.moves[0].1 + 0.5 * self.character.stride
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
