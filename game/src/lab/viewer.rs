//! Plays a character's clips one after another, with no IK or physics.

use crate::app::{Controls, Screen};
use crate::view::{FigureLook, Finish, Mesh, Orbit, Scene, TEAM_COLORS, hud};
use crate::{Character, Error, TICK};
use sinew_rig::glam::{Mat4, Vec3, vec3};
use sinew_rig::{ModelPose, Pose, Role};
use std::sync::Arc;
use winit::keyboard::KeyCode;

pub struct Viewer {
    character: Arc<Character>,
    look: FigureLook,
    floor: Arc<Mesh>,
    camera: Orbit,
    clip: usize,
    time: f32,
}

impl Viewer {
    pub fn new(character: Arc<Character>, first: Option<&str>) -> Result<Self, Error> {
        let names: Vec<&str> = character.model.clips.iter().map(|clip| clip.name()).collect();
        let unknown = || format!("there is no clip `{}`; there are {}", first.unwrap_or_default(), names.join(", "));
        let clip = first.map_or(Some(0), |first| names.iter().position(|&name| name == first)).ok_or_else(unknown)?;
        let floor = Arc::new(Mesh::cuboid(vec3(200.0, 1.0, 200.0)));
        let camera = Orbit::new(Vec3::ZERO, 2.2, 0.15, 3.4);
        Ok(Self { look: FigureLook::new(&character.model), character, floor, camera, clip, time: 0.0 })
    }
}

impl Screen for Viewer {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        self.camera.steer(controls.look(seconds), controls.zoom);
        if controls.pressed(KeyCode::Space) {
            self.time = f32::MAX;
        }
        seconds
    }

    fn tick(&mut self) {
        let clips = &self.character.model.clips;
        if self.time >= clips[self.clip].duration() {
            (self.clip, self.time) = ((self.clip + 1) % clips.len(), 0.0);
        }
        self.time += TICK;
    }

    fn draw(&mut self, scene: &mut Scene, between: f32) {
        let Character { model, humanoid, grips, .. } = &*self.character;
        let (mut pose, mut posed) = (Pose::new(&model.skeleton), ModelPose::new(&model.skeleton));
        model.clips[self.clip].sample(self.time - (1.0 - between) * TICK, &mut pose);
        posed.update(&model.skeleton, &pose);
        self.look.draw_armed(
            scene,
            Mat4::IDENTITY,
            &posed,
            grips,
            crate::gear::held_in(model.clips[self.clip].name()),
            TEAM_COLORS[0],
        );
        scene.add(&self.floor, Mat4::from_translation(Vec3::NEG_Y), [0.2, 0.18, 0.15, 1.0], Finish::Stone);
        self.camera.focus = vec3(0.0, 1.1, posed.position(humanoid.joint(Role::Hips)).z + 0.2);
        scene.viewpoints.push(self.camera.viewpoint());
        scene.shadows = (self.camera.focus, 4.0);
    }

    fn hud(&mut self, ui: &mut egui::Ui, _: &Scene) {
        let name = self.character.model.clips[self.clip].name();
        hud::text(ui, ui.max_rect().center_top() + egui::vec2(0.0, 16.0), egui::Align2::CENTER_TOP, 28.0, name);
        hud::controls(ui, &[("Space", "next clip"), ("Drag, arrows", "look; wheel to zoom"), ("Esc", "quit")]);
    }
}
