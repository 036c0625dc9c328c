//! Which functions a play ran and which it did not, kept so that it still fits once the game's code has changed.
//!
//! A function's key is a hash of its shape and of the shapes of those that it calls. One that is new or has
//! changed has an unknown key, and is taken as needed.

use std::collections::{BTreeSet, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::module::{Function, Module, hash};

/// These lines are comments to whatever reads a recorded play for its paths.
const RAN: &str = "#ran ";
const IDLE: &str = "#idle ";

/// How many calls deep a key looks. The copies of a generic function often differ only that far down,
/// and a change to a function also changes the keys of its callers that far up.
const DEPTH: usize = 3;

/// What a function is known by in a recorded play.
#[derive(Clone, Copy)]
pub struct Keys {
    lasting: u32,
    /// Also covers addresses, so it tells more functions apart, but only until those move.
    exact: u32,
}

/// The keys of the functions that ran in recorded plays, and of those that did not.
#[derive(Default)]
pub struct Coverage {
    ran: BTreeSet<u32>,
    idle: BTreeSet<u32>,
}

impl Coverage {
    /// Adds what a recorded play has. A line that is damaged adds nothing.
    pub fn read<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        for line in lines {
            for (start, keys) in [(RAN, &mut self.ran), (IDLE, &mut self.idle)] {
                if let Some(text) = line.strip_prefix(start)
                    && let Ok(bytes) = BASE64_STANDARD.decode(text.trim())
                {
                    keys.extend(bytes.as_chunks().0.iter().map(|it| u32::from_be_bytes(*it)));
                }
            }
        }
    }

    /// Whether this line of a recorded play holds keys.
    pub fn is_line(line: &str) -> bool {
        line.starts_with(RAN) || line.starts_with(IDLE)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.idle.is_empty()
    }

    pub(super) fn is_idle(&self, keys: Keys) -> bool {
        let mut known = [keys.exact, keys.lasting].into_iter();
        let known = known.find(|it| self.ran.contains(it) || self.idle.contains(it));
        known.is_some_and(|it| !self.ran.contains(&it))
    }

    /// The lines for a game whose `functions` have these keys, and either ran now or did not. What ran earlier still counts.
    pub fn lines_with(&self, functions: &[(Keys, bool)]) -> Vec<String> {
        const KEYS_IN_LINE: usize = 192;
        let (mut ran, mut idle) = (BTreeSet::new(), BTreeSet::new());
        for (keys, has_run) in functions {
            if *has_run || self.ran.contains(&keys.lasting) && !self.is_idle(*keys) {
                ran.extend([keys.lasting, keys.exact]);
            }
        }
        for (keys, _) in functions {
            let mut keys = [keys.lasting, keys.exact].into_iter();
            idle.extend(keys.find(|it| !ran.contains(it)));
        }
        let mut lines = Vec::new();
        for (start, keys) in [(RAN, ran), (IDLE, idle)] {
            let bytes = Vec::from_iter(keys.into_iter().flat_map(u32::to_be_bytes));
            for chunk in bytes.chunks(4 * KEYS_IN_LINE) {
                lines.push(format!("{start}{}", BASE64_STANDARD.encode(chunk)));
            }
        }
        lines
    }
}

/// The slot and the keys of each function in the `parts` of a game, the first part first.
pub(super) fn keys(parts: &[(&Module, &[Function])]) -> Vec<(u32, Keys)> {
    let lasting = hashes(parts, |it| it.shape);
    let exact = hashes(parts, |it| it.shape ^ it.constants);
    let both = lasting.into_iter().zip(exact);
    both.map(|((slot, lasting), (_, exact))| (slot, Keys { lasting, exact }))
        .collect()
}

/// For each slot, a hash of what is `own` to its function and to those that it calls.
fn hashes(parts: &[(&Module, &[Function])], own: fn(&Function) -> u64) -> Vec<(u32, u32)> {
    let imports = parts.iter().take(1).flat_map(|it| (0..).zip(&it.0.imports));
    let mut shapes: HashMap<u32, u64> = imports
        .map(|(slot, name)| (slot, hash(name.as_bytes())))
        .collect();
    let functions = || {
        parts
            .iter()
            .flat_map(|(module, functions)| (module.layout.first_slot..).zip(*functions))
    };
    shapes.extend(functions().map(|(slot, function)| (slot, own(function))));
    let with_callees = |function: &Function, shapes: &HashMap<u32, u64>| {
        let called = function
            .mentions
            .iter()
            .filter_map(|it| shapes.get(&it.slot));
        let all = [own(function)].into_iter().chain(called.copied());
        hash(&Vec::from_iter(all.flat_map(|it| it.to_le_bytes())))
    };
    for _ in 0..DEPTH {
        let deeper = functions().map(|(slot, function)| (slot, with_callees(function, &shapes)));
        shapes.extend(Vec::from_iter(deeper));
    }
    functions()
        .map(|(slot, _)| (slot, shapes[&slot] as u32))
        .collect()
}
