//! The figures of `sinew-fighter`: attacks that land, blades that are where they are drawn, and planted feet.
//!
//! The packs are the starter clips, KayKit's and Quaternius's. The bodies are the mannequin, KayKit's Knight, Quaternius's
//! figure and the Rocketbox man. Without the folder that `SINEW_SHARED` names, only the first of each is measured.

#[path = "../../../fighter/tests/fighter/stage.rs"]
#[allow(missing_docs, missing_debug_implementations, reason = "it is shared with the tests")]
pub mod stage;

use crate::Report;
use sinew_fighter::rig::mannequin;
use sinew_fighter::{Asset, Kind, Loadout};
use stage::{KNIGHT, LIBRARY, ROCKETBOX, Stage, Watch};

/// Between them these play every attack of every pack.
const LOADOUTS: [&str; 5] = ["sword-and-shield", "two-handed", "dual", "spear", "unarmed"];
/// Heights over a man's.
const SIZES: [f32; 3] = [0.5, 1.0, 2.5];
/// Seconds of a bot duel at 60 Hz for each body, pack and loadout, and at the other rates for each body and pack.
const DUEL: f32 = 20.0;
const OTHER_RATES: [f32; 2] = [30.0, 120.0];

/// Adds the figures.
pub fn measure(report: &mut Report) {
    let has_corpus: bool = stage::shared(KNIGHT).exists();
    if !has_corpus {
        eprintln!("fighter: the corpus is absent, so only the mannequin and the starter clips are measured");
    }
    let real = |files: &'static [&'static str]| files.iter().filter(move |_| has_corpus).map(|file| stage::load(file));
    let bodies: Vec<Asset> =
        [mannequin::model().into()].into_iter().chain(real(&[KNIGHT, LIBRARY, ROCKETBOX])).collect();
    let packs: Vec<Option<Asset>> = [None].into_iter().chain(real(&[KNIGHT, LIBRARY]).map(Some)).collect();

    let (mut landed, mut watches): (Vec<f32>, Vec<Vec<Watch>>) = Default::default();
    for body in &bodies {
        let victim: Kind = stage::kind(body, None, "unarmed");
        watches.push(packs.iter().map(|pack| watch(body, pack.as_ref(), &victim, &mut landed)).collect());
    }
    add_spread(report, "fighter.attack", landed);
    add_spread(report, "fighter.sizes", between_sizes(&bodies[0], &packs));

    let drawn_off: f32 = watches.iter().flatten().map(|watch| watch.drawn_off).fold(0.0, f32::max);
    report.add("fighter.blade.drawn_off_cm", 100.0 * drawn_off, "cm");
    let in_owner = |body: &Vec<Watch>| {
        body.iter().map(|watch| watch.in_owner).sum::<u32>() as f32
            / body.iter().map(|watch| watch.standing).sum::<u32>() as f32
    };
    report.add("fighter.blade.in_owner_percent", 100.0 * watches.iter().map(in_owner).fold(0.0, f32::max), "%");
    let of_pack = |pack: usize| Watch {
        slides: watches.iter().flat_map(|body| body[pack].slides.clone()).collect(),
        ..Watch::default()
    };
    report.add(
        "fighter.foot.slide_mm",
        1e3 * (0..packs.len()).map(|pack| of_pack(pack).slide()).fold(0.0, f32::max),
        "mm",
    );
    let worst: f32 = watches.iter().flatten().flat_map(|watch| watch.slides.iter().copied()).fold(0.0, f32::max);
    report.add("fighter.foot.worst_slide_mm", 1e3 * worst, "mm");

    super::levels::measure(report);

    if report.is_timed() {
        let duel: Stage = duel();
        report.time("fighter.duel.tick", 600, || _ = duel.clone().run(10.0));
    }
}

/// Two bots with sword and shield, about to meet.
pub fn duel() -> Stage {
    Stage::duel(60.0, [&stage::man(1.8, Loadout::sword_and_shield()); 2], 1)
}

/// Duels of one body with one pack. It adds to `landed` the fraction of its approaches from which each attack lands.
fn watch(body: &Asset, pack: Option<&Asset>, victim: &Kind, landed: &mut Vec<f32>) -> Watch {
    let mut watch: Watch = Watch::default();
    for (seed, loadout) in (1..).zip(LOADOUTS) {
        let kind: Kind = stage::kind(body, pack, loadout);
        landed.extend(stage::landed(&kind, victim).into_iter().map(|(_, fraction)| fraction));
        let rates = OTHER_RATES.into_iter().filter(|_| loadout == LOADOUTS[0]).chain([60.0]);
        rates.for_each(|rate| watch.duel(Stage::duel(rate, [&kind; 2], seed), DUEL));
    }
    watch
}

/// For each pack, armed and bare, and each pair of sizes: the fraction of the chosen attacks that land.
fn between_sizes(body: &Asset, packs: &[Option<Asset>]) -> Vec<f32> {
    let sized = |pack: Option<&Asset>, loadout: Loadout| {
        let builder = pack
            .into_iter()
            .fold(Kind::builder(body.clone()), |builder, pack| builder.clips(pack.clone()))
            .loadout(loadout);
        SIZES.map(|size| builder.clone().height(1.8 * size).build().expect("the corpus's packs make fighters"))
    };
    let victims: [Kind; 3] = sized(None, Loadout::unarmed());
    let attackers = packs
        .iter()
        .flat_map(|pack| [Loadout::sword(), Loadout::unarmed()].map(|loadout| sized(pack.as_ref(), loadout)));
    attackers
        .flatten()
        .flat_map(|attacker| victims.each_ref().map(|victim| stage::chosen_landed(&attacker, victim)))
        .collect()
}

fn add_spread(report: &mut Report, name: &str, mut fractions: Vec<f32>) {
    fractions.sort_by(f32::total_cmp);
    report.add(format!("{name}.landed_percent"), 100.0 * fractions[0], "%");
    report.add(format!("{name}.median_landed_percent"), 100.0 * fractions[fractions.len() / 2], "%");
}
