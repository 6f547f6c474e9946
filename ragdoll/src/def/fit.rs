//! Fitting shapes to a mesh.

use sinew_physanim::Placement;
use sinew_rig::{SkinnedMesh, Vertex};

use super::anatomy::upright_axes;
use super::{BodyDef, BodyPart, Capsule, RagdollDef, mass};
use crate::error::Error;
use crate::glam::{Quat, Vec3};

/// The share of a body's surface that may lie beyond each end of its box: a nose, a spike, a stray weight.
const OUTLIERS: f32 = 0.02;
/// The pelvis reaches below its skin by at most this fraction of its radius.
const SEAT_BULGE: f32 = 0.2;

/// A point of the surface in model space, and the area that it stands for.
type Sample = (Vec3, f32);

impl RagdollDef {
    /// The same ragdoll with each shape fitted to the part of the meshes that follows its body, and the total mass
    /// shared out anew. A body that no mesh follows keeps its shape. Rigid attachments (a sword, a cape) are left out
    /// where the body has skin of its own, except on the head.
    ///
    /// # Errors
    /// If a mesh is bound to a joint that this skeleton does not have.
    pub fn fitted(&self, meshes: &[SkinnedMesh]) -> Result<Self, Error> {
        let known = |mesh: &SkinnedMesh| mesh.skin().iter().all(|skin| skin.joint.index() < self.skeleton().len());
        Error::unless(meshes.iter().all(known), "meshes", "are skinned to joints that the skeleton lacks")?;
        if meshes.is_empty() {
            return Ok(self.clone());
        }
        let mut bodies = self.bodies_at(1.0);
        let rest = |i: usize| Placement::new(self.0.rest[i].position / self.0.scale, self.0.rest[i].rotation);
        let skin = self.sample(meshes.iter().filter(|mesh| mesh.skin().len() > 1));
        let rigid = self.sample(meshes.iter().filter(|mesh| mesh.skin().len() <= 1));
        for (i, ((body, mut samples), rigid)) in bodies.iter_mut().zip(skin).zip(rigid).enumerate() {
            if samples.is_empty() || body.part == BodyPart::Head {
                samples.extend(rigid);
            }
            let rest = rest(i);
            let shape = fit(body.part, body.shape.placed(rest), self.0.anatomy.axes, &samples);
            if let Some(shape) =
                shape.map(|shape| shape.placed(rest.inverse())).filter(|shape| super::is_valid_shape(*shape))
            {
                body.shape = shape;
            }
        }
        close_gaps(&mut bodies, self.map().parents(), rest);
        mass::share_out(&mut bodies, self.map().parents(), self.mass())?;
        Self::new(self.skeleton(), bodies)
    }

    /// Three points of each triangle, each given to the body that moves the nearest corner most. Weighting by area
    /// keeps a finely modelled face or hand from outvoting the plain surface around it.
    fn sample<'a>(&self, meshes: impl Iterator<Item = &'a SkinnedMesh>) -> Vec<Vec<Sample>> {
        let mut samples = vec![Vec::new(); self.bodies().len()];
        for mesh in meshes {
            let owner = |vertex: &Vertex| {
                let bodies = vertex.joints.map(|i| self.map().body_of(mesh.skin().get(usize::from(i))?.joint));
                let pull = |body| (0..4).filter(|i| bodies[*i] == Some(body)).map(|i| vertex.weights[i]).sum::<f32>();
                bodies.into_iter().flatten().filter(|b| pull(*b) > 0.2).max_by(|a, b| pull(*a).total_cmp(&pull(*b)))
            };
            let owners: Vec<Option<usize>> = mesh.vertices().iter().map(owner).collect();
            let positions = mesh.posed_positions(self.skeleton().rest_model());
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
                let area = (b - a).cross(c - a).length();
                for (corner, position) in triangle.iter().zip([a, b, c]) {
                    if let Some(body) = owners[*corner as usize].filter(|_| area > 0.0 && area.is_finite()) {
                        samples[body].push((position.lerp((a + b + c) / 3.0, 0.25), area));
                    }
                }
            }
        }
        samples
    }
}

/// A capsule for `samples`, in model space, where `guess` is the one that the body has now.
fn fit(part: BodyPart, guess: Capsule, upright: Quat, samples: &[Sample]) -> Option<Capsule> {
    if samples.len() < 6 {
        return None;
    }
    let trunk = matches!(part, BodyPart::Pelvis | BodyPart::Abdomen | BodyPart::Chest | BodyPart::Head);
    let bone = (guess.b - guess.a).normalize_or(upright * Vec3::Y);
    let axes = if trunk { upright } else { upright_axes(upright * Vec3::X, bone) };
    let [x, y, z] = Vec3::AXES.map(|axis| extent(samples, axes * axis));
    let (low, high) = (Vec3::new(x.0, y.0, z.0), Vec3::new(x.1, y.1, z.1));
    let (frame, half) = (Placement::new(axes * low.midpoint(high), axes), 0.5 * (high - low));
    let along = |radius: f32, inset: f32| {
        let end = Vec3::Y * (half.y - inset * radius).max(0.0);
        Capsule::new(-end, end, radius.max(0.25 * guess.radius)).placed(frame)
    };
    Some(match part {
        BodyPart::Pelvis => {
            // A flat one would hang between the legs, and sit on things that its skin is well clear of.
            let capsule = trunk_capsule(part, frame, half);
            let rise = (capsule.radius * (1.0 - SEAT_BULGE) - half.y).max(0.0);
            capsule.placed(Placement::at(axes * Vec3::Y * rise))
        }
        BodyPart::Abdomen | BodyPart::Chest => trunk_capsule(part, frame, half),
        BodyPart::Head => along(0.5 * (half.x + half.z), 0.8),
        // A foot must not reach below its sole.
        BodyPart::Foot(_) => along(half.z.min(0.5 * (half.x + half.z)), 0.8),
        BodyPart::Hand(_) => along(0.5 * (half.x + half.z), 0.8),
        // Long bones run into each other, so that no blade slips through an elbow.
        _ => along(0.5 * (half.x + half.z), 0.4),
    })
}

/// Where the samples begin and end along `axis`, outliers apart.
fn extent(samples: &[Sample], axis: Vec3) -> (f32, f32) {
    let mut sorted: Vec<(f32, f32)> = samples.iter().map(|(point, area)| (point.dot(axis), *area)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let skipped = OUTLIERS * sorted.iter().map(|sample| sample.1).sum::<f32>();
    let first = |samples: &mut dyn Iterator<Item = &(f32, f32)>| {
        let mut passed = 0.0;
        let mut inside = samples.skip_while(|sample| {
            passed += sample.1;
            passed < skipped
        });
        inside.next().map_or(0.0, |sample| sample.0)
    };
    (first(&mut sorted.iter()), first(&mut sorted.iter().rev()))
}

/// A capsule for a slice of the trunk that fills a box: `half` is across, up and front to back. Hips and chest lie across
/// the body unless they are taller than wide, which keeps a fallen character from rolling like a log; the abdomen
/// stands between them and reaches into both.
pub(super) fn trunk_capsule(part: BodyPart, frame: Placement, half: Vec3) -> Capsule {
    let across = part != BodyPart::Abdomen && half.x * 1.15 >= half.y;
    let (axis, long, short) = if across { (Vec3::X, half.x, half.y) } else { (Vec3::Y, half.y, half.x) };
    let radius = 0.5 * (half.z + short.clamp(half.z, 1.3 * half.z));
    let overlap = if part == BodyPart::Abdomen { (0.6 * radius).min(0.35 * long) } else { 0.0 };
    let end = axis * (long + overlap - radius).max(0.0);
    Capsule::new(-end, end, radius).placed(frame)
}

/// Makes each shape of the trunk and the head overlap the one below it, so that no blade passes through a waist or a
/// neck. `rest` has each body's frame.
pub(super) fn close_gaps(bodies: &mut [BodyDef], parents: &[Option<usize>], rest: impl Fn(usize) -> Placement) {
    for (child, parent) in parents.iter().enumerate().filter_map(|(child, parent)| Some((child, (*parent)?))) {
        let (upper, lower) = (bodies[child].shape, bodies[parent].shape.placed(rest(child).inverse() * rest(parent)));
        let missing = (upper.gap(lower) + 0.3 * upper.radius.min(lower.radius)).max(0.0);
        match bodies[child].part {
            BodyPart::Head | BodyPart::Abdomen => {
                let Capsule { a, b, .. } = &mut bodies[child].shape;
                let end = if a.distance(lower.center()) <= b.distance(lower.center()) { a } else { b };
                *end = end.move_towards(lower.center(), missing);
            }
            BodyPart::Chest => [child, parent].into_iter().for_each(|body| bodies[body].shape.radius += 0.5 * missing),
            _ => {}
        }
    }
}

#[test]
fn a_flat_pelvis_does_not_hang_between_the_legs() {
    let rim = |i: u8| Quat::from_rotation_y(f32::from(i)) * Vec3::new(0.25, 0.38 + 0.1 * f32::from(i % 2), 0.0);
    let samples: Vec<Sample> = (0..100).map(|i| (rim(i), 1.0)).collect();
    let capsule = fit(BodyPart::Pelvis, Capsule::new(Vec3::ZERO, Vec3::X, 0.1), Quat::IDENTITY, &samples).unwrap();
    assert!((0.32..0.38).contains(&capsule.bottom()) && capsule.radius > 0.23, "{capsule:?}");
}
