//! Times commands in turn, and prints a ratio beside its target.

use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Peak resident memory.
    pub megabytes: f64,
}

/// Runs a line of bash, in which `$RPAK` is the binary and `$FIXTURES` the fixtures folder.
pub fn shell(line: &str) -> Cost {
    let start = Instant::now();
    let output = Command::new("time")
        .args(["--format", "\n%M", "bash", "-eo", "pipefail", "-c", line])
        .env("RPAK", env!("CARGO_BIN_EXE_rpak"))
        .env(
            "FIXTURES",
            concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures"),
        )
        .stdout(Stdio::null())
        .output()
        .expect("GNU time is installed");
    let seconds = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{line}: {said}");
    let kibibytes: f64 = said
        .lines()
        .last()
        .and_then(|line| line.parse().ok())
        .expect("GNU time's report");
    Cost {
        seconds,
        megabytes: kibibytes * 1024.0 / 1e6,
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs the lines one after another, `rounds` times, each after an untimed `prepare`. Gives each one's
/// median time and highest memory.
pub fn in_turn<const N: usize>(rounds: usize, prepare: &str, lines: [&str; N]) -> [Cost; N] {
    let run = |line| {
        shell(prepare);
        shell(line)
    };
    let runs = Vec::from_iter((0..rounds).map(|_| lines.map(run)));
    std::array::from_fn(|i| Cost {
        seconds: median(runs.iter().map(|round| round[i].seconds).collect()),
        megabytes: runs
            .iter()
            .map(|round| round[i].megabytes)
            .fold(0.0, f64::max),
    })
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    Above(f64),
    Below(f64),
    /// Not a ratio: below this amount of the unit.
    Under(f64, &'static str),
    /// Not a ratio: this amount of the unit, or more.
    Over(f64, &'static str),
}

pub fn row(measure: &str, target: Target, result: f64, figures: &str) {
    let (sign, bound, unit, met) = match target {
        Target::AtLeast(bound) => ("≥", bound, "×", result >= bound),
        Target::AtMost(bound) => ("≤", bound, "×", result <= bound),
        Target::Above(bound) => (">", bound, "×", result > bound),
        Target::Below(bound) => ("<", bound, "×", result < bound),
        Target::Over(bound, unit) => ("≥", bound, unit, result >= bound),
        Target::Under(bound, unit) => ("<", bound, unit, result < bound),
    };
    let digits = if unit != "×" {
        usize::from(matches!(target, Target::Over(..)))
    } else if result < 1.1 {
        3
    } else {
        2
    };
    let met = if met { "yes" } else { "**no**" };
    println!("| {measure} | {sign} {bound}{unit} | {result:.digits$}{unit} | {figures} | {met} |");
}
