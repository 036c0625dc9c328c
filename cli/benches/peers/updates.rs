//! What players download after a change: a patch, or a store's pieces.

use std::fs;

use crate::measure::Target::{Above, AtMost, Over};
use crate::measure::{in_turn, row, shell};
use crate::packing::fetch;

/// Leaves `next/`, a copy of SuperTuxKart whose files are links to the old ones, and `old.rpak`.
fn prepare() {
    fetch();
    shell("rm -rf next; cp -rl stk next; \"$RPAK\" pack stk -o old.rpak");
}

fn replace(file: &std::path::Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    edit(&mut bytes);
    fs::remove_file(file)
        .and_then(|()| fs::write(file, bytes))
        .unwrap();
}

pub fn patch() {
    prepare();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut index = rpak_registry::Index::scan("next", |_| false);
    index
        .files
        .sort_by_key(|file| std::cmp::Reverse(file.stamp.size));
    for file in &index.files[..20] {
        replace(&index.location(file), |bytes| {
            // An insertion, an overwrite and a removal.
            for (cut, added) in [(0, 100), (100, 100), (100, 0)] {
                let at = rng.usize(..bytes.len() - cut);
                bytes.splice(at..at + cut, (0..added).map(|_| rng.u8(..)));
            }
        });
    }
    // The new files are another game's: ten sounds and ten scripts.
    shell(
        "mkdir next/new; mv next/karts next/vehicles
         for kind in ogg js; do find 0ad -name \"*.$kind\" -size +8k -size -200k | LC_ALL=C sort | sed -n '1~9p' | sed -n 1,10p | xargs cp -t next/new; done
         \"$RPAK\" pack next -o new.rpak
         for tree in stk next; do tar -c --sort=name --mtime=@0 --hard-dereference -C $tree -f $tree.tar .; done",
    );
    let lines = [
        "\"$RPAK\" patch old.rpak new.rpak -o update",
        "xdelta3 -f -e -s stk.tar next.tar update.xdelta",
    ];
    let [ours, theirs] = in_turn(3, "sync", lines);
    // With all of the old tree in its window it finds the moved folder, which by default it may not.
    let thorough = shell("xdelta3 -f -e -9 -B 1073741824 -s stk.tar next.tar thorough.xdelta");
    let applied = shell("\"$RPAK\" apply old.rpak update -o applied.rpak");
    shell("cmp applied.rpak new.rpak; rm applied.rpak stk.tar next.tar");

    let kilobytes = |file| fs::metadata(file).unwrap().len() as f64 / 1e3;
    let [size, default, best] = ["update", "update.xdelta", "thorough.xdelta"].map(kilobytes);
    let figures =
        format!("{size:.1} kB; xdelta3 {default:.1} kB, with -9 and a 1 GiB window {best:.1} kB");
    row(
        "Patch SuperTuxKart: size",
        AtMost(1.0),
        size / default.min(best),
        &figures,
    );
    let figures = format!(
        "{:.2} s in {:.0} MB; xdelta3 {:.2} s and {:.2} s; apply {:.2} s in {:.0} MB",
        ours.seconds,
        ours.megabytes,
        theirs.seconds,
        thorough.seconds,
        applied.seconds,
        applied.megabytes
    );
    row(
        "Patch SuperTuxKart: speed",
        Above(1.0),
        theirs.seconds.min(thorough.seconds) / ours.seconds,
        &figures,
    );
}

pub fn pieces() {
    for (what, change) in [
        ("added", "echo new >next/gui/new.txt"),
        ("changed", "sed -i '1a <!-- new -->' next/achievements.xml"),
    ] {
        prepare();
        shell(&format!("{change}; \"$RPAK\" pack next -o new.rpak"));
        let [old, new] = ["old.rpak", "new.rpak"].map(|file| fs::read(file).unwrap());
        let (mut from, all) = (0, new.len().div_ceil(1 << 20));
        let is_old = |piece: &&[u8]| {
            let found = [from, 0]
                .into_iter()
                .find_map(|at| Some(at + memchr::memmem::find(&old[at..], piece)?));
            found.inspect(|at| from = at + piece.len()).is_some()
        };
        let kept = new.chunks(1 << 20).filter(is_old).count();
        let measure =
            format!("1 MiB pieces that SuperTuxKart's old pack has, one small file {what}");
        row(
            &measure,
            Over(99.0, "%"),
            100.0 * kept as f64 / all as f64,
            &format!("{kept} of {all}"),
        );
    }
}
