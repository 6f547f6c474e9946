//! One template, an enemy that puts its own clip in it, and a legless variant of that enemy. Prints the last as DOT.

use sinew_anim_graph::def::{Blend1d, Linked, Modify, Parameter};
use sinew_anim_graph::rig::{Clip, mannequin};
use sinew_anim_graph::{Assets, Graph, GraphDef};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let template = GraphDef::new(Blend1d::new("speed", [("idle", 0.0), ("walk", 1.4)]))
        .parameter(Parameter::Float("speed".into(), 0.0));
    let zombie = GraphDef::new(Linked::new("template").clip("walk", "shamble"));
    let one_leg = Modify::new(Linked::new("zombie"), "leftUpperLeg").scale(0.0);
    let legless = GraphDef::new(Modify::new(one_leg, "rightUpperLeg").scale(0.0));

    let (skeleton, humanoid) = (mannequin::skeleton(), mannequin::humanoid());
    let clips = [Clip::builder(&skeleton, "idle", 2.0).build()?, Clip::builder(&skeleton, "shamble", 1.5).build()?];
    let assets = Assets::new(&skeleton)
        .with_humanoid(&humanoid)
        .with_clips(clips)
        .with_graph("template", &template)
        .with_graph("zombie", &zombie);
    print!("{}", Graph::new(&legless, &assets)?.to_dot());
    Ok(())
}
