//! `convert`.

use crate::args::Convert;
use crate::{input, output};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sinew_retarget::{End, Error, Map, Retargeter, Settings, motion_span};
use sinew_rig::files::printable;
use sinew_rig::{Clip, Role};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// What Mixamo, Godot and Unreal call every clip that they export.
const EXPORTERS_NAMES: [&str; 3] = ["mixamo.com", "mixamo_com", "Unreal Take"];

pub fn run(args: &Convert) -> Result<Vec<String>, String> {
    output::check(&args.output, args.sources.iter().chain([&args.onto]).chain(&args.map).map(PathBuf::as_path))?;
    let map = args.map.as_deref().map_or(Ok(Map::new()), input::map)?;
    let mut target = input::document(&args.onto, args.reading)?;
    if output::has_extension(&args.output, "vrm") && !target.is_vrm() {
        return Err(format!("{}: the target is no VRM file, so the name must end in .glb", args.output.display()));
    }
    let settings = Settings::new().with_map(map).with_in_place(args.in_place);
    let settings = if args.ik || args.no_ik { settings.with_ik(args.ik) } else { settings };

    let style =
        ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").unwrap_or(ProgressStyle::default_bar());
    let bar =
        ProgressBar::new(1000 * args.sources.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let mut notes: Vec<String> = Vec::new();
    let mut names: BTreeSet<String> = target.model().clips.iter().map(|clip| clip.name().to_owned()).collect();
    let (mut baked, mut warnings) = (Vec::new(), vec![(&args.onto, target.model().warnings.clone())]);
    for (done, path) in args.sources.iter().enumerate() {
        bar.set_message(printable(path.display()));
        let mut source = input::model(path, args.reading)?;
        warnings.push((path, std::mem::take(&mut source.warnings)));
        let explained = |error| explain(error, path, &args.onto);
        let mut retargeter = Retargeter::with_settings(&source, target.model(), &settings).map_err(explained)?;
        if done == 0 && retargeter.needs_root() {
            target.add_root().map_err(|error| format!("{}: {error}", args.onto.display()))?;
            retargeter = Retargeter::with_settings(&source, target.model(), &settings).map_err(explained)?;
        }
        let clips = match &args.clip {
            Some(key) => std::slice::from_ref(input::clip(&source, path, key)?),
            None if source.clips.is_empty() => return Err(format!("{}: it has no clips", path.display())),
            None => &source.clips,
        };
        let spans: Vec<_> = clips.iter().map(|clip| motion_span(&source, clip)).collect();
        for (i, (clip, span)) in clips.iter().zip(&spans).enumerate() {
            // A take that was asked for, or is all that the file has, is wanted even if nothing moves in it.
            if span.is_none() && spans.iter().any(Option::is_some) {
                notes.push(format!("{}: the empty take `{}` is left out", path.display(), clip.name()));
                continue;
            }
            let start = args.from.unwrap_or(span.as_ref().map_or(0.0, |span| span.start));
            if args.from.is_none() && start > 0.0 {
                notes.push(format!("{}: the T-pose that opens `{}` is left out", path.display(), clip.name()));
            }
            let clip = retargeter.bake_part(clip, start, args.to.unwrap_or(f32::MAX).min(clip.duration()));
            baked.push(named(clip.map_err(explained)?, path, &mut names));
            bar.set_position((1000 * done + 1000 * (i + 1) / clips.len()) as u64);
        }
    }
    bar.set_message(printable(args.output.display()));
    let mut lines = notes;
    lines.extend(baked.iter().map(|clip| format!("{:>8.3} s  {}", clip.duration(), clip.name())));
    lines.push(format!(
        "wrote {} with {} new {}",
        args.output.display(),
        baked.len(),
        if baked.len() == 1 { "clip" } else { "clips" }
    ));
    let glb = baked.into_iter().try_for_each(|clip| target.add_clip(clip)).and_then(|()| target.to_glb());
    let glb = glb.map_err(|error| format!("{}: {error}", args.output.display()))?;
    output::write(&args.output, &glb.bytes)?;
    drop(bar);
    warnings.push((&args.output, glb.warnings));
    warnings.iter().for_each(|(path, warnings)| output::warn(path, warnings));
    Ok(lines)
}

/// Mixamo gives every clip the same name, so its clips and nameless ones take their file's. A repeat gets a number.
fn named(clip: Clip, path: &Path, taken: &mut BTreeSet<String>) -> Clip {
    let nameless = clip.name().is_empty() || EXPORTERS_NAMES.iter().any(|name| clip.name().contains(name));
    let base = if nameless {
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    } else {
        clip.name().to_owned()
    };
    let mut names = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}_{number}")));
    clip.with_name(names.find(|name| taken.insert(name.clone())).unwrap_or_default())
}

/// The error with its file and, for a role that was not found, the map file that would supply it.
fn explain(error: Error, source: &Path, target: &Path) -> String {
    let Error::Model { end, error: cause, .. } = error else { return format!("{}: {error}", source.display()) };
    let path = if end == End::Source { source } else { target }.display();
    let chains = r#"(version: 1, chains: [(source: ["JOINT", "JOINT"], target: ["JOINT", "JOINT"])])"#;
    let hint = match &cause {
        sinew_rig::Error::MissingRoles { roles, .. } => {
            let entries: Vec<String> =
                roles.iter().take(3).map(|role: &Role| format!(r#""{role}": "JOINT""#)).collect();
            format!("name them with --map FILE, such as (version: 1, {end}: {{{}}})", entries.join(", "))
        }
        sinew_rig::Error::UnknownJoint { .. } => "the map names it".into(),
        _ => format!("pair its chains with --map FILE, such as {chains}"),
    };
    format!("{path}: {cause}; {hint}; `sinew-retarget inspect` lists the joints")
}
