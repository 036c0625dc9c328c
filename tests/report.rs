//! `rpak report`, in a browser.
#![cfg(unix)] // Windows allows none of these names.

use serde_json::json;

use crate::programs::browse;
use crate::scratch::{Scratch, noise};

#[test]
fn the_report_is_searched_sorted_and_opened_and_names_stay_text() {
    // With its folder, the name closes a script element.
    let markup = "art/</script><img src=x onerror=alert(1)>.png";
    let scratch = Scratch::new();
    scratch.write("data/gone.txt", "a");
    scratch.write("data/sound/a.ogg", noise(1, 3000));
    scratch.ok("pack data -o old.rpak");
    scratch.remove("data/gone.txt");
    scratch.write("data/sound/b.ogg", noise(1, 3000));
    scratch.write(format!("data/{markup}"), noise(2, 9000));
    scratch.ok("pack data -o new.rpak");
    scratch.ok("report new.rpak --against old.rpak -o report.html");
    scratch.refuses("report new.rpak -o new.rpak", &["replace"]);
    let Some(seen) = browse("report", &scratch) else {
        return;
    };
    let expected = json!({
        "largest": [markup, "sound/a.ogg", "sound/b.ogg"],
        "sorted": ["sound/b.ogg", "sound/a.ogg", markup],
        "found": [markup],
        "opened": ["sound/b.ogg", "sound/a.ogg"],
        "kinds": ["texture 9.0 kB", "audio 3.0 kB"],
        "areas": 3,
        "duplicates": ["sound/a.ogg\nsound/b.ogg"],
        "growth": [markup, "sound/b.ogg", "gone.txt"],
        "images": 0,
        "requests": 1,
    });
    assert_eq!(seen, expected);
}
