//! Runs `fighter.ron`, or your edited copy given as an argument: the fighter walks, draws its sword and lunges.
//! Empty clips stand in for real ones.

use sinew_anim_graph::glam::vec3;
use sinew_anim_graph::rig::{Clip, Pose, Transform, mannequin};
use sinew_anim_graph::{Assets, Graph, GraphDef, GraphState, Scratch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let clip = |name| Clip::builder(&skeleton, name, 0.8);
    let steps = ["walk", "run", "back", "strafe_left", "strafe_right"]
        .map(|name| clip(name).event("left", 0.0).event("right", 0.4));
    let hands = [clip("draw").event("take_sword", 0.3), clip("sheathe").event("put_sword", 0.5)];
    let clips = ["idle", "ready", "guard", "slash", "recoil"].map(clip).into_iter().chain(steps).chain(hands);
    let clips: Vec<Clip> = clips.map(|clip| clip.build()).collect::<Result<_, _>>()?;

    let text = std::env::args().nth(1).map_or(Ok(include_str!("fighter.ron").into()), std::fs::read_to_string)?;
    let def = GraphDef::from_ron(&text)?;
    let graph = Graph::new(&def, &Assets::new(&skeleton).with_humanoid(&humanoid).with_clips(clips))?;
    let (forward, armed, slash) = (graph.param("z")?, graph.param("armed")?, graph.montage("slash")?);

    let (mut state, mut scratch, mut pose) = (GraphState::new(&graph), Scratch::new(&graph), Pose::new(&skeleton));
    let mut place = Transform::IDENTITY;
    for tick in 0..100 {
        assert!(state.set(forward, 2.0_f32).is_ok());
        assert!(state.set(armed, true).is_ok());
        if tick == 60 {
            assert!(graph.play(&mut state, slash).is_ok());
            assert!(graph.warp(&mut state, slash, vec3(0.3, 0.0, 1.2), Some(0.25)).is_ok());
        }
        assert!(graph.update(&mut state, 1.0 / 60.0).is_ok());
        assert!(graph.pose(&state, &mut scratch, &mut pose).is_ok());
        place = place * state.root_motion().to_transform();
        for event in graph.events(&state) {
            println!("{:.3} s  {:?} {}", tick as f32 / 60.0 + event.time, event.kind, event.name);
        }
    }
    let sword = graph.item_socket(&state, graph.item("sword")?).ok_or("no sword")?;
    println!("lunged to {:.2}, with the sword in {}\n{}", place.translation, sword.name, graph.describe(&state));
    Ok(())
}
