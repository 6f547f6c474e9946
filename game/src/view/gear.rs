//! What the sword and the shield look like. Their sizes are those that the traces use.

use super::{Color, Finish, Mesh, Scene};
use crate::gear::{BLADE, BLADE_RADIUS, SHIELD_DEPTH, SHIELD_RADIUS};
use sinew_rig::glam::{Affine3A, Mat4, Vec2, Vec3, vec3};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

const WHITE: Color = [1.0; 4];
const STEEL: Color = [0.75, 0.78, 0.82, 1.0];
const BRASS: Color = [0.7, 0.45, 0.12, 1.0];
const LEATHER: Color = [0.06, 0.025, 0.012, 1.0];

#[derive(Debug)]
pub struct GearLook {
    sword: Arc<Mesh>,
    board: Arc<Mesh>,
    fittings: Arc<Mesh>,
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
        Self {
            sword: Arc::new(sword()),
            board: Arc::new(board),
            fittings: Arc::new([-0.07, 0.07].into_iter().fold(fittings, post)),
        }
    }

    pub fn sword(&self, scene: &mut Scene, world: Mat4) {
        scene.add(&self.sword, world, WHITE, Finish::Metal);
    }

    pub fn shield(&self, scene: &mut Scene, world: Mat4, paint: Color) {
        scene.add(&self.board, world, paint, Finish::Matte);
        scene.add(&self.fittings, world, WHITE, Finish::Metal);
    }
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
