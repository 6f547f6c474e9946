//! What holds for every station. Each station's own outcomes are tested beside it.

use super::canvas::Canvas;
use super::screen::Lab;
use super::station::{Knob, Station};
use super::{Flags, LIST, STATIONS, Setup};
use crate::app::{Controls, Screen};
use crate::sim::{BackEnd, Character, MANNEQUIN, Sources};
use crate::soak;
use crate::view::{FigureLook, Orbit, Scene, Viewpoint, hud};
use crate::{Error, TICK};
use sinew_fighter::Random;
use sinew_rig::glam::{Mat4, Vec3};
use std::sync::{Arc, LazyLock};
use winit::keyboard::KeyCode;

impl Setup {
    pub fn plain() -> Self {
        static PLAIN: LazyLock<Setup> = LazyLock::new(|| Setup {
            flags: Flags { fighters: Some(4), seed: 1, ..Flags::default() },
            character: MANNEQUIN.clone(),
            rig: Arc::default(),
        });
        PLAIN.clone()
    }

    /// The plain one, and the same with rapier's bodies.
    pub fn both() -> [Self; 2] {
        static ON_RAPIER: LazyLock<Arc<Character>> = LazyLock::new(|| {
            Character::load(&Sources { physics: BackEnd::Rapier, ..Sources::default() }).unwrap().into()
        });
        [Self::plain(), Self { character: ON_RAPIER.clone(), ..Self::plain() }]
    }

    pub fn run(station: &mut dyn Station, ticks: u32) {
        (0..ticks).for_each(|_| station.tick().unwrap());
    }
}

fn lab(name: &str) -> Lab {
    Lab::new(Setup::plain(), STATIONS.iter().position(|&known| known == name).unwrap()).unwrap()
}

fn drawn(lab: &mut Lab, between: f32) -> Scene {
    let mut scene = Scene::default();
    lab.draw(&mut scene, between);
    scene
}

#[test]
fn every_station_moves_and_stays_finite_with_its_knobs_at_either_end() {
    for entry in LIST {
        let mut lab = lab(entry.name);
        lab.overlays = entry.overlays.into();
        let first = drawn(&mut lab, 1.0).matrices;
        for end in [None, Some(false), Some(true)] {
            for (knob, high) in lab.station.knobs().into_iter().filter_map(|knob| Some((knob, end?))) {
                match knob {
                    Knob::Slider(_, value, range) => *value = if high { *range.end() } else { *range.start() },
                    Knob::Count(_, value, range) => *value = if high { *range.end() } else { *range.start() },
                    Knob::Switch(_, value) => *value = high,
                    Knob::Choice(_, value, names) => *value = if high { names.len() - 1 } else { 0 },
                }
            }
            for _ in 0..20 {
                Setup::run(&mut *lab.station, 30);
                let scene = drawn(&mut lab, 0.5);
                let near = |at: Vec3| at.length() < 300.0;
                assert!(scene.matrices.iter().all(|m| m.is_finite() && near(m.w_axis.truncate())), "{}", entry.name);
                assert!(scene.overlay.0.iter().all(|corner| near(corner.position.into())), "{}", entry.name);
                assert_ne!(scene.matrices, first, "{}", entry.name);
            }
        }
    }
}

#[test]
fn every_overlay_that_a_station_offers_draws_something() {
    for entry in LIST {
        let mut lab = lab(entry.name);
        let mut silent = entry.overlays.to_vec();
        for _ in 0..60 {
            Setup::run(&mut *lab.station, 10);
            silent.retain(|&overlay| {
                let [without, with] = [vec![], vec![overlay]].map(|overlays| {
                    lab.overlays = overlays;
                    drawn(&mut lab, 1.0).overlay.0.len() + lab.words.graphs.len()
                });
                with == without
            });
        }
        assert_eq!(silent, [], "{}", entry.name);
    }
}

#[test]
fn pause_stops_the_clock_and_a_step_is_one_tick() {
    let press = |lab: &mut Lab, key: KeyCode| {
        let mut controls = Controls::default();
        controls.set(key, true);
        lab.frame(TICK, &controls)
    };
    let (mut stepped, mut played) = (lab("snake"), lab("snake"));
    assert_eq!([KeyCode::Space, KeyCode::Period].map(|key| press(&mut stepped, key)), [0.0; 2]);
    played.tick();
    assert_eq!(drawn(&mut stepped, 0.3).matrices, drawn(&mut played, 1.0).matrices);
    assert_ne!(drawn(&mut played, 0.3).matrices, drawn(&mut played, 1.0).matrices);
    assert_eq!(press(&mut stepped, KeyCode::Space), TICK);
    press(&mut stepped, KeyCode::KeyN);
    assert_eq!(drawn(&mut stepped, 1.0).matrices, drawn(&mut lab("controls"), 1.0).matrices);
}

#[test]
fn detail_falls_from_80_000_triangles_to_3_000_with_distance() {
    let model = sinew_rig::mannequin::model();
    let (look, mut scene) = (FigureLook::with_levels(&model), Scene::default());
    scene.viewpoints.push(Viewpoint::new(Vec3::ZERO, Vec3::Z));
    for distance in [2.0, 10.0, 11.0, 20.0, 50.0, 60.0, 300.0] {
        look.draw(&mut scene, Mat4::from_translation(Vec3::Z * distance), model.skeleton.rest_model(), [1.0; 4]);
    }
    let (triangles, figures): (Vec<_>, Vec<_>) = look.census(&scene).into_iter().unzip();
    assert_eq!((figures, scene.batches.len()), (vec![1, 2, 1, 3], 4 * model.meshes.len()));
    assert!((60_000..=80_000).contains(&triangles[0]) && (2_500..3_500).contains(&triangles[3]), "{triangles:?}");
    assert!(triangles.is_sorted_by(|finer, coarser| finer > coarser), "{triangles:?}");
}

#[test]
fn no_panel_covers_another_or_leaves_a_small_picture() {
    let context = egui::Context::default();
    for entry in LIST {
        let mut lab = lab(entry.name);
        lab.overlays = entry.overlays.into();
        let scene = drawn(&mut lab, 1.0);
        for size in [[960, 540], [400, 600]] {
            let zoom = hud::zoom(size.map(|side| side as f32));
            hud::still(&context, size, zoom, |ui| lab.hud(ui, &scene)).textures_delta.clear();
            let names = &["stations", "settings", "graph"][..if lab.words.graphs.is_empty() { 2 } else { 3 }];
            let area = |name: &&str| context.memory(|memory| memory.area_rect(egui::Id::unique(*name))).unwrap();
            let panels: Vec<egui::Rect> = names.iter().map(area).collect();
            // The last 30 points are for the line of help.
            let room = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size[0] as f32, size[1] as f32) / zoom);
            for (index, panel) in panels.iter().enumerate() {
                let clear = panels[..index].iter().all(|other| !other.intersects(*panel));
                let inside = room.with_max_y(room.bottom() - 30.0).contains_rect(*panel);
                assert!(clear && inside, "{} at {size:?}: {panels:?}", entry.name);
            }
        }
    }
}

/// A station that draws a NaN in its second tick, and fails in its third.
struct Faulty(u32);

impl Station for Faulty {
    fn camera(&self) -> Orbit {
        Orbit::new(Vec3::ZERO, 0.0, 0.0, 1.0)
    }

    fn knobs(&mut self) -> Vec<Knob<'_>> {
        Vec::new()
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.0 += 1;
        if self.0 < 3 { Ok(()) } else { Err("it broke".into()) }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        canvas.ball(if self.0 == 2 { Vec3::NAN } else { Vec3::ZERO }, 1.0, [1.0; 4]);
    }
}

#[test]
fn a_run_without_a_window_counts_a_nan_and_ends_at_an_error() {
    let mut lab = lab("snake");
    lab.station = Box::new(Faulty(0));
    assert_eq!([(); 3].map(|()| crate::app::step(&mut lab)), [Ok(()), Ok(()), Err("it broke".into())]);
    assert_eq!((lab.summary().ticks, lab.summary().non_finite), (3, 1));
}

#[test]
#[ignore = "a soak; SINEW_SOAK_SECONDS sets its length"]
fn soak_lab() {
    // The heap is counted on one thread, so the crowd must do all its work there.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(soak_stations);
}

fn soak_stations() {
    // Moving on would cut a station's time short.
    let keys = [KeyCode::ArrowLeft, KeyCode::ArrowRight, KeyCode::ArrowUp, KeyCode::ArrowDown];
    for entry in LIST {
        let mut lab = lab(entry.name);
        lab.overlays = entry.overlays.into();
        let meddle = |lab: &mut Lab, random: &mut Random| {
            let mut knobs = lab.station.knobs();
            let (index, share) = (random.bits() as usize % knobs.len(), random.range(-0.2, 1.2).clamp(0.0, 1.0));
            let between = |low: f32, high: f32| low + (high - low) * share;
            match &mut knobs[index] {
                _ if !random.chance(0.01) => {}
                Knob::Slider(_, value, range) => **value = between(*range.start(), *range.end()),
                Knob::Count(_, value, range) => {
                    **value = between((*range.start()).into(), (*range.end()).into()) as u16
                }
                Knob::Switch(_, value) => **value = share > 0.5,
                Knob::Choice(_, value, names) => **value = between(0.0, names.len() as f32 - 0.01) as usize,
            }
            drop(knobs);
            let cursor = Vec3::new(random.range(-0.7, 0.7), random.range(0.0, 1.3), 2.0);
            lab.station.drag(random.chance(0.9).then_some((cursor, Vec3::NEG_Z)));
            let seen = |ragdoll: &&sinew_ragdoll::Ragdoll| soak::Sighting::of(ragdoll, true);
            lab.station.ragdolls().iter().map(seen).collect()
        };
        let fighters: usize = lab.station.ragdolls().len();
        soak::play(entry.name, &mut lab, soak::ticks() / LIST.len() as u64, fighters, &keys, meddle);
    }
}
