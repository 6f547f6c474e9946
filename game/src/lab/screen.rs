//! The lab on screen: the camera, the clock and the panels around whichever station is open.

use super::canvas::{Canvas, Words};
use super::station::{Knob, Overlay, Station};
use super::{LIST, Setup};
use crate::app::{Controls, Screen};
use crate::sim::Summary;
use crate::view::{Orbit, Scene, hud};
use crate::{Error, TICK};
use egui::{Align2, Color32, RichText, Ui};
use sinew_rig::glam::{Vec3, vec3};
use std::f32::consts::{PI, TAU};
use std::hash::{DefaultHasher, Hasher};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

const HELP: &str = "Space pause    . step    R restart    N, P next and previous    drag or arrows look    wheel zoom";

pub struct Lab {
    setup: Setup,
    index: usize,
    pub(super) station: Box<dyn Station>,
    pub(super) overlays: Vec<Overlay>,
    camera: Orbit,
    /// The share of the camera's yaw that follows the station's heading.
    heading: f32,
    /// Game seconds in a second.
    speed: f32,
    paused: bool,
    step: bool,
    /// The ray under the cursor.
    ray: Option<(Vec3, Vec3)>,
    pub(super) words: Words,
    error: Option<String>,
    /// Since the station opened: all ticks, and those that drew something that was not finite.
    ticks: u64,
    non_finite: u64,
}

impl Lab {
    pub fn new(setup: Setup, index: usize) -> Result<Self, Error> {
        let mut station = (LIST[index].open)(&setup)?;
        station.tick()?;
        let (camera, overlays) = (station.camera(), LIST[index].shown.to_vec());
        let (ray, words, error) = (None, Words::default(), None);
        Ok(Self {
            setup,
            index,
            station,
            overlays,
            camera,
            heading: 0.0,
            speed: 1.0,
            paused: false,
            step: false,
            ray,
            words,
            error,
            ticks: 0,
            non_finite: 0,
        })
    }

    fn go_to(&mut self, index: usize) {
        match Self::new(self.setup.clone(), index % LIST.len()) {
            Ok(lab) => *self = lab,
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    /// The last tick as it is drawn, with no overlay.
    fn picture(&self) -> (Scene, Words) {
        let mut scene = Scene { viewpoints: vec![self.camera.viewpoint()], ..Scene::default() };
        let mut canvas = Canvas { scene: &mut scene, between: 1.0, overlays: &[], words: Words::default() };
        self.station.draw(&mut canvas);
        let words = canvas.words;
        (scene, words)
    }

    fn settings(&mut self, ui: &mut Ui) {
        let entry = &LIST[self.index];
        ui.label(RichText::new(entry.title).size(19.0).strong());
        ui.label(entry.about);
        ui.separator();
        for knob in self.station.knobs() {
            match knob {
                Knob::Slider(label, value, range) => _ = ui.add(egui::Slider::new(value, range).text(label)),
                Knob::Count(label, value, range) => _ = ui.add(egui::Slider::new(value, range).text(label)),
                Knob::Switch(label, value) => _ = ui.checkbox(value, label),
                Knob::Choice(label, value, names) => {
                    egui::ComboBox::from_label(label).truncate().show_index(ui, value, names.len(), |i| names[i]);
                }
            }
        }
        ui.separator();
        ui.horizontal_wrapped(|ui| {
            for overlay in entry.overlays {
                let mut on = self.overlays.contains(overlay);
                if ui.checkbox(&mut on, format!("{overlay:?}")).changed() {
                    self.overlays.retain(|other| other != overlay);
                    self.overlays.extend(on.then_some(overlay));
                }
            }
        });
        ui.add(egui::Slider::new(&mut self.speed, 0.05..=1.0).text("time"));
        ui.horizontal(|ui| {
            self.paused ^= ui.button(if self.paused { "Play" } else { "Pause" }).clicked();
            self.step |= ui.button("Step").clicked();
            if ui.button("Restart").clicked() {
                self.go_to(self.index);
            }
        });
        self.words.notes.iter().for_each(|note| _ = ui.label(note));
        self.error.iter().for_each(|error| _ = ui.colored_label(Color32::LIGHT_RED, error));
    }
}

impl Screen for Lab {
    fn frame(&mut self, seconds: f32, controls: &Controls) -> f32 {
        for (key, ahead) in [(KeyCode::KeyR, 0), (KeyCode::KeyN, 1), (KeyCode::KeyP, LIST.len() - 1)] {
            if controls.pressed(key) {
                self.go_to(self.index + ahead);
            }
        }
        if !self.station.drag(self.ray.filter(|_| controls.held(MouseButton::Left))) {
            self.camera.steer(controls.look(seconds), controls.zoom);
        }
        if let Some(focus) = self.station.focus() {
            self.camera.follow(focus, seconds);
        }
        let turn = ((self.station.heading() - self.heading + PI).rem_euclid(TAU) - PI) * (4.0 * seconds).min(1.0);
        self.heading += turn;
        self.camera.yaw += turn;
        self.paused ^= controls.pressed(KeyCode::Space);
        if std::mem::take(&mut self.step) || controls.pressed(KeyCode::Period) {
            self.paused = true;
            self.tick();
        }
        if self.paused { 0.0 } else { seconds * self.speed }
    }

    fn tick(&mut self) {
        self.error = self.station.tick().err().map(|error| error.to_string());
        self.paused |= self.error.is_some();
        self.ticks += 1;
        if !self.station.is_match() {
            self.non_finite += u64::from(!self.picture().0.matrices.iter().all(|matrix| matrix.is_finite()));
        }
    }

    fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    fn summary(&self) -> Summary {
        let (mut summary, (scene, words), entry) = (self.station.summary(), self.picture(), &LIST[self.index]);
        if !self.station.is_match() {
            let mut hasher = DefaultHasher::new();
            hasher.write(bytemuck::cast_slice(&scene.matrices.iter().map(|m| m.to_cols_array()).collect::<Vec<_>>()));
            (summary.state_hash, summary.non_finite) = (format!("{:016x}", hasher.finish()), self.non_finite);
        }
        let labels = words.labels.into_iter().map(|(_, label)| label.replace('\n', ": "));
        summary.readings =
            [format!("{}: {}", entry.name, entry.title)].into_iter().chain(labels).chain(words.notes).collect();
        summary.lasting(self.ticks, TICK)
    }

    fn draw(&mut self, scene: &mut Scene, between: f32) {
        let between = if self.paused { 1.0 } else { between };
        self.camera.focus = self.station.mount(between).unwrap_or(self.camera.focus);
        scene.viewpoints.push(self.camera.viewpoint());
        scene.shadows = (self.camera.focus, 2.0 + 1.2 * self.camera.distance);
        let mut canvas = Canvas { scene, between, overlays: &self.overlays, words: Words::default() };
        self.station.draw(&mut canvas);
        self.words = canvas.words;
    }

    fn hud(&mut self, ui: &mut Ui, _: &Scene) {
        let (screen, view) = (ui.max_rect(), self.camera.viewpoint());
        let clip_from_world = view.matrix(screen.aspect_ratio());
        for (at, text) in &self.words.labels {
            let clip = clip_from_world * at.extend(1.0);
            if clip.w > 0.1 {
                let at = screen.lerp_inside([0.5 + 0.5 * clip.x / clip.w, 0.5 - 0.5 * clip.y / clip.w]);
                label(ui, at, text);
            }
        }
        self.ray = ui.input(|input| input.pointer.latest_pos()).and_then(|cursor| {
            let at = (cursor - screen.center()) / screen.size() * 2.0;
            let point = clip_from_world.inverse().project_point3(vec3(at.x, -at.y, 0.9));
            Some((view.eye, (point - view.eye).try_normalize()?))
        });
        hud::text(ui, screen.left_bottom() + egui::vec2(12.0, -10.0), Align2::LEFT_BOTTOM, 14.0, HELP);

        panel(ui, "stations", Align2::LEFT_TOP, |ui| {
            for (index, entry) in LIST.iter().enumerate() {
                if ui.selectable_label(index == self.index, entry.name).on_hover_text(entry.title).clicked() {
                    self.go_to(index);
                }
            }
        });
        panel(ui, "settings", Align2::RIGHT_TOP, |ui| {
            ui.set_width(250.0);
            ui.spacing_mut().slider_width = 80.0;
            self.settings(ui);
        });
        if !self.words.graphs.is_empty() {
            panel(ui, "graph", Align2::LEFT_BOTTOM, |ui| {
                let column = |text| egui::Label::new(RichText::new(text).monospace().size(11.0)).extend();
                let room = screen.size() - egui::vec2(430.0, 80.0);
                ui.set_max_size(room);
                egui::ScrollArea::both().max_width(room.x).max_height(room.y).show(ui, |ui| {
                    ui.horizontal_top(|ui| self.words.graphs.iter().for_each(|text| _ = ui.add(column(text))));
                });
            });
        }
    }
}

/// Centred lines on a dark plate that stands on `at`.
fn label(ui: &Ui, at: egui::Pos2, text: &str) {
    let mut job =
        egui::text::LayoutJob::simple(text.into(), egui::FontId::proportional(14.0), Color32::WHITE, f32::MAX);
    job.halign = egui::Align::Center;
    let lines = ui.painter().layout_job(job);
    let plate = Align2::CENTER_BOTTOM.anchor_size(at, lines.size());
    ui.painter().rect_filled(plate.expand(3.0), 4.0, Color32::from_black_alpha(150));
    ui.painter().galley(plate.center_top(), lines, Color32::WHITE);
}

fn panel(ui: &Ui, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    // The bottom one keeps clear of the list of stations, and of the help.
    let margin = if corner == Align2::LEFT_BOTTOM { egui::vec2(110.0, -34.0) } else { corner.to_sign() * -10.0 };
    egui::Area::new(egui::Id::unique(name)).anchor(corner, margin).show(ui.ctx(), |ui| {
        *ui.visuals_mut() =
            egui::Visuals { override_text_color: Some(Color32::from_gray(235)), ..egui::Visuals::dark() };
        egui::Frame::new().fill(Color32::from_black_alpha(190)).corner_radius(5).inner_margin(9).show(ui, contents);
    });
}
