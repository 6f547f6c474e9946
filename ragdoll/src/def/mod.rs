//! The definition of a ragdoll: its bodies, checked against a skeleton.

mod anatomy;
mod angles;
mod automatic;
mod body;
#[cfg(any(feature = "serde", feature = "ron"))]
mod file;
mod fit;
mod humanoid;
mod mass;
mod stance;
mod strength;

use std::fmt;
use std::sync::Arc;

pub(crate) use anatomy::{Anatomy, Limb};
pub(crate) use angles::{SwingTwist, hinge_angle};
pub(crate) use body::is_valid_shape;
pub use body::{BodyDef, BodyPart, Limit, Range};
use sinew_physanim::{BodyMap, Motor, Placement, Profile};
pub use sinew_rig::Capsule;
use sinew_rig::{JointId, Model, Skeleton, Transform};
pub(crate) use stance::{Leg, MAX_LEGS, Stance};
pub(crate) use strength::{ARM_STRENGTH, LEG_STRENGTH};

use crate::error::Error;
use crate::glam::Quat;

/// The height of the centre of mass of a person of 1.8 m: the mannequin, m.
const PERSON_SIZE: f32 = 1.05564;
/// An unnamed body is a foot if it is within this of the ground at rest, in sizes.
const FOOT_HEIGHT: f32 = 0.15;
/// An unnamed body is part of the bulk if it has this fraction of the whole mass.
const BULK_MASS: f32 = 0.15;

/// Bodies, shapes, masses and limits for one skeleton: checked once, then immutable. Cloning it shares it.
///
/// A body is named by its index in [`bodies`](Self::bodies). Body 0 is the root of the others.
#[derive(Clone)]
pub struct RagdollDef(pub(crate) Arc<Checked>);

impl fmt::Debug for RagdollDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut def = f.debug_struct("RagdollDef");
        def.field("bodies", &self.bodies().len()).field("mass", &self.0.mass).field("size", &self.0.anatomy.size);
        def.finish_non_exhaustive()
    }
}

pub(crate) struct Checked {
    pub skeleton: Skeleton,
    pub bodies: Vec<BodyDef>,
    pub map: BodyMap,
    /// Each body in model space at rest, at the scale of the shapes.
    pub rest: Vec<Placement>,
    /// The size of the shapes over that of the skeleton: the scale that the root must have.
    pub scale: f32,
    /// Each joint's axes in its parent's frame when its angles are zero.
    pub parent_axes: Vec<Quat>,
    /// Pairs that are not jointed but lie so close at rest that they must never collide.
    pub neighbours: Vec<[usize; 2]>,
    pub anatomy: Anatomy,
    /// Or why it has nothing to stand on.
    pub stance: Result<Stance, &'static str>,
    pub mass: f32,
    /// Whether each body stands on the ground: a shin, a foot, or an unnamed one that is that low at rest.
    pub feet: Vec<bool>,
    /// Whether each body is solid to other standing characters.
    pub bulk: Vec<bool>,
    /// Each body's colliders, shared by all who have this definition.
    #[cfg(feature = "rapier")]
    pub rapier_shapes: std::sync::OnceLock<Vec<crate::rapier::Shapes>>,
}

impl RagdollDef {
    /// The most bodies that a ragdoll can have.
    pub const MAX_BODIES: usize = 256;
    /// Generated definitions keep the masses of jointed bodies within this ratio; joints stretch beyond it.
    pub const MASS_RATIO: f32 = 8.0;

    /// The best ragdoll for a model of `mass` kg: [`humanoid`](Self::humanoid) if it is one, else
    /// [`automatic`](Self::automatic), and [`fitted`](Self::fitted) to its meshes.
    ///
    /// # Errors
    /// As those three.
    pub fn from_model(model: &Model, mass: f32) -> Result<Self, Error> {
        match &model.humanoid {
            Some(humanoid) => Self::humanoid(&model.skeleton, humanoid, mass),
            None => Self::automatic(&model.skeleton, mass),
        }?
        .fitted(&model.meshes)
    }

    /// A ragdoll from an explicit list, parents before children. To edit a definition, change a copy of its
    /// [`bodies`](Self::bodies) and pass that here.
    ///
    /// # Errors
    /// Names the joint of the first body that is impossible: an unknown or repeated joint or part, no way up to the
    /// first body, a bad mass, shape or limit, or a mass more than 100 times or under a hundredth of its parent's.
    pub fn new(skeleton: &Skeleton, bodies: Vec<BodyDef>) -> Result<Self, Error> {
        Self::at_scale(skeleton, bodies, 1.0)
    }

    fn at_scale(skeleton: &Skeleton, mut bodies: Vec<BodyDef>, scale: f32) -> Result<Self, Error> {
        if let Some(extra) = bodies.get(Self::MAX_BODIES) {
            return Err(Error::body(&extra.joint, format!("is one more than the {} allowed", Self::MAX_BODIES)));
        }
        let map = map_bodies(skeleton, &bodies)?;
        let rest: Vec<Placement> =
            map.placements(Transform::IDENTITY.with_scale([scale; 3].into()), skeleton.rest_model()).collect();
        for (i, (body, joint)) in bodies.iter().zip(map.joints()).enumerate() {
            body.check()?;
            let refuse = |problem: &str| Err(Error::body(&body.joint, problem));
            if !rest[i].is_valid() || !skeleton.rest_model().affine(joint).matrix3.inverse().is_finite() {
                return refuse("has a zero scale or lies too far out in the rest pose");
            }
            if body.part != BodyPart::Other && bodies[..i].iter().any(|earlier| earlier.part == body.part) {
                return refuse(&format!("is a second {:?}", body.part));
            }
            match map.parents()[i].map(|parent| &bodies[parent]) {
                Some(parent) if !(0.01..=100.0).contains(&(body.mass / parent.mass)) => {
                    return refuse(&format!(
                        "differs in mass from its parent `{}` by more than 100 times",
                        parent.joint
                    ));
                }
                None if body.limit.range != Range::Free => return refuse("is the first, so it has no joint to limit"),
                _ => {}
            }
        }
        for rotation in bodies.iter_mut().flat_map(|body| [&mut body.limit.axes, &mut body.limit.center]) {
            // A unit quaternion keeps its bits, so that saving and loading changes nothing.
            if (rotation.length_squared() - 1.0).abs() > 1e-5 {
                *rotation = rotation.normalize();
            }
        }
        let parent_axes = (bodies.iter().zip(map.parents()).zip(&rest))
            .map(|((body, parent), own)| {
                rest[parent.unwrap_or(0)].rotation.conjugate() * own.rotation * body.limit.axes * body.limit.center
            })
            .collect();
        let anatomy = Anatomy::new(&bodies, map.parents(), &rest);
        let stance = Stance::new(&bodies, map.parents(), &rest, &anatomy);
        let (skeleton, mass) = (skeleton.clone(), bodies.iter().map(|body| body.mass).sum::<f32>());
        let is_foot = |(body, rest): (&BodyDef, &Placement)| match body.part {
            BodyPart::Shin(_) | BodyPart::Foot(_) => true,
            BodyPart::Other => body.shape.placed(*rest).bottom() < anatomy.sole + FOOT_HEIGHT * anatomy.size,
            _ => false,
        };
        let feet = bodies.iter().zip(&rest).map(is_foot).collect();
        let is_bulk = |(i, body): (usize, &BodyDef)| match body.part {
            BodyPart::Pelvis | BodyPart::Abdomen | BodyPart::Chest | BodyPart::Head => true,
            BodyPart::Other => i == 0 || body.mass >= BULK_MASS * mass,
            _ => false,
        };
        let bulk: Vec<bool> = bodies.iter().enumerate().map(is_bulk).collect();
        let neighbours = neighbours(&bodies, map.parents(), &rest, &bulk);
        Ok(Self(Arc::new(Checked {
            skeleton,
            bodies,
            map,
            rest,
            scale,
            parent_axes,
            neighbours,
            anatomy,
            stance,
            mass,
            feet,
            bulk,
            #[cfg(feature = "rapier")]
            rapier_shapes: std::sync::OnceLock::new(),
        })))
    }

    /// The same ragdoll for a root of another uniform scale. Masses stay as they are.
    pub(crate) fn for_scale(&self, scale: f32) -> Result<Self, Error> {
        if scale == self.0.scale {
            return Ok(self.clone());
        }
        Self::at_scale(self.skeleton(), self.bodies_at(scale), scale)
    }

    fn bodies_at(&self, scale: f32) -> Vec<BodyDef> {
        let (mut bodies, factor) = (self.bodies().to_vec(), scale / self.0.scale);
        for BodyDef { shape, .. } in &mut bodies {
            *shape = shape.scaled(factor);
        }
        bodies
    }

    /// The skeleton that it was made for.
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    /// Every body, parents before children.
    pub fn bodies(&self) -> &[BodyDef] {
        &self.0.bodies
    }

    /// Which joints have bodies, and each body's parent.
    pub fn map(&self) -> &BodyMap {
        &self.0.map
    }

    /// The body that is this part.
    pub fn body(&self, part: BodyPart) -> Option<usize> {
        self.bodies().iter().position(|body| body.part == part)
    }

    /// The total mass in kg.
    pub fn mass(&self) -> f32 {
        self.0.mass
    }

    /// How many times larger it is than a person of 1.8 m, by the height of its centre of mass. Lengths in its behaviour
    /// scale with this, and speeds and times with its square root, so that any body moves as a person would.
    pub fn size(&self) -> f32 {
        self.0.anatomy.size / PERSON_SIZE
    }

    /// A profile's motor for each body, ready for [`Ragdoll::set_motors`](crate::Ragdoll::set_motors).
    ///
    /// # Errors
    /// As [`Profile::motors`].
    pub fn motors(&self, profile: &Profile) -> Result<Vec<Motor>, Error> {
        Ok(profile.motors(self.skeleton(), self.map())?)
    }
}

impl Checked {
    /// The first body stands in for its own parent.
    pub fn parent(&self, body: usize) -> usize {
        self.map.parents()[body].unwrap_or(0)
    }

    pub fn is_trunk(&self, body: usize) -> bool {
        body == 0 || matches!(self.bodies[body].part, BodyPart::Abdomen | BodyPart::Chest)
    }

    /// The left, up and front (X, Y and Z) of a body of the trunk or the head that is at `frame`.
    pub fn axes_of(&self, body: usize, frame: Placement) -> Quat {
        frame.rotation * self.rest[body].rotation.conjugate() * self.anatomy.axes
    }

    /// A body's frame in its parent's, from frames in any one space.
    #[cfg(feature = "rapier")]
    pub fn local(&self, frames: &[Placement], body: usize) -> Placement {
        frames[self.parent(body)].inverse() * frames[body]
    }
}

fn map_bodies(skeleton: &Skeleton, bodies: &[BodyDef]) -> Result<BodyMap, Error> {
    let find = |body: &BodyDef| {
        find_joint(skeleton, &body.joint).ok_or_else(|| Error::body(&body.joint, "is not in the skeleton"))
    };
    let joints = bodies.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let body_at = |joint: JointId| joints.iter().position(|j| *j == joint);
    let mut parents = Vec::with_capacity(bodies.len());
    for (body, joint) in bodies.iter().zip(&joints) {
        parents.push(match &body.parent {
            None if parents.is_empty() => None,
            None => skeleton.ancestors(*joint).find_map(body_at),
            Some(name) => Some(
                (find_joint(skeleton, name).and_then(body_at))
                    .ok_or_else(|| Error::body(&body.joint, format!("names a parent `{name}` that has no body")))?,
            ),
        });
    }
    Ok(BodyMap::with_parents(skeleton, joints.iter().zip(parents))?)
}

fn find_joint(skeleton: &Skeleton, label: &str) -> Option<JointId> {
    skeleton.find(label).or_else(|| {
        let (name, number) = label.rsplit_once('#')?;
        skeleton
            .joints()
            .filter(|joint| skeleton.name(*joint) == name)
            .nth(number.parse::<usize>().ok()?.checked_sub(1)?)
    })
}

/// The name by which [`find_joint`] finds a joint.
fn label(skeleton: &Skeleton, joint: JointId) -> String {
    let name = skeleton.name(joint);
    match skeleton.joints().take(joint.index()).filter(|earlier| skeleton.name(*earlier) == name).count() {
        0 => name.to_owned(),
        earlier => format!("{name}#{}", earlier + 1),
    }
}

/// Bodies two joints apart that nearly touch at rest (thigh and abdomen, the two thighs) would jam their joints well
/// inside the limits, and so would parts of the bulk that are close, since those are solid while it stands. Any other
/// overlap is dealt with when the character falls.
fn neighbours(bodies: &[BodyDef], parents: &[Option<usize>], rest: &[Placement], bulk: &[bool]) -> Vec<[usize; 2]> {
    let pairs = (0..bodies.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let is_close = |&[a, b]: &[usize; 2]| {
        let two_apart = parents[a] == parents[b] || parents[b].is_some_and(|between| parents[between] == Some(a));
        let in_bulk = bulk[a] && bulk[b] && parents[b] != Some(a);
        let [a, b] = [a, b].map(|i| bodies[i].shape.placed(rest[i]));
        (two_apart && a.gap(b) < 0.5 * a.radius.min(b.radius)) || (in_bulk && a.gap(b) < a.radius.max(b.radius))
    };
    pairs.filter(is_close).collect()
}
