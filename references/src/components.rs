//! Cuts components out of a scene's text, so that every other byte, comments too, stays as it is.

use std::ops::Range;

use rpak_archive::{AssetPath, Message};
use serde::Serialize;

use crate::tokens::Kind::{Mark, Text, Word};
use crate::tokens::{Syntax, line_counter, tokens};

const MAX_DEPTH: usize = 1024;
pub(crate) const SCENES: &[&str] = &["ron", "bsn", "scn"];

/// Which components a scene keeps, by the start of their type paths. The default keeps all.
///
/// ```
/// let mut kept = rpak_references::Components::default();
/// kept.drop.push("editor::".into());
/// let scene = r#"(entities: {1: (components: {"editor::Grid": (on: true), "Hp": (3)})})"#;
/// assert_eq!(kept.filter(scene)?, r#"(entities: {1: (components: { "Hp": (3)})})"#);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Components {
    /// If it is set, only these stay.
    pub keep: Option<Vec<String>>,
    /// These go, whatever `keep` says.
    pub drop: Vec<String>,
}

/// What an open bracket holds.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Scene,
    Entities,
    Entity,
    Components,
    Other,
}

impl Components {
    fn keeps(&self, type_path: &str) -> bool {
        let among = |starts: &[String]| starts.iter().any(|start| type_path.starts_with(start));
        self.keep.as_deref().is_none_or(among) && !among(&self.drop)
    }

    /// Whether `path` is a scene, and some component may go.
    pub fn concerns(&self, path: &AssetPath) -> bool {
        *self != Self::default() && path.has_extension(SCENES)
    }

    /// `scene`, in RON or BSN, without the other components. The error has the line and the cause.
    pub fn filter(&self, scene: &str) -> Result<String, String> {
        let cuts = self.cuts(scene).map_err(|it| it.to_string())?;
        Ok(replaced(scene, &cuts, |_| String::new()))
    }

    /// A scene with empty lines in place of what goes, so that the rest keeps its line numbers.
    pub(crate) fn blanked(&self, scene: &str) -> Result<String, Message> {
        let cuts = self.cuts(scene)?;
        Ok(replaced(scene, &cuts, |cut| cut.matches('\n').collect()))
    }

    fn cuts(&self, text: &str) -> Result<Vec<Range<usize>>, Message> {
        let fault = |at: usize, cause: &str| {
            let cause = format!("line {}: {cause}", line_counter(text)(at));
            Err(Message::new(cause, "mend the file"))
        };
        let mut open: Vec<(Level, u8, usize)> = Vec::new();
        // The last two tokens, and the end of the last.
        let (mut before, mut end) = ([Mark(b','); 2], 0);
        let (mut cuts, mut cutting, mut in_type) = (Vec::new(), None, false);
        for token in tokens(text, Syntax::Ron) {
            let level = open.last().map(|level| level.0);
            if level == Some(Level::Components) {
                match token.kind {
                    // BSN does not quote a type's path, and its parameters have commas.
                    Mark(b',') if in_type => {}
                    Mark(b',') => cuts.extend(cutting.take().map(|at| at..token.span.end)),
                    Mark(b'}') => cuts.extend(cutting.take().map(|at| at..end)),
                    Mark(b':') => in_type = false,
                    Word(name) | Text(name, _)
                        if !in_type && matches!(before[1], Mark(b',' | b'{')) =>
                    {
                        in_type = true;
                        cutting = (!self.keeps(name)).then_some(token.span.start);
                    }
                    _ => {}
                }
            }
            match token.kind {
                Mark(_) if open.len() > MAX_DEPTH => {
                    return fault(end, "its values are nested over 1,024 deep");
                }
                Mark(mark @ (b'(' | b'[' | b'{')) => {
                    let inner = match (level, before, mark) {
                        (None, [Word("entity"), Word(_)], b'{') => Level::Components,
                        (None, _, b'(') => Level::Scene,
                        (Some(Level::Scene), [Word("entities"), Mark(b':')], _) => Level::Entities,
                        (Some(Level::Entities), _, b'(') => Level::Entity,
                        (Some(Level::Entity), [Word("components"), Mark(b':')], b'{') => {
                            Level::Components
                        }
                        _ => Level::Other,
                    };
                    let closer = if mark == b'(' { b')' } else { mark + 2 };
                    open.push((inner, closer, token.span.start));
                }
                Mark(mark @ (b')' | b']' | b'}')) if open.pop().is_none_or(|it| it.1 != mark) => {
                    return fault(token.span.start, "a bracket closes that was not opened");
                }
                _ => {}
            }
            (before, end) = ([before[1], token.kind], token.span.end);
        }
        match open.last() {
            Some(level) => fault(level.2, "a bracket is never closed"),
            None => Ok(cuts.into_iter().map(|cut| with_lines(text, cut)).collect()),
        }
    }
}

/// `cut` with its indent and line end, if nothing else is on its lines.
fn with_lines(text: &str, cut: Range<usize>) -> Range<usize> {
    let before = text[..cut.start].trim_end_matches([' ', '\t']);
    let after = text[cut.end..].trim_start_matches([' ', '\t', '\r']);
    if before.ends_with('\n') && after.starts_with('\n') {
        before.len()..text.len() - after.len() + 1
    } else {
        cut
    }
}

fn replaced(text: &str, cuts: &[Range<usize>], with: impl Fn(&str) -> String) -> String {
    let (mut result, mut at) = (String::new(), 0);
    for cut in cuts {
        result += &text[at..cut.start];
        result += &with(&text[cut.clone()]);
        at = cut.end;
    }
    result + &text[at..]
}
