//! What the arena's props, traps, power-ups and guns look like.

use super::Arena;
use super::props::{BARREL, SIZE, Stuff};
use super::traps::{BAR, HEAD, Movement};
use crate::TICK;
use crate::view::{Color, Finish, Mesh, Scene};
use sinew_combat::PowerUp;
use sinew_rig::glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use sinew_rig::{Side, Transform};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

const WHITE: Color = [1.0; 4];
const DARK: Color = [0.03, 0.03, 0.035, 1.0];
const STEEL: Color = [0.5, 0.53, 0.58, 1.0];
const WARNING: Color = [0.9, 0.6, 0.02, 1.0];
const BEAM: Color = [0.3, 0.8, 1.0, 0.55];

/// A power-up's name and colour.
pub(super) fn power_up(kind: PowerUp) -> (&'static str, Color) {
    match kind {
        PowerUp::Speed => ("Speed", [0.05, 0.9, 0.9, 1.0]),
        PowerUp::Strength => ("Strength", [0.2, 1.0, 0.1, 1.0]),
        _ => ("Damage", [1.0, 0.1, 0.7, 1.0]),
    }
}

pub(super) struct Look {
    cube: Arc<Mesh>,
    ball: Arc<Mesh>,
    /// Along Z, from -1 to 1, of radius 1.
    rod: Arc<Mesh>,
    barrel: Arc<Mesh>,
    gun: Arc<Mesh>,
    /// Every prop and then every gun, at the end of the last two ticks.
    moved: [Vec<Transform>; 2],
}

impl Look {
    pub fn new(arena: &Arena) -> Self {
        let (along_z, up) = (Affine3A::from_rotation_x(FRAC_PI_2), Affine3A::IDENTITY);
        let barrel = Mesh::default().with(Mesh::cylinder(-BARREL, BARREL, SIZE), up, [0.7, 0.03, 0.02, 1.0]);
        let above = Affine3A::from_translation(Vec3::Y * 0.08) * along_z;
        let gun = Mesh::default()
            .with(Mesh::cylinder(-0.05, 0.06, 0.018), up, DARK)
            .with(Mesh::capsule(0.1, 0.055), above, STEEL)
            .with(Mesh::cylinder(0.1, 0.3, 0.025), above, DARK);
        let mut look = Self {
            cube: Mesh::cuboid(Vec3::ONE).into(),
            ball: Mesh::capsule(0.0, 1.0).into(),
            rod: Mesh::default().with(Mesh::cylinder(-1.0, 1.0, 1.0), along_z, WHITE).into(),
            barrel: barrel.with(Mesh::cylinder(-0.08, 0.08, SIZE + 0.005), up, WARNING).into(),
            gun: [0.17, 0.23, 0.29]
                .into_iter()
                .fold(gun, |gun, z| gun.with(Mesh::cylinder(z, z + 0.02, 0.06), above, BEAM))
                .into(),
            moved: Default::default(),
        };
        look.note(arena);
        look.note(arena);
        look
    }

    /// Takes in the tick that the arena has just played.
    pub fn note(&mut self, arena: &Arena) {
        let props = arena.props.iter().map(|prop| &arena.game.world.bodies[prop.body]);
        let guns = arena.game.fight.fighters().map(|fighter| {
            let (hand, fist) = fighter.kind().fist(Side::Right);
            fighter.root()
                * Transform::from_affine(fighter.model_pose().affine(hand) * fist.to_affine()).with_scale(Vec3::ONE)
        });
        self.moved.swap(0, 1);
        self.moved[1] = props.map(|body| Transform::new(body.translation(), *body.rotation())).chain(guns).collect();
    }

    pub fn draw(&self, arena: &Arena, scene: &mut Scene, between: f32) {
        let place = |index: usize| {
            let [before, now] = [self.moved[0][index], self.moved[1][index]];
            if before.translation.distance(now.translation) > 1.0 { now } else { before.lerp(now, between) }
        };
        for (index, prop) in arena.props.iter().enumerate().filter(|(_, prop)| prop.gone_for <= 0.0) {
            let (mesh, size, color, finish) = match prop.stuff {
                Stuff::Wood => (&self.cube, Vec3::splat(SIZE), [0.42, 0.2, 0.06, 1.0], Finish::Matte),
                Stuff::Metal => (&self.cube, vec3(1.0, 0.7, 0.7) * SIZE, STEEL, Finish::Metal),
                Stuff::Stone => (&self.ball, Vec3::splat(SIZE), [0.1, 0.1, 0.09, 1.0], Finish::Matte),
                Stuff::Barrel => (&self.barrel, Vec3::ONE, WHITE, Finish::Plastic),
            };
            scene.add(mesh, place(index).with_scale(size), color, finish);
        }
        for (index, hands) in arena.hands.iter().enumerate() {
            let gun = place(arena.props.len() + index);
            scene.add(&self.gun, gun, WHITE, Finish::Plastic);
            if let Some(prop) = hands.lifted {
                for width in [0.025, 0.09] {
                    scene.glow.line(gun.transform_point(vec3(0.0, 0.08, 0.3)), place(prop).translation, width, BEAM);
                }
            }
        }
        let time = arena.clock() - (1.0 - between) * TICK;
        for trap in &arena.traps {
            let at = trap.movement.at(time);
            let frame = Mat4::from_rotation_translation(at.rotation, at.position);
            let part = |centre: Vec3, turn: f32, size: Vec3| {
                frame * Mat4::from_scale_rotation_translation(size, Quat::from_rotation_y(turn), centre)
            };
            match trap.movement {
                Movement::Sweeper { reach, .. } => {
                    let half = (reach + BAR) / 9.0;
                    for stripe in -4..=4 {
                        let place = part(Vec3::X * 2.0 * half * stripe as f32, FRAC_PI_2, vec3(BAR, BAR, half));
                        scene.add(&self.rod, place, if stripe % 2 == 0 { WARNING } else { DARK }, Finish::Plastic);
                    }
                }
                Movement::Piston { at: home, .. } => {
                    let half = at.position.distance(home.into()) / 2.0 + 0.01;
                    scene.add(&self.cube, part(Vec3::ZERO, 0.0, HEAD), WARNING, Finish::Plastic);
                    scene.add(
                        &self.cube,
                        part(Vec3::NEG_Z * half, 0.0, (HEAD - 0.03).with_z(half)),
                        STEEL,
                        Finish::Metal,
                    );
                }
            }
        }
        for pickup in &arena.pickups {
            let color = power_up(pickup.kind).1;
            scene.add(
                &self.ball,
                Transform::from_translation(pickup.at).with_scale(vec3(0.5, 0.03, 0.5)),
                color,
                Finish::Plastic,
            );
            if pickup.gone_for <= 0.0 {
                let spin = Quat::from_rotation_y(2.0 * time) * Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y);
                let place = Transform::new(pickup.at + Vec3::Y * (0.8 + 0.1 * (3.0 * time).sin()), spin);
                scene.add(&self.cube, place.with_scale(Vec3::splat(0.16)), color, Finish::Plastic);
            }
        }
    }
}
