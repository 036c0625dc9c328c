//! The cook that removes components from a scene.

use rpak_archive::Message;
use rpak_importer::revision::Revision;
use rpak_references::Components;

use super::task::{Cook, CookedFile, Counted, Task};

pub(super) const COOK: Cook = Cook {
    revision: Revision {
        name: "strip",
        number: 1,
        golden: "e48fc9b5fe51a15a",
        libraries: &[],
    },
    // The profile says which components stay.
    keys: &[],
    check: |_| Ok(()),
    suits: |request| request.components.concerns(request.path),
    plan: |request, _| Ok(task(request.components)),
    counted: Counted::Never,
    needs_usage: false,
    runs_program: false,
    is_final: false,
};

fn task(components: &Components) -> Task<'_> {
    Task::new(components, |components, asset| strip(components, asset))
}

fn strip(components: &Components, asset: &mut CookedFile) -> Result<(), Message> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&asset.bytes);
    if malformed || text.contains('\0') {
        return Err(Message::new(
            "this is not UTF-8 text, so it cannot be stripped",
            "save it as UTF-8",
        ));
    }
    let stripped = components.filter(&text)?;
    if stripped.len() < text.len() {
        asset.bytes = stripped.into_bytes();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_results_get_a_new_key() {
        let mut components = Components::default();
        components.drop.push("editor::".into());
        let ron =
            "(entities: {1: (components: {\n  \"editor::Grid\": (),\n  \"Hp\": (3), // full\n})})";
        let bsn = "entity a { editor::Tag<A, B>: (), game::Hp: (3) }";
        let task = task(&components);
        let results = [("a.ron", ron), ("a.bsn", bsn)]
            .map(|(path, text)| task.run(&path.parse().unwrap(), text.into()).unwrap());
        assert_eq!(COOK.revision.golden_mismatch(&results), None);
    }
}
