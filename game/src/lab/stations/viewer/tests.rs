use super::*;
use crate::lab::Flags;

fn viewer(clip: &str, sources: Sources) -> Viewer {
    Viewer::new(&Setup { flags: Flags { sources, clip: Some(clip.into()), ..Flags::default() }, ..Setup::plain() })
        .unwrap()
}

#[test]
fn an_attack_lands_within_its_window_and_its_reach_and_not_beyond() {
    for (clip, height) in [("slash", 1.8), ("spear_jab", 3.0), ("kick", 0.6)] {
        let mut station: Viewer = viewer(clip, Sources { height: Some(height), ..Sources::default() });
        for (distance, lands) in [(0.9, true), (1.3, false)] {
            (station.distance, station.shown) = (distance, None);
            let mut landed_at: Option<f32> = None;
            loop {
                station.tick().unwrap();
                let Some((_, Showing::Attack(trial, ..))) = &station.shown else { panic!("{clip} is no attack") };
                landed_at = landed_at.or((!trial.hits.is_empty()).then_some(trial.clock));
                let window = trial.attack.windows[0];
                if trial.clock > window.to + 0.1 || landed_at.is_some() {
                    assert_eq!(
                        landed_at.map(|time| (window.from..window.to + 0.04).contains(&time)),
                        lands.then_some(true),
                        "{clip}"
                    );
                    break;
                }
            }
        }
    }
}

/// KayKit's legs are so short that, scaled by them, it was a giant that hid the result.
#[test]
#[ignore = "needs the corpus"]
fn a_source_with_short_legs_stands_clear_of_the_result() {
    let beside = || std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let knight = std::env::var_os("SINEW_SHARED")
        .map_or_else(beside, Into::into)
        .join("corpus/gltf/characters/KayKit_Knight.glb");
    let mut station: Viewer = viewer("Walking_A", Sources { clips: vec![knight], ..Sources::default() });
    Setup::run(&mut station, 20);
    let points = |figure: &Figure, model: &Model| {
        let (root, pose) = figure.at(1.0);
        let body = model.meshes.iter().filter(|mesh| mesh.skin().len() > 1 || mesh.name().contains("Helmet"));
        body.flat_map(|mesh| mesh.posed_positions(&pose))
            .map(|point| root.transform_point(point))
            .collect::<Vec<Vec3>>()
    };
    let corner: Vec3 = points(&station.figures[0], &station.sources[0].upright).into_iter().fold(Vec3::MIN, Vec3::max);
    let nearest: Vec3 = points(&station.figures[1], station.kind.model()).into_iter().fold(Vec3::MAX, Vec3::min);
    assert!((1.5..2.1).contains(&corner.y) && corner.x < nearest.x, "{corner} {nearest}");
}
