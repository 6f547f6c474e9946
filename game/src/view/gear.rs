//! What items look like. A weapon and a shield have the sizes that the traces use.

use super::{Color, Finish, Mesh, Scene};
use sinew_fighter::{Form, Item, Part, Section};
use sinew_rig::glam::{Affine3A, Mat4, Quat, Vec2, Vec3, vec3};
use std::f32::consts::FRAC_PI_2;
use std::sync::{Arc, LazyLock};

const WHITE: Color = [1.0; 4];
const STEEL: Color = [0.75, 0.78, 0.82, 1.0];
const BRASS: Color = [0.7, 0.45, 0.12, 1.0];
const WOOD: Color = [0.3, 0.14, 0.04, 1.0];
const FEATHER: Color = [0.9, 0.85, 0.75, 1.0];
const LEATHER: Color = [0.06, 0.025, 0.012, 1.0];
/// The upper end of a man's bowstring, in the bow's space.
const NOCK: Vec3 = vec3(0.0, 0.6, -0.16);
/// A man's arrow, in metres.
pub const ARROW_LENGTH: f32 = 0.8;

/// These are a man's, and are scaled as they are drawn.
static BOW: LazyLock<Arc<Mesh>> = LazyLock::new(|| bow().into());
static ARROW: LazyLock<Arc<Mesh>> = LazyLock::new(|| arrow().into());
static QUIVER: LazyLock<Arc<Mesh>> = LazyLock::new(|| quiver().into());
static GRENADE: LazyLock<Arc<Mesh>> = LazyLock::new(|| Mesh::capsule(0.01, 0.055).into());

/// One item, for a fighter of one size.
#[derive(Debug)]
pub struct ItemLook {
    pub item: Item,
    /// Its owner's height over a man's.
    pub size: f32,
    metal: Option<Arc<Mesh>>,
    /// A shield's board, which takes its owner's paint.
    board: Option<Arc<Mesh>>,
}

impl ItemLook {
    /// `item` is at its owner's size already.
    pub fn new(item: &Item, size: f32) -> Self {
        let (metal, board) = match &item.form {
            Form::Weapon { parts, second_hand } => (Some(weapon(parts, *second_hand, size)), None),
            &Form::Shield { radius, thickness } => {
                (Some(fittings(radius, thickness, size)), Some(board(radius, thickness)))
            }
            _ => (None, None),
        };
        Self { item: item.clone(), size, metal: metal.map(Arc::new), board: board.map(Arc::new) }
    }

    /// Draws it at a place in world space. A bow's string is at rest, or has an arrow on it and is pulled to a point.
    pub fn draw(&self, scene: &mut Scene, world: Mat4, paint: Color, pulled_to: Option<Vec3>) {
        self.metal.iter().for_each(|mesh| scene.add(mesh, world, WHITE, Finish::Metal));
        self.board.iter().for_each(|mesh| scene.add(mesh, world, paint, Finish::Matte));
        let (grip, world) = (world.w_axis.truncate(), world * Mat4::from_scale(Vec3::splat(self.size)));
        match self.item.form {
            Form::Grenade { .. } => draw_grenade(scene, grip, self.size),
            Form::Bow { .. } => {
                scene.add(&BOW, world, WHITE, Finish::Plastic);
                let middle: Vec3 = pulled_to.unwrap_or(world.transform_point3(NOCK.with_y(0.0)));
                for end in [NOCK, NOCK.with_y(-NOCK.y)] {
                    scene.glow.line(world.transform_point3(end), middle, 0.005 * self.size, FEATHER);
                }
                pulled_to.inspect(|&tail| draw_arrow(scene, tail, (grip - tail).normalize_or(Vec3::Y), self.size));
            }
            _ => {}
        }
    }
}

/// An arrow from its tail along a unit vector, for an archer `size` times as tall as a man.
pub fn draw_arrow(scene: &mut Scene, tail: Vec3, heading: Vec3, size: f32) {
    let place =
        Mat4::from_scale_rotation_translation(Vec3::splat(size), Quat::from_rotation_arc(Vec3::Y, heading), tail);
    scene.add(&ARROW, place, WHITE, Finish::Matte);
}

/// A quiver behind the right hip, given that hip with the model's axes.
pub fn draw_quiver(scene: &mut Scene, hip: Mat4, size: f32) {
    let hang = Mat4::from_rotation_translation(Quat::from_rotation_x(0.55), vec3(-0.1, 0.2, -0.06));
    scene.add(&QUIVER, hip * Mat4::from_scale(Vec3::splat(size)) * hang, WHITE, Finish::Matte);
}

pub fn draw_grenade(scene: &mut Scene, centre: Vec3, size: f32) {
    let place = Mat4::from_translation(centre) * Mat4::from_scale(Vec3::splat(size));
    scene.add(&GRENADE, place, [0.45, 0.06, 0.02, 1.0], Finish::Plastic);
}

fn lathe(profile: &[(f32, f32)]) -> Mesh {
    Mesh::lathe(&profile.iter().copied().map(Vec2::from).collect::<Vec<_>>())
}

/// A shield is turned about Y, and then laid to face +Z.
fn facing() -> Affine3A {
    Affine3A::from_rotation_x(FRAC_PI_2)
}

fn board(radius: f32, thickness: f32) -> Mesh {
    let (half, ring) =
        (0.3 * thickness, lathe(&[(0.69 * radius, 0.33 * thickness), (0.52 * radius, 0.33 * thickness)]));
    let disc: Mesh = Mesh::cylinder(-half, half, 0.965 * radius);
    Mesh::default().with(disc, facing(), WHITE).with(ring, facing(), [0.12, 0.12, 0.12, 1.0])
}

/// A shield's rim, boss and handle.
fn fittings(radius: f32, thickness: f32, size: f32) -> Mesh {
    let (inner, half, boss) = (0.914 * radius, 0.5 * thickness, 0.27 * radius);
    let rim: Mesh = lathe(&[(inner, -half), (radius, -half), (radius, half), (inner, half), (inner, -half)]);
    let boss: Mesh = lathe(&[(boss, 0.0), (0.94 * boss, half), (0.62 * boss, 1.5 * half), (0.0, 1.8 * half)]);
    let bar = (vec3(0.012, 0.07, 0.008), Vec3::Z * -0.07);
    let [low, high] = [-0.07, 0.07].map(|y| (vec3(0.012, 0.008, 0.035), vec3(0.0, y, -0.04)));
    [bar, low, high]
        .into_iter()
        .fold(Mesh::default().with(rim, facing(), STEEL).with(boss, facing(), STEEL), |mesh, (half, at)| {
            mesh.with(Mesh::cuboid(half * size), Affine3A::from_translation(at * size), LEATHER)
        })
}

/// Each part as what it is, and a hilt where there is no haft to hold.
fn weapon(parts: &[Part], second_hand: Option<[f32; 2]>, size: f32) -> Mesh {
    let mut mesh: Mesh = Mesh::default();
    for &Part { section, from, to, radius } in parts {
        let (along, length) = ((to - from).normalize_or(Vec3::Y), from.distance(to));
        let base = Affine3A::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, along), from);
        let middle: Affine3A = base * Affine3A::from_translation(Vec3::Y * length / 2.0);
        let ends_an_edge = |other: &Part| other.section == Section::Edge && other.to.distance(to) < radius;
        mesh = match section {
            Section::Edge => mesh.with(blade(length + radius, radius), base, STEEL),
            Section::Tip if parts.iter().any(ends_an_edge) => mesh,
            Section::Haft => mesh.with(Mesh::capsule(length / 2.0, radius), middle, WOOD),
            _ => mesh.with(Mesh::capsule(length / 2.0, radius), middle, STEEL),
        };
    }
    if parts.iter().any(|part| part.section == Section::Haft) {
        return mesh;
    }
    let guard: f32 = parts.iter().map(|part| part.from.y.min(part.to.y)).fold(f32::MAX, f32::min);
    let pommel: f32 = second_hand.map_or(0.0, |[lowest, _]| lowest.min(0.0)) - 0.08 * size;
    let (up, width) = (|y: f32| Affine3A::from_translation(Vec3::Y * y), parts.first().map_or(0.0, |part| part.radius));
    mesh.with(Mesh::capsule((3.6 * width).min(0.12 * size), 0.012 * size), up(guard - 0.008 * size) * facing(), BRASS)
        .with(Mesh::cylinder(pommel, guard, 0.014 * size), up(0.0), LEATHER)
        .with(Mesh::capsule(0.0, 0.023 * size), up(pommel - 0.01 * size), BRASS)
}

/// A flat blade along +Y with its edges toward ±Z, `half_width` to each side.
fn blade(length: f32, half_width: f32) -> Mesh {
    let ridge: f32 = 0.27 * half_width;
    let section =
        |y: f32, width: f32| [vec3(0.0, y, width), vec3(ridge, y, 0.0), vec3(0.0, y, -width), vec3(-ridge, y, 0.0)];
    let (base, shoulder) =
        (section(0.0, 1.2 * half_width), section((length - 3.6 * half_width).max(0.0), 0.9 * half_width));
    let mut blade: Mesh = Mesh::default();
    for (i, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        blade.polygon(&[base[i], base[next], shoulder[next], shoulder[i]]);
        blade.polygon(&[shoulder[i], shoulder[next], Vec3::Y * length]);
    }
    blade
}

fn bow() -> Mesh {
    let point = |i: i32| vec3(0.0, NOCK.y * i as f32 / 6.0, NOCK.z * (i as f32 / 6.0).powi(2));
    (-6..6).fold(Mesh::default(), |bow, i| {
        let (from, to) = (point(i), point(i + 1));
        let place = Affine3A::from_rotation_translation(
            Quat::from_rotation_arc(Vec3::Y, (to - from).normalize()),
            from.midpoint(to),
        );
        bow.with(Mesh::capsule(from.distance(to) / 2.0, 0.018 - 0.016 * from.midpoint(to).y.abs()), place, WOOD)
    })
}

fn arrow() -> Mesh {
    Mesh::default()
        .with(Mesh::cylinder(0.0, 0.74, 0.006), Affine3A::IDENTITY, WOOD)
        .with(lathe(&[(0.0, 0.73), (0.015, 0.74), (0.0, ARROW_LENGTH)]), Affine3A::IDENTITY, STEEL)
        .with(lathe(&[(0.0, 0.03), (0.02, 0.02), (0.0, 0.16)]), Affine3A::IDENTITY, FEATHER)
}

fn quiver() -> Mesh {
    let tube: Mesh = Mesh::default().with(Mesh::cylinder(-0.5, -0.08, 0.045), Affine3A::IDENTITY, LEATHER);
    [-0.02, 0.0, 0.02].into_iter().fold(tube, |quiver, x: f32| {
        let down = Affine3A::from_scale(vec3(1.0, -0.7, 1.0));
        quiver.with(arrow(), Affine3A::from_translation(vec3(x, 0.04, x.abs() - 0.01)) * down, FEATHER)
    })
}
