//! Converting large meshes, beside `assimp export`.

use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{in_turn, row, shell};

pub fn run() {
    shell(
        "mkdir -p grids; for n in 100000 1000000; do [ -f grids/$n.ply ] ||
         blender --background --factory-startup --python-exit-code 1 --python \"$FIXTURES/make_grids.py\" -- \"$PWD/grids\" $n; done",
    );
    for format in ["obj", "fbx", "ply"] {
        let [ours, theirs, tenth] = in_turn(
            5,
            "rm -f out.glb",
            [
                &format!("\"$RPAK\" import grids/1000000.{format} -o out.glb"),
                &format!("assimp export grids/1000000.{format} out.glb -fglb2"),
                &format!("\"$RPAK\" import grids/100000.{format} -o out.glb"),
            ],
        );
        let name = format!("Million-triangle {}", format.to_uppercase());
        let times = format!("{:.2} s, Assimp {:.2} s", ours.seconds, theirs.seconds);
        let memory = format!(
            "{:.0} MB, Assimp {:.0} MB",
            ours.megabytes, theirs.megabytes
        );
        let small = format!("{:.3} s for a tenth", tenth.seconds);
        let speed = theirs.seconds / ours.seconds;
        let share = ours.megabytes / theirs.megabytes;
        let growth = ours.seconds / tenth.seconds;
        for (what, target, ratio, figures) in [
            ("speed against Assimp", AtLeast(2.0), speed, times),
            ("memory against Assimp", AtMost(1.0), share, memory),
            ("time against a tenth of it", AtMost(12.0), growth, small),
        ] {
            row(&format!("{name}: {what}"), target, ratio, &figures);
        }
    }
}
