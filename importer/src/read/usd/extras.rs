//! Custom attributes and custom data, as JSON.

use openusd::sdf::Value;
use serde_json::Value as Json;

use super::stage::{Prim, numbers, texts};
use crate::scene::Extras;

pub(super) fn of(prim: &Prim<'_>) -> Extras {
    let stage = prim.stage;
    let mut extras = dictionary(stage.checked(prim.usd.custom_data()));
    for name in prim.properties() {
        let plain = name.strip_prefix("userProperties:");
        let has_other_use = name.starts_with("xformOp") || name.starts_with("primvars:");
        let custom = || stage.checked(prim.usd.attribute(name.as_str()).is_custom());
        if !has_other_use
            && (plain.is_some() || custom())
            && let Some(value) = prim.value(&name)
        {
            extras.insert(plain.unwrap_or(&name).into(), json(value));
        }
    }
    extras
}

pub(super) fn dictionary(value: Option<Value>) -> Extras {
    let Some(Value::Dictionary(entries)) = value else {
        return Extras::new();
    };
    let mut entries = Vec::from_iter(entries);
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Extras::from_iter(entries.into_iter().map(|(key, value)| (key, json(value))))
}

fn json(value: Value) -> Json {
    let kind: &str = (&value).into();
    let (numbers, width) = numbers(&value);
    let single = kind.starts_with("Float") || kind.trim_end_matches("Vec").ends_with('f');
    let number = |&n: &f64| match n {
        _ if kind.starts_with("Bool") => Json::Bool(n != 0.0),
        _ if n.fract() == 0.0 && n.abs() < 1e15 => Json::from(n as i64),
        // Through text, so that a float's 0.1 stays 0.1.
        _ if single => (n as f32).to_string().parse().unwrap_or(Json::Null),
        _ => Json::from(n),
    };
    let mut items: Vec<Json> = match value {
        Value::Dictionary(_) => return dictionary(Some(value)).into(),
        Value::Int64(n) => return n.into(),
        Value::Uint64(n) => return n.into(),
        Value::Int64Vec(list) => return list.into(),
        Value::Uint64Vec(list) => return list.into(),
        Value::ValueVec(values) => values.into_iter().map(json).collect(),
        _ if numbers.is_empty() => texts(value).into_iter().map(Json::from).collect(),
        _ if width == 1 => numbers.iter().map(number).collect(),
        _ => numbers
            .chunks(width)
            .map(|item| item.iter().map(number).collect())
            .collect(),
    };
    if kind.ends_with("Vec") {
        items.into()
    } else {
        items.pop().unwrap_or_default()
    }
}
