//! What the gear looks like. Their sizes are those that the traces use.

use super::{Color, Finish, Mesh, Scene};
use crate::gear::{BLADE, BLADE_RADIUS, SHIELD_DEPTH, SHIELD_RADIUS};
use sinew_rig::glam::{Affine3A, Mat4, Quat, Vec2, Vec3, vec3};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

const WHITE: Color = [1.0; 4];
const STEEL: Color = [0.75, 0.78, 0.82, 1.0];
const BRASS: Color = [0.7, 0.45, 0.12, 1.0];
const WOOD: Color = [0.3, 0.14, 0.04, 1.0];
const FEATHER: Color = [0.9, 0.85, 0.75, 1.0];
/// The upper end of the bow's string, in the bow's space.
const NOCK: Vec3 = vec3(0.0, 0.6, -0.16);
const LEATHER: Color = [0.06, 0.025, 0.012, 1.0];

#[derive(Debug)]
pub struct GearLook {
    sword: Arc<Mesh>,
    board: Arc<Mesh>,
    fittings: Arc<Mesh>,
    bow: Arc<Mesh>,
    arrow: Arc<Mesh>,
    quiver: Arc<Mesh>,
    grenade: Arc<Mesh>,
}

impl GearLook {
    pub fn new() -> Self {
        // The shield is turned about Y, then laid to face +Z.
        let facing = Affine3A::from_rotation_x(FRAC_PI_2);
        let lathe = |profile: &[(f32, f32)]| Mesh::lathe(&profile.iter().copied().map(Vec2::from).collect::<Vec<_>>());
        let (r, d) = (SHIELD_RADIUS, SHIELD_DEPTH);
        let board = Mesh::default().with(Mesh::cylinder(-0.6 * d, 0.6 * d, r - 0.01), facing, WHITE).with(
            lathe(&[(0.2, 0.65 * d), (0.15, 0.65 * d)]),
            facing,
            [0.12, 0.12, 0.12, 1.0],
        );
        let fittings = Mesh::default()
            .with(lathe(&[(r - 0.025, -d), (r, -d), (r, d), (r - 0.025, d), (r - 0.025, -d)]), facing, STEEL)
            .with(lathe(&[(0.08, 0.0), (0.075, d), (0.05, 1.5 * d), (0.0, 1.8 * d)]), facing, STEEL)
            .with(Mesh::cuboid(vec3(0.012, 0.07, 0.008)), Affine3A::from_translation(Vec3::Z * -0.07), LEATHER);
        let post = |fittings: Mesh, y: f32| {
            fittings.with(
                Mesh::cuboid(vec3(0.012, 0.008, 0.035)),
                Affine3A::from_translation(vec3(0.0, y, -0.04)),
                LEATHER,
            )
        };
        let quiver = Mesh::default().with(Mesh::cylinder(-0.5, -0.08, 0.045), Affine3A::IDENTITY, LEATHER);
        let quiver = [-0.02, 0.0, 0.02].into_iter().fold(quiver, |quiver, x| {
            let down = Affine3A::from_scale(vec3(1.0, -0.7, 1.0));
            quiver.with(arrow(), Affine3A::from_translation(vec3(x, 0.04, x.abs() - 0.01)) * down, FEATHER)
        });
        Self {
            bow: Arc::new(bow()),
            arrow: Arc::new(arrow()),
            quiver: Arc::new(quiver),
            grenade: Arc::new(Mesh::capsule(0.01, 0.055)),
            sword: Arc::new(sword()),
            board: Arc::new(board),
            fittings: Arc::new([-0.07, 0.07].into_iter().fold(fittings, post)),
        }
    }

    pub fn sword(&self, scene: &mut Scene, world: Mat4) {
        scene.add(&self.sword, world, WHITE, Finish::Metal);
    }

    /// A bow whose string is at rest, or pulled to a point in world space.
    pub fn bow(&self, scene: &mut Scene, world: Mat4, pulled_to: Option<Vec3>) {
        scene.add(&self.bow, world, WHITE, Finish::Plastic);
        let middle = pulled_to.unwrap_or(world.transform_point3(NOCK.with_y(0.0)));
        for end in [NOCK, NOCK.with_y(-NOCK.y)] {
            scene.glow.line(world.transform_point3(end), middle, 0.005, FEATHER);
        }
    }

    /// An arrow 0.8 m long, from its tail along a unit vector.
    pub fn arrow(&self, scene: &mut Scene, tail: Vec3, heading: Vec3) {
        scene.add(
            &self.arrow,
            Mat4::from_rotation_translation(Quat::from_rotation_arc(Vec3::Y, heading), tail),
            WHITE,
            Finish::Matte,
        );
    }

    /// A quiver behind the right hip, given that hip with the model's axes.
    pub fn quiver(&self, scene: &mut Scene, hip: Mat4) {
        let hang = Mat4::from_rotation_translation(Quat::from_rotation_x(0.55), vec3(-0.1, 0.2, -0.06));
        scene.add(&self.quiver, hip * hang, WHITE, Finish::Matte);
    }

    pub fn grenade(&self, scene: &mut Scene, centre: Vec3) {
        scene.add(&self.grenade, Mat4::from_translation(centre), [0.45, 0.06, 0.02, 1.0], Finish::Plastic);
    }

    pub fn shield(&self, scene: &mut Scene, world: Mat4, paint: Color) {
        scene.add(&self.board, world, paint, Finish::Matte);
        scene.add(&self.fittings, world, WHITE, Finish::Metal);
    }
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
    let cone = |points: [(f32, f32); 3]| Mesh::lathe(&points.map(Vec2::from));
    Mesh::default()
        .with(Mesh::cylinder(0.0, 0.74, 0.006), Affine3A::IDENTITY, WOOD)
        .with(cone([(0.0, 0.73), (0.015, 0.74), (0.0, 0.8)]), Affine3A::IDENTITY, STEEL)
        .with(cone([(0.0, 0.03), (0.02, 0.02), (0.0, 0.16)]), Affine3A::IDENTITY, FEATHER)
}

fn sword() -> Mesh {
    let section =
        |y: f32, width: f32| [vec3(0.0, y, width), vec3(0.006, y, 0.0), vec3(0.0, y, -width), vec3(-0.006, y, 0.0)];
    let (base, shoulder) = (section(BLADE.start, BLADE_RADIUS * 1.2), section(BLADE.end - 0.08, BLADE_RADIUS * 0.9));
    let mut blade = Mesh::default();
    for (i, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        blade.polygon(&[base[i], base[next], shoulder[next], shoulder[i]]);
        blade.polygon(&[shoulder[i], shoulder[next], Vec3::Y * BLADE.end]);
    }
    let up = |y: f32| Affine3A::from_translation(Vec3::Y * y);
    Mesh::default()
        .with(blade, up(0.0), STEEL)
        .with(Mesh::capsule(0.08, 0.012), up(BLADE.start - 0.008) * Affine3A::from_rotation_x(FRAC_PI_2), BRASS)
        .with(Mesh::cylinder(-0.08, BLADE.start, 0.014), up(0.0), LEATHER)
        .with(Mesh::capsule(0.0, 0.023), up(-0.09), BRASS)
}
