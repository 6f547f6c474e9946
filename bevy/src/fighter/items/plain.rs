//! Plain shapes for the items and missiles that the game does not draw.

use super::{HeldItem, Missile};
use crate::ToBevy;
use bevy::prelude::*;
use sinew_fighter::{Form, Part, Section};
use std::f32::consts::FRAC_PI_2;

/// In metres.
const ARROW_LENGTH: f32 = 0.7;
const ARROW_RADIUS: f32 = 0.006;
const BOW_LENGTH: f32 = 1.2;
const BOW_RADIUS: f32 = 0.012;
const GRENADE_RADIUS: f32 = 0.05;

/// A blade's thickness over its width.
const BLADE_FLATNESS: f32 = 0.25;

/// Shared by all items, and stretched for each.
pub(crate) struct Parts {
    /// A metre long, with a radius of a metre.
    cylinder: Handle<Mesh>,
    sphere: Handle<Mesh>,
    steel: Handle<StandardMaterial>,
    wood: Handle<StandardMaterial>,
}

type Piece = (Mesh3d, MeshMaterial3d<StandardMaterial>, Transform);

impl Parts {
    fn material(&self, is_steel: bool) -> MeshMaterial3d<StandardMaterial> {
        MeshMaterial3d(if is_steel { self.steel.clone() } else { self.wood.clone() })
    }

    fn rod(&self, from: Vec3, to: Vec3, radius: f32, is_steel: bool) -> Piece {
        let rotation: Quat = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        let place =
            Transform { translation: from.midpoint(to), rotation, scale: Vec3::new(radius, from.distance(to), radius) };
        (Mesh3d(self.cylinder.clone()), self.material(is_steel), place)
    }

    fn ball(&self, center: Vec3, radius: f32, is_steel: bool) -> Piece {
        let place: Transform = Transform::from_translation(center).with_scale(Vec3::splat(radius));
        (Mesh3d(self.sphere.clone()), self.material(is_steel), place)
    }

    fn weapon(&self, parts: &[Part]) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        for part in parts {
            let (from, to, is_steel) = (part.from.to_bevy(), part.to.to_bevy(), part.section != Section::Haft);
            let rod: Option<Piece> = (from != to).then(|| self.rod(from, to, part.radius, is_steel));
            let is_sharp: bool = is_steel && part.section != Section::Blunt;
            for (mesh, material, mut place) in rod.into_iter().chain([self.ball(to, part.radius, is_steel)]) {
                place.scale.x *= if is_sharp { BLADE_FLATNESS } else { 1.0 };
                pieces.push((mesh, material, place));
            }
        }
        // A blade starts above the fist, and gets a guard there and a grip below.
        if let Some(lowest) = parts.iter().min_by(|a, b| a.from.y.total_cmp(&b.from.y)).filter(|part| part.from.y > 0.0)
        {
            let (top, radius) = (lowest.from.to_bevy(), 0.6 * lowest.radius);
            pieces.extend([
                self.rod(-top, top, radius, false),
                self.rod(top - Vec3::Z * top.y, top + Vec3::Z * top.y, radius, true),
            ]);
        }
        pieces
    }

    fn item(&self, form: &Form) -> Vec<Piece> {
        match *form {
            Form::Weapon { ref parts, .. } => self.weapon(parts),
            Form::Shield { radius, thickness } => {
                let (mesh, material, place) = self.rod(Vec3::ZERO, Vec3::Y * thickness, radius, false);
                let disc: Transform =
                    place.with_translation(Vec3::ZERO).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
                vec![(mesh, material, disc), self.ball(Vec3::ZERO, 0.2 * radius, true)]
            }
            Form::Bow { .. } => {
                let [top, bottom] = [0.5, -0.5].map(|end| BOW_LENGTH * Vec3::new(0.0, end, -0.12));
                let limbs = [top, bottom].map(|tip| self.rod(Vec3::ZERO, tip, BOW_RADIUS, false));
                limbs.into_iter().chain([self.rod(top, bottom, 0.2 * BOW_RADIUS, true)]).collect()
            }
            Form::Grenade { .. } => vec![self.ball(Vec3::ZERO, GRENADE_RADIUS, true)],
            _ => Vec::new(),
        }
    }
}

pub(crate) fn add_plain_meshes(
    bare: Query<
        (Entity, AnyOf<(&HeldItem, &Missile)>),
        (Or<(Added<HeldItem>, Added<Missile>)>, Without<Children>, Without<Mesh3d>, Without<WorldAssetRoot>),
    >,
    mut meshes: If<ResMut<Assets<Mesh>>>,
    mut materials: If<ResMut<Assets<StandardMaterial>>>,
    mut parts: Local<Option<Parts>>,
    mut commands: Commands,
) {
    for (entity, shown) in &bare {
        let parts: &Parts = parts.get_or_insert_with(|| Parts {
            cylinder: meshes.add(Cylinder::new(1.0, 1.0)),
            sphere: meshes.add(Sphere::new(1.0).mesh().uv(12, 8)),
            steel: materials
                .add(StandardMaterial { perceptual_roughness: 0.35, ..Color::srgb(0.72, 0.75, 0.8).into() }),
            wood: materials.add(Color::srgb(0.42, 0.26, 0.14)),
        });
        let pieces: Vec<Piece> = match shown {
            (Some(held), _) => parts.item(&held.item.form),
            (_, Some(Missile::Arrow)) => vec![parts.rod(Vec3::ZERO, Vec3::Z * ARROW_LENGTH, ARROW_RADIUS, false)],
            _ => vec![parts.ball(Vec3::ZERO, GRENADE_RADIUS, true)],
        };
        commands.entity(entity).try_insert(Children::spawn(SpawnIter(pieces.into_iter())));
    }
}
