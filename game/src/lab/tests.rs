//! What holds for every station. Each station's own outcomes are tested beside it.

use super::screen::Lab;
use super::station::{Knob, Station};
use super::{LIST, STATIONS, Setup};
use crate::app::{Controls, Screen};
use crate::view::{FigureLook, Scene, Viewpoint};
use crate::{Character, TICK};
use sinew_rig::glam::{Mat4, Vec3};
use std::sync::{Arc, LazyLock};
use winit::keyboard::KeyCode;

static MANNEQUIN: LazyLock<Arc<Character>> = LazyLock::new(|| Character::mannequin().unwrap().into());

impl Setup {
    pub fn plain() -> Self {
        Self { character: MANNEQUIN.clone(), clips: Vec::new(), clip: None, fighters: Some(4), seed: 1 }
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
    let (look, mut scene) = (FigureLook::with_levels(&MANNEQUIN.model), Scene::default());
    scene.viewpoints.push(Viewpoint::new(Vec3::ZERO, Vec3::Z));
    for distance in [2.0, 10.0, 11.0, 20.0, 50.0, 60.0, 300.0] {
        look.draw(
            &mut scene,
            Mat4::from_translation(Vec3::Z * distance),
            MANNEQUIN.model.skeleton.rest_model(),
            [1.0; 4],
        );
    }
    let (triangles, figures): (Vec<_>, Vec<_>) = look.census(&scene).into_iter().unzip();
    assert_eq!((figures, scene.batches.len()), (vec![1, 2, 1, 3], 4 * MANNEQUIN.model.meshes.len()));
    assert!((60_000..=80_000).contains(&triangles[0]) && (2_500..3_500).contains(&triangles[3]), "{triangles:?}");
    assert!(triangles.is_sorted_by(|finer, coarser| finer > coarser), "{triangles:?}");
}
