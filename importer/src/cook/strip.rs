//! Removes components from a scene.

pub use rpak_references::Components;

use super::Dish;

pub(super) fn strip(components: &Components, dish: &mut Dish) -> Result<(), String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&dish.bytes);
    if malformed || text.contains('\0') {
        return Err("this is not UTF-8 text, so it cannot be stripped; save it as UTF-8".into());
    }
    let stripped = components.filter(&text)?;
    if stripped.len() < text.len() {
        dish.bytes = stripped.into_bytes();
    }
    Ok(())
}
