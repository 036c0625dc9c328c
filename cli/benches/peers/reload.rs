//! From a save to Bevy's modified event, in a project of 30,000 files.

use crate::measure::Target::Under;
use crate::measure::{row, shell};

pub fn run() {
    // Bevy is built without optimisation, which takes minutes less and can only slow the result.
    shell(
        "rm -rf reload; mkdir reload; project=$PWD/reload; cd \"$FIXTURES/..\"
         cargo run --quiet -p rpak-example-game --bin reload-latency -- \"$project\" \"$RPAK\" >\"$project.txt\"",
    );
    let report = std::fs::read_to_string("reload.txt").unwrap();
    let figures = Vec::from_iter(report.split_whitespace());
    for (at, measure, bound, note) in [
        (0, "Saved texture to Bevy's event", 100.0, "median of 21"),
        (1, "Saved FBX to Bevy's event", 250.0, "median of 21"),
        (2, "CPU time of an idle watch", 10.0, "over 3 s"),
    ] {
        let milliseconds = figures[at].parse().unwrap();
        row(measure, Under(bound, " ms"), milliseconds, note);
    }
}
