//! The ratios to the peers held to AVX2, which is what most players' processors have.

use crate::Report;
use crate::peer::cargo;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;

/// Set for the build that leaves AVX-512 out.
const HELD: &str = "SINEW_HELD_TO_AVX2";

/// Adds `ID.avx2` for each ratio that has a target. Where the processor has AVX-512, a build without it is run for them.
pub fn add_ratios(report: &mut Report) {
    #[cfg(target_arch = "x86_64")]
    let (has_avx2, has_avx512) = (is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512f"));
    #[cfg(not(target_arch = "x86_64"))]
    let (has_avx2, has_avx512) = (false, false);
    let is_headline =
        |id: &str| (id.ends_with(".speedup") || id.ends_with(".pipelines")) && crate::targets::Target::of(id).is_some();
    let own = report.metrics().iter().filter(|(id, _)| has_avx2 && is_headline(id));
    let mut ratios: Vec<(String, f64)> = own.map(|(id, metric)| (id.clone(), metric.value)).collect();
    if has_avx512 && !ratios.is_empty() && std::env::var_os(HELD).is_none() {
        ratios = measure_held(&ratios).unwrap_or_else(|why| {
            eprintln!("warning: the ratios held to AVX2 are left out: {why}");
            Vec::new()
        });
    }
    ratios.into_iter().for_each(|(id, ratio)| report.add(id + ".avx2", ratio, "x"));
}

fn measure_held(ratios: &[(String, f64)]) -> Result<Vec<(String, f64)>, Box<dyn std::error::Error>> {
    let crates: BTreeSet<&str> = ratios.iter().filter_map(|(id, _)| id.split('.').next()).collect();
    let benches: &Path = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut command = cargo("run", benches);
    command.args(["--release", "--config", "build.rustflags = ['--cfg', 'disable_dispatch_avx512']"]);
    command.env(HELD, "1").env_remove("RUSTFLAGS").arg("--target-dir").arg(benches.join("../target/avx2"));
    command.args(["--", "report", "--peers", "--json"]).args(crates.iter().flat_map(|name| ["--crate", *name]));
    eprintln!("building and measuring again without AVX-512");
    let printed: serde_json::Value = serde_json::from_slice(&command.stderr(Stdio::inherit()).output()?.stdout)?;
    Ok(ratios.iter().filter_map(|(id, _)| Some((id.clone(), printed["metrics"][id]["value"].as_f64()?))).collect())
}
