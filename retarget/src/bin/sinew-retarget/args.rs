//! The command line.

use clap::{Parser, Subcommand, ValueEnum};
use std::path::PathBuf;

/// Puts the motion in glTF, GLB, VRM, VRMA, FBX and BVH files onto any rigged humanoid.
#[derive(Parser)]
#[command(name = "sinew-retarget", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List a file's joints, clips and humanoid roles
    Inspect(Inspect),
    /// Print where each joint is, in metres with +Y up
    Pose(Pose),
    /// Write the target as a GLB or VRM file, with the sources' clips added
    Convert(Convert),
}

#[derive(clap::Args)]
pub struct Inspect {
    /// A model file, or `mannequin`
    pub file: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(clap::Args)]
pub struct Pose {
    /// A model file, or `mannequin`
    pub file: PathBuf,
    /// The clip to sample; without it, the rest pose
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// From the start of the clip; past its end, the last pose [default: 0]
    #[arg(long, value_name = "SECONDS", requires = "clip", value_parser = seconds)]
    pub time: Option<f32>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(clap::Args)]
pub struct Convert {
    /// The files that have the motion
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// The character that gets it
    #[arg(long, value_name = "TARGET|mannequin")]
    pub onto: PathBuf,
    /// The file to write; never one of the inputs
    #[arg(short, long, value_name = "OUT.glb|OUT.vrm")]
    pub output: PathBuf,
    /// Only this clip of each source
    #[arg(long, value_name = "NAME|INDEX")]
    pub clip: Option<String>,
    /// A RON file that overrides roles and pairs chains of joints
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Take the travel over the ground out of the motion
    #[arg(long)]
    pub in_place: bool,
    /// Also keep joined hands together. Planted feet stay planted without this
    #[arg(long)]
    pub ik: bool,
    /// Point every limb exactly as the source's, and let the feet slide
    #[arg(long, conflicts_with = "ik")]
    pub no_ik: bool,
    /// Start each clip at this time, instead of after an opening T-pose
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub from: Option<f32>,
    /// End each clip at this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub to: Option<f32>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The unit of a BVH file or source, instead of a guess: m, dm, cm, mm, ft, in, or a length in metres
    #[arg(long, value_parser = unit)]
    pub unit: Option<f32>,
    /// The up axis of a BVH file or source, instead of a guess
    #[arg(long, ignore_case = true)]
    pub up: Option<Up>,
    /// What the position channels of a BVH file or source do to each OFFSET, instead of a guess
    #[arg(long, ignore_case = true)]
    pub positions: Option<Positions>,
    /// Let a model refer to buffers and textures outside its folder
    #[arg(long)]
    pub allow_outside: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Up {
    Y,
    Z,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Positions {
    Replace,
    Add,
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| (0.0..f32::INFINITY).contains(time)).ok_or("it must be a time from 0 up")
}

fn unit(text: &str) -> Result<f32, &'static str> {
    let named = [("m", 1.0), ("dm", 0.1), ("cm", 0.01), ("mm", 0.001), ("ft", 0.3048), ("in", 0.0254)];
    let metres = named.iter().find(|unit| unit.0.eq_ignore_ascii_case(text)).map(|unit| unit.1).or(text.parse().ok());
    metres
        .filter(|metres| (1e-6..=1e3).contains(metres))
        .ok_or("it must be m, dm, cm, mm, ft, in, or from 0.000001 to 1000 metres")
}
