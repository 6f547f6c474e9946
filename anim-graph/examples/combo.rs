//! A three-blow combo on the montage's own clock. Each blow ends it, unless the next is queued while its window is open.

use sinew_anim_graph::def::{Mark, Montage, Node, Section, Slot};
use sinew_anim_graph::rig::{Clip, mannequin};
use sinew_anim_graph::{Assets, Graph, GraphDef, GraphState};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (skeleton, blows) = (mannequin::skeleton(), ["jab", "cross", "hook"]);
    let clips: Vec<Clip> =
        blows.iter().map(|&name| Clip::builder(&skeleton, name, 0.5).build()).collect::<Result<_, _>>()?;
    let events = [Mark::Window("trace".into(), 0.1, 0.2), Mark::Window("combo".into(), 0.2, 0.35)];
    let sections = blows.map(|name| Section::new(name).clip(name).events(events.clone()).last(true));
    let def = GraphDef::new(Slot::new("body", Node::Rest)).montage(Montage::new("combo", "body").sections(sections));
    let graph = Graph::new(&def, &Assets::new(&skeleton).with_clips(clips))?;
    let combo = graph.montage("combo")?;

    let mut state = GraphState::new(&graph);
    assert!(graph.play(&mut state, combo).is_ok());
    for tick in 0..90 {
        // The first press comes in time. The second is too late, so there is no hook.
        let pressed = [(15, "cross"), (55, "hook")].into_iter().find(|press| press.0 == tick);
        if let Some((_, next)) = pressed.filter(|_| graph.is_open(&state, "combo")) {
            assert!(graph.queue(&mut state, graph.section(combo, next)?).is_ok());
        }
        assert!(graph.update(&mut state, 1.0 / 60.0).is_ok());
        for event in graph.events(&state) {
            println!("{:.3} s  {:?} {}", tick as f32 / 60.0 + event.time, event.kind, event.name);
        }
    }
    Ok(())
}
