//! Bakes every clip of a file onto the mannequin and writes a GLB: `onto_mannequin walk.bvh out.glb`.
//!
//! It leaves out what the tool adds: maps, a root for targets without one, and a safe way of writing.

use sinew_retarget::rig::{Model, mannequin};
use sinew_retarget::{Retargeter, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("give a file of motion and a GLB to write".into());
    };
    let (source, mut target) = (Model::load(input)?, mannequin::model());
    let retargeter = Retargeter::with_settings(&source, &target, &Settings::new().with_ik(true))?;
    target.clips = source.clips.iter().map(|clip| retargeter.bake(clip)).collect::<Result<_, _>>()?;
    Ok(std::fs::write(output, target.to_glb()?.bytes)?)
}
