//! Criterion benchmarks of the game's tick: a duel, and battles of several sizes on all threads.

use criterion::{BenchmarkId, Criterion, Throughput};
use sinew_benches::metrics::game::{battle, character};
use sinew_game::{Duel, DuelSetup, Match};

fn main() {
    let (mut criterion, character) = (Criterion::default().sample_size(20).configure_from_args(), character());
    let mut duel = Duel::new(DuelSetup::new(&character, 0, 1)).expect("the duel is valid");
    let mut group = criterion.benchmark_group("game");
    group.bench_function("duel", |x| x.iter(|| duel.tick(&[])));
    group.bench_function("copy_duel", |x| x.iter(|| duel.clone()));
    for fighters in [10, 50, 200] {
        let mut game = None;
        group.throughput(Throughput::Elements(fighters as u64)).bench_function(
            BenchmarkId::new("battle", fighters),
            |x| {
                let game = game.get_or_insert_with(|| battle(&character, fighters));
                x.iter(|| game.tick(&[]));
            },
        );
    }
    group.finish();
    criterion.final_summary();
}
