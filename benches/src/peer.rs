//! Builds and talks to the programs that time other libraries.
//!
//! A peer is the package `peer-NAME` in `benches/peers/NAME`, outside the workspace so that no default build compiles it.
//! It reads one job's name a line on standard input, and answers each with one number on a line. For a timing, that is the
//! thread CPU time of one batch, in nanoseconds an operation. `SINEW_SHARED` names the folder of outside data.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

#[derive(Debug)]
pub(crate) struct Peer {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(name: &str) -> Result<Self, String> {
        let benches = Path::new(env!("CARGO_MANIFEST_DIR"));
        let build = benches.join("../target/peers");
        let shared = env::var_os("SINEW_SHARED").map_or_else(|| benches.join("../../shared"), PathBuf::from);
        eprintln!("building peer {name}");
        let mut command = cargo("build", &benches.join("peers").join(name));
        if name == "ozz" {
            if !shared.join("bench/ozz").is_dir() {
                return Err(format!("{} is missing; set SINEW_SHARED", shared.join("bench/ozz").display()));
            }
            patch_ozz(&build)?;
            // ozz-animation-rs uses `std::simd`.
            command.env("RUSTC_BOOTSTRAP", "1");
        }
        run(command.arg("--release").arg("--target-dir").arg(&build))?;
        let mut process = Command::new(build.join(format!("release/peer-{name}")))
            .env("SINEW_SHARED", shared)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("it does not start: {error}"))?;
        let answers = BufReader::new(process.stdout.take().ok_or("it has no output")?);
        Ok(Self { process, answers })
    }

    pub fn ask(&mut self, job: &str) -> Result<f64, String> {
        let mut line = String::new();
        let jobs = self.process.stdin.as_mut().ok_or("it has no input")?;
        writeln!(jobs, "{job}")
            .and_then(|()| self.answers.read_line(&mut line))
            .map_err(|e| format!("job {job}: {e}"))?;
        line.trim().parse().map_err(|_| format!("it did not answer job {job} with a number"))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}

pub(crate) fn cargo(verb: &str, package: &Path) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args([verb, "--quiet", "--manifest-path"]).arg(package.join("Cargo.toml"));
    command
}

fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| format!("cargo does not start: {error}"))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("cargo failed:\n{}", String::from_utf8_lossy(&output.stderr)))
    }
}

/// Copies ozz-animation-rs into the build folder and mends two things: a `std::simd` method that has been renamed, and
/// dirty flags that are never cleared, which would halve its speed and make it no fair peer.
fn patch_ozz(build: &Path) -> Result<(), String> {
    let (fetch, patched) = (build.join("fetch"), build.join("ozz-animation-rs"));
    if patched.is_dir() {
        return Ok(());
    }
    let io = |error: std::io::Error| format!("{}: {error}", build.display());
    let manifest = "[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n\
                    [dependencies]\nozz-animation-rs = { version = '=0.11.0', default-features = false }\n";
    fs::create_dir_all(&fetch).and_then(|()| fs::write(fetch.join("Cargo.toml"), manifest)).map_err(io)?;
    fs::write(fetch.join("lib.rs"), "").map_err(io)?;
    run(cargo("vendor", &fetch).arg(fetch.join("vendor")))?;
    let copy = fetch.join("vendor/ozz-animation-rs");
    let changes = [
        ("src/math.rs", ".to_int()", ".to_simd()"),
        ("src/sampling_job.rs", "= args.outdated[j];", "= std::mem::take(&mut args.outdated[j]);"),
    ];
    for (file, old, new) in changes {
        let source = fs::read_to_string(copy.join(file)).map_err(io)?;
        if !source.contains(old) {
            return Err(format!("{file} of ozz-animation-rs no longer holds `{old}`"));
        }
        fs::write(copy.join(file), source.replace(old, new)).map_err(io)?;
    }
    fs::rename(copy, patched).map_err(io)
}
