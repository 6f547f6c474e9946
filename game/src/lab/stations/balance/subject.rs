//! Who is pushed: the character, any other skeleton from a file, or one of the lab's creatures.

use crate::Error;
use crate::lab::Setup;
use crate::lab::creature::Species;
use crate::lab::sculpt::limb;
use crate::sim::MAN_HEIGHT;
use crate::view::FigureLook;
use sinew_fighter::{Asset, Kind, starter};
use sinew_ragdoll::{BodyPart, Lying, RagdollDef};
use sinew_retarget::{Retargeter, Settings};
use sinew_rig::glam::{Vec3, vec3};
use sinew_rig::{Clip, JointId, Model, Pose, Skeleton, SkeletonBuilder, Transform};

pub const SUBJECTS: [&str; 4] = ["character", "dog", "beetle", "soft"];
/// Of a creature from a file, and of the lab's own, in kilograms.
const CREATURE_MASS: f32 = 60.0;
/// The seconds in which a creature, which has no clip for that, rights itself.
const RIGHTING_TIME: f32 = 1.2;

pub struct Subject {
    pub def: RagdollDef,
    /// That of its root.
    pub scale: f32,
    /// In metres.
    pub height: f32,
    /// `None` if it has no mesh, and is drawn as its capsules.
    pub look: Option<FigureLook>,
    /// A humanoid's: standing, and getting up from its front and from its back.
    clips: Option<[Clip; 3]>,
}

impl Subject {
    /// One of [`SUBJECTS`]. A figure from a file is as tall as a man, unless `--height` says otherwise.
    pub fn new(setup: &Setup, name: &str) -> Result<Self, Error> {
        let sources = &setup.flags.sources;
        let height: f32 = sources.height.unwrap_or(MAN_HEIGHT);
        let own = |def: RagdollDef| Ok(Self { height: top(&def), def, scale: 1.0, look: None, clips: None });
        match (name, &sources.character) {
            ("dog", _) => own(RagdollDef::automatic(&dog()?, CREATURE_MASS)?),
            ("beetle", _) => own(RagdollDef::automatic(&beetle()?, CREATURE_MASS)?),
            ("soft", _) => own(Species::new()?.ragdoll),
            (_, Some(file)) if sources.map.is_none() && Asset::load(file)?.model().humanoid.is_none() => {
                let asset: Asset = Asset::load(file)?;
                Self::creature(asset.model(), height).map_err(|error| format!("{}: {error}", file.display()).into())
            }
            _ => Self::humanoid(&setup.character.kind("dummy")?, height),
        }
    }

    fn humanoid(kind: &Kind, height: f32) -> Result<Self, Error> {
        let retargeter = Retargeter::with_settings(starter::model(), kind.model(), &Settings::new().with_ik(true))?;
        let bake = |name: &str| -> Result<Clip, Error> {
            Ok(retargeter.bake(starter::model().clip(name).ok_or("a starter clip is missing")?)?)
        };
        Ok(Self {
            def: kind.ragdoll().clone(),
            scale: height / kind.height(),
            height,
            look: Some(FigureLook::new(kind.model())),
            clips: Some([bake("idle_easy")?, bake("get_up_front")?, bake("get_up_back")?]),
        })
    }

    fn creature(model: &Model, height: f32) -> Result<Self, Error> {
        let def: RagdollDef = RagdollDef::from_model(model, CREATURE_MASS)?;
        let look: Option<FigureLook> = (!model.meshes.is_empty()).then(|| FigureLook::new(model));
        Ok(Self { scale: height / top(&def), def, height, look, clips: None })
    }

    /// The body that takes a push: the chest, or the last that limbs branch from.
    pub fn chest(&self) -> usize {
        let parents: &[Option<usize>] = self.def.map().parents();
        let branches = |body: &usize| parents.iter().filter(|parent| **parent == Some(*body)).count() > 1;
        self.def.body(BodyPart::Chest).or_else(|| (0..parents.len()).rfind(branches)).unwrap_or(0)
    }

    /// How long it takes to get up, in seconds.
    pub fn rising_time(&self, lying: Lying) -> f32 {
        self.clips.as_ref().map_or(RIGHTING_TIME, |clips| clips[1 + usize::from(lying == Lying::Back)].duration())
    }

    /// Its pose `time` seconds into standing, or into getting up. A creature keeps its rest pose.
    pub fn sample(&self, rising: Option<Lying>, time: f32, pose: &mut Pose) {
        let Some([idle, front, back]) = &self.clips else { return };
        let _ = match rising {
            None => idle.sample(time % idle.duration(), pose),
            Some(Lying::Front) => front.sample(time, pose),
            Some(Lying::Back) => back.sample(time, pose),
        };
    }
}

/// The height of its highest point at rest, in its own units.
fn top(def: &RagdollDef) -> f32 {
    let shapes = def.hurt_shapes(0, Transform::IDENTITY, def.skeleton().rest_model()).map(|shape| shape.world());
    shapes.map(|shape| shape.a.y.max(shape.b.y) + shape.radius).fold(1e-3, f32::max)
}

fn bones<const N: usize>(builder: &mut SkeletonBuilder, parent: JointId, name: &str, steps: [Vec3; N]) -> [JointId; N] {
    limb(builder, parent, std::array::from_fn(|index| (format!("{name}_{index}"), steps[index])))
}

fn dog() -> Result<Skeleton, Error> {
    let mut builder: SkeletonBuilder = Skeleton::builder();
    let hips: JointId = builder.joint("hips", None, Transform::from_translation(vec3(0.0, 0.72, -0.35)));
    let [_, chest] = bones(&mut builder, hips, "spine", [vec3(0.0, 0.0, 0.34); 2]);
    bones(
        &mut builder,
        chest,
        "neck",
        [vec3(0.0, 0.05, 0.12), vec3(0.0, 0.17, 0.13), vec3(0.0, -0.03, 0.2), Vec3::Z * 0.05],
    );
    bones(&mut builder, hips, "tail", [vec3(0.0, 0.04, -0.08), vec3(0.0, 0.08, -0.16), vec3(0.0, 0.12, -0.12)]);
    for (side, x) in [("l", 0.13), ("r", -0.13)] {
        for (name, parent, bend) in [("hind", hips, 0.12), ("fore", chest, -0.1)] {
            let steps = [vec3(x, -0.08, 0.0), vec3(0.0, -0.3, bend), vec3(0.0, -0.34, -bend)];
            bones(&mut builder, parent, &format!("{name}_{side}"), steps);
        }
    }
    Ok(builder.build()?)
}

fn beetle() -> Result<Skeleton, Error> {
    let mut builder: SkeletonBuilder = Skeleton::builder();
    let tail: JointId = builder.joint("tail", None, Transform::from_translation(vec3(0.0, 0.55, -0.4)));
    let [middle, front] = bones(&mut builder, tail, "trunk", [vec3(0.0, 0.0, 0.4); 2]);
    bones(&mut builder, front, "head", [Vec3::Z * 0.15, Vec3::Z * 0.1, Vec3::Z * 0.1, Vec3::Z * 0.1]);
    for (side, x) in [("l", 1.0), ("r", -1.0)] {
        for (name, parent, z) in [("hind", tail, -0.1), ("middle", middle, 0.0), ("fore", front, 0.1)] {
            let steps = [vec3(0.1 * x, -0.03, 0.0), vec3(0.3 * x, -0.1, z), vec3(0.04 * x, -0.42, 0.0)];
            bones(&mut builder, parent, &format!("{name}_{side}"), steps);
        }
    }
    Ok(builder.build()?)
}
