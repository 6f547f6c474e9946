//! The weapons and shields that a character's file puts in its hands, measured from their meshes.

use super::body::Mount;
use crate::{Error, Form, Item, ItemMesh};
use sinew_rig::glam::{Mat3, Quat, Vec3};
use sinew_rig::{Model, Side, SkinnedMesh, Transform};

/// A rigid mesh in a hand is a prop if it is longer than this many arm lengths, and otherwise part of the hand.
const SHORTEST: f32 = 0.8;
/// A prop whose width is over this fraction of its length is a shield.
const SHIELD_WIDTH: f32 = 0.6;
/// Words in the name of a mesh that is held in both hands: near one end, or as a pole.
const TWO_HANDED: [&str; 4] = ["2h", "two", "great", "claymore"];
const POLE: [&str; 5] = ["spear", "staff", "lance", "pole", "halberd"];

#[derive(Clone, Debug)]
pub struct Prop {
    pub mesh: SkinnedMesh,
    pub side: Side,
    /// Its own space, laid out as an item's.
    pub mount: Mount,
    pub is_shield: bool,
    /// From the grip to the point, or a shield's radius, in metres.
    length: f32,
    /// Half the width of a blade, or a shield's thickness, in metres.
    girth: f32,
}

/// The hand that holds `mesh`, if it is a prop.
pub fn holder(model: &Model, mesh: &SkinnedMesh) -> Option<Side> {
    let (Some(humanoid), [only]) = (&model.humanoid, mesh.skin()) else { return None };
    let rest = model.skeleton.rest_model();
    let side: Side =
        Side::BOTH.into_iter().find(|&side| model.skeleton.is_within(only.joint, humanoid.arm(side)[2]))?;
    let bounds = |(low, high): (Vec3, Vec3), point: Vec3| (low.min(point), high.max(point));
    let (low, high) = mesh.posed_positions(rest).into_iter().fold((Vec3::MAX, Vec3::MIN), bounds);
    let [shoulder, _, wrist] = humanoid.arm(side).map(|joint| rest.position(joint));
    (low.distance(high) > SHORTEST * shoulder.distance(wrist)).then_some(side)
}

/// Takes the props out of the model's meshes. A weapon shows where its fist really is, which corrects `fists`.
pub fn take(model: &mut Model, fists: &mut [Mount; 2]) -> Vec<Prop> {
    let mut props: Vec<Prop> = Vec::new();
    for mesh in std::mem::take(&mut model.meshes) {
        match holder(model, &mesh) {
            Some(side) => props.push(Prop::measure(model, mesh, side, fists[side as usize])),
            None => model.meshes.push(mesh),
        }
    }
    for prop in props.iter().rev().filter(|prop| !prop.is_shield) {
        fists[prop.side as usize] = prop.mount;
    }
    props
}

/// The direction in which `points` about the origin spread most, by power iteration.
fn principal_axis(points: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
    let spread: Mat3 = points.clone().map(|p| Mat3::from_cols(p * p.x, p * p.y, p * p.z)).sum();
    let furthest: Vec3 = points.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or(Vec3::Y);
    (0..32).fold(furthest.normalize_or(Vec3::Y), |axis, _| (spread * axis).normalize_or(axis))
}

/// The least and the greatest extent of `points` along `axis`.
fn extent(points: &[Vec3], axis: Vec3) -> [f32; 2] {
    points.iter().fold([f32::MAX, f32::MIN], |[low, high], point| [low.min(point.dot(axis)), high.max(point.dot(axis))])
}

impl Prop {
    fn measure(model: &Model, mesh: SkinnedMesh, side: Side, fist: Mount) -> Self {
        let rest = model.skeleton.rest_model();
        let fist: Transform = fist.on(rest.affine(fist.joint));
        let points: Vec<Vec3> = mesh.posed_positions(rest);
        let mean: Vec3 = points.iter().sum::<Vec3>() / points.len() as f32;
        let long: Vec3 = principal_axis(points.iter().map(|&point| point - mean));
        let wide: Vec3 = principal_axis(points.iter().map(|&point| (point - mean).reject_from_normalized(long)));
        let wide: Vec3 = wide.reject_from_normalized(long).normalize_or(long.any_orthonormal_vector());
        let axes: [Vec3; 3] = [long, wide, long.cross(wide)];
        let spans: [f32; 3] = axes.map(|axis| extent(&points, axis)).map(|[low, high]| high - low);
        let centre: Vec3 = axes.into_iter().map(|axis| axis * 0.5 * extent(&points, axis).iter().sum::<f32>()).sum();
        let frame = |origin: Vec3, y: Vec3, z: Vec3| {
            Transform::new(origin, Quat::from_mat3(&Mat3::from_cols(y.cross(z), y, z)))
        };

        let is_shield: bool = spans[1] > SHIELD_WIDTH * spans[0];
        let (place, length, girth) = if is_shield {
            let face: Vec3 = axes[2] * axes[2].dot(centre - fist.translation).signum();
            (frame(centre, long, face), 0.25 * (spans[0] + spans[1]), 0.5 * spans[2])
        } else {
            let along: Vec3 = long * long.dot(centre - fist.translation).signum();
            // The joint of a rigid mesh is usually where it is gripped, and is nearer the truth than our guess at the fist.
            let joint: Vec3 = rest.position(mesh.skin()[0].joint);
            let is_hand: bool = model.humanoid.as_ref().is_some_and(|roles| roles.role(mesh.skin()[0].joint).is_some());
            let grip: Vec3 =
                if is_hand || joint.distance(fist.translation) > 0.2 * spans[0] { fist.translation } else { joint };
            let origin: Vec3 = grip + (mean - grip).reject_from_normalized(along);
            let length: f32 = extent(&points, along)[1] - origin.dot(along);
            let outer: Vec<Vec3> =
                points.iter().copied().filter(|&point| (point - origin).dot(along) > 0.5 * length).collect();
            let [low, high] = extent(&outer, wide);
            let edge: Vec3 = (fist.rotation * Vec3::Z).reject_from_normalized(along).normalize_or(wide);
            (frame(origin, along, edge), length, (0.35 * (high - low)).clamp(0.01 * length, 0.06 * length))
        };
        Self {
            mount: Mount::at_rest(&model.skeleton, mesh.skin()[0].joint, place),
            mesh,
            side,
            is_shield,
            length,
            girth,
        }
    }

    fn is_named(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.mesh.name().to_lowercase().contains(word))
    }

    /// Whether it could be `item`.
    fn suits(&self, item: &Item) -> bool {
        match (&item.form, item.second_hand()) {
            (Form::Shield { .. }, _) => self.is_shield,
            (Form::Weapon { .. }, _) if self.is_shield || self.is_named(&["bow", "gun", "rifle"]) => false,
            (Form::Weapon { .. }, Some([_, to])) => self.is_named(if to > 0.0 { &POLE } else { &TWO_HANDED }),
            (Form::Weapon { .. }, None) => !self.is_named(&TWO_HANDED) && !self.is_named(&POLE),
            _ => false,
        }
    }

    /// Gives `item` this prop's size.
    pub fn resize(&self, item: &mut Item) {
        match &mut item.form {
            Form::Shield { radius, thickness } => {
                (*radius, *thickness) = (self.length, self.girth.max(0.02 * self.length))
            }
            Form::Weapon { parts, .. } => {
                let own: f32 = parts.iter().map(|part| part.from.y.max(part.to.y)).fold(1e-3, f32::max);
                let stretch: f32 = (self.length - self.girth) / own;
                for part in parts {
                    (part.from.y, part.to.y, part.radius) = (part.from.y * stretch, part.to.y * stretch, self.girth);
                }
            }
            _ => {}
        }
    }
}

/// The prop that stands for `item` in the hand on `side`. `only_loadout` is whether the item is never put away.
pub fn find<'a>(props: &'a [Prop], item: &Item, side: Side, only_loadout: bool) -> Result<Option<&'a Prop>, Error> {
    let mut in_hand = props.iter().filter(|prop| prop.side == side);
    match &item.mesh {
        ItemMesh::Any if only_loadout => {
            Ok(in_hand.filter(|prop| prop.suits(item)).min_by_key(|prop| !prop.is_named(&["round"])))
        }
        ItemMesh::Named(name) if !only_loadout => Err(Error::new(format!(
            "`{}` is the mesh `{name}`, which cannot be put away for another loadout",
            item.name
        ))),
        ItemMesh::Named(name) => match in_hand.find(|prop| prop.mesh.name() == name) {
            Some(prop) if prop.is_shield == matches!(item.form, Form::Shield { .. }) => Ok(Some(prop)),
            Some(_) => Err(Error::new(format!("the mesh `{name}` has not the shape of `{}`", item.name))),
            None => {
                Err(Error::new(format!("`{}` is to be the mesh `{name}`, and that hand holds no such mesh", item.name)))
            }
        },
        _ => Ok(None),
    }
}
