//! The one rule behind every "did you mean".

/// The candidate that `name` is likeliest to be a misspelling of. Letter case aside, it is at most two
/// edits away, or `name` is a short or long form of it. Of equally near ones, the first is given.
///
/// ```
/// assert_eq!(rpak_registry::nearest("exlude", ["keep", "exclude"]), Some("exclude"));
/// assert_eq!(rpak_registry::nearest("allow_folder_list", ["allow_folder"]), Some("allow_folder"));
/// assert_eq!(rpak_registry::nearest("colour", ["keep", "exclude"]), None);
/// ```
pub fn nearest<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    const SHORTEST_FORM: usize = 4;
    let name = name.to_lowercase();
    let near = candidates.into_iter().filter_map(|candidate| {
        let other = candidate.as_ref().to_lowercase();
        let edits = strsim::osa_distance(&name, &other);
        let is_form = name.len().min(other.len()) >= SHORTEST_FORM
            && (name.starts_with(&other) || other.starts_with(&name));
        (edits <= 2 || is_form).then_some((edits, candidate))
    });
    near.min_by_key(|it| it.0).map(|it| it.1)
}
