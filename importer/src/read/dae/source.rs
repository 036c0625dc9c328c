//! The arrays behind `<input>` elements.

use super::document::{Collada, Element};
use crate::ErrorKind;

/// Rows of numbers.
pub(super) struct Source<'a> {
    element: Element<'a>,
    pub(super) values: Vec<f32>,
    stride: usize,
}

impl<'a> Source<'a> {
    /// `stride` applies where the file states none.
    pub(super) fn of(
        document: &Collada<'a>,
        input: Element<'a>,
        stride: usize,
    ) -> Result<Self, ErrorKind> {
        let element = document.follow(input, "source")?;
        let accessor = element.find("accessor");
        let array = array(element)
            .or_else(|| document.get("float_array", accessor?.attribute("source")?))
            .ok_or_else(|| element.fault("has no numbers"))?;
        let stated = |key| accessor.and_then(|accessor| accessor.parsed::<usize>(key));
        let mut values = array.floats()?;
        values.drain(..stated("offset").unwrap_or(0).min(values.len()));
        Ok(Self {
            element,
            values,
            stride: stated("stride").unwrap_or(stride).max(1),
        })
    }

    /// Row `index`, with `row` filling the columns that it lacks.
    pub(super) fn row<const N: usize>(
        &self,
        index: u32,
        mut row: [f32; N],
    ) -> Result<[f32; N], ErrorKind> {
        let mut rows = self.values.chunks_exact(self.stride);
        let count = rows.len();
        let found = rows.nth(index as usize).ok_or_else(|| {
            self.element.fault(format!(
                "has {count} values, so the index {index} is out of range"
            ))
        })?;
        row.iter_mut().zip(found).for_each(|(to, from)| *to = *from);
        Ok(row)
    }
}

fn array(source: Element<'_>) -> Option<Element<'_>> {
    source.children().find(|c| c.tag().ends_with("_array"))
}

/// The words of a source of names or ids.
pub(super) fn names<'a>(
    document: &Collada<'a>,
    input: Element<'a>,
) -> Result<Vec<String>, ErrorKind> {
    let array = array(document.follow(input, "source")?);
    let text = array.map(Element::text).unwrap_or_default();
    Ok(text.split_ascii_whitespace().map(Into::into).collect())
}

pub(super) fn required<'a>(parent: Element<'a>, semantic: &str) -> Result<Element<'a>, ErrorKind> {
    let input = parent.input(semantic);
    input.ok_or_else(|| parent.fault(format!("has no {semantic} input")))
}

/// Where an input's index is among those of one corner or weight.
pub(super) fn offset(input: Element<'_>) -> usize {
    input.parsed::<u16>("offset").unwrap_or(0).into()
}

/// The indices of one corner or weight.
pub(super) fn index_count(parent: Element<'_>) -> usize {
    parent.all("input").map(offset).max().unwrap_or(0) + 1
}
