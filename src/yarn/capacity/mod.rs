//! The one reader of a `capacity` value: its form, its amounts, and how it is shown.

pub mod mode;
mod quantity;
pub mod syntax;
mod units;

pub use mode::Mode;
pub use quantity::{Calculator, MEMORY, Quantity, ResourceTypes, VCORES};
pub use syntax::{Unit, Vector, absolute, pair, unknown_resource};
pub(crate) use units::capacity_in_words;
pub use units::{UNITS, capacity_in_brief, capacity_in_units, capacity_with};

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::java;
use crate::model::{Hadoop, Resources};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    Unset,
    Percent(f32),
    Weight(f32),
    /// Amounts of resources in brackets.
    Resources,
    Malformed,
}

impl Capacity {
    pub fn parse(value: Option<&str>) -> Self {
        let Some(value) = value else { return Self::Unset };
        match value.strip_suffix('w') {
            _ if inside_brackets(value).is_some() => Self::Resources,
            Some(weight) => java::parse_float(weight).map_or(Self::Malformed, Self::Weight),
            None => java::parse_float(value).map_or(Self::Malformed, Self::Percent),
        }
    }

    /// The decimal that was written, without `f32` noise. Unset counts as 0.
    pub fn percent(self) -> Option<f64> {
        match self {
            Self::Unset => Some(0.0),
            Self::Percent(percent) if percent.is_finite() => percent.to_string().parse().ok(),
            _ => None,
        }
    }
}

/// The list in a value of the form [`Capacity::Resources`].
pub fn inside_brackets(value: &str) -> Option<&str> {
    java::trim(value).strip_prefix('[')?.strip_suffix(']')
}

/// `[memory=N,vcores=M]`, with no units and no other resource.
pub fn plain_resources(value: &str) -> Option<Resources> {
    let items = inside_brackets(value)?.split(',');
    let amounts: BTreeMap<&str, &str> = items.map(|item| item.split_once('=')).collect::<Option<_>>()?;
    let amount = |name: &str| amounts.get(name)?.parse().ok();
    Some(Resources { memory: amount("memory")?, vcores: amount("vcores")? })
}

/// A list of resources with its names as the release knows them. Hadoop 3.1 skips ` vcores` and `memory-mb`.
pub fn plain_spelling(value: &str, hadoop: Hadoop) -> Cow<'_, str> {
    let Some(list) = inside_brackets(value).filter(|_| hadoop == Hadoop::V3_1) else { return value.into() };
    let plain = |(index, item): (usize, &str)| match item.split_once('=').map(|(name, rest)| (name, name.trim(), rest))
    {
        // The space after the opening bracket does no harm.
        Some((name, known @ ("memory" | "vcores"), _)) if index == 0 && name.ends_with(known) => item.to_owned(),
        Some((_, "memory" | "memory-mb", amount)) => format!("memory={amount}"),
        Some((_, "vcores", amount)) => format!("vcores={amount}"),
        _ => item.to_owned(),
    };
    value.replacen(list, &list.split(',').enumerate().map(plain).collect::<Vec<_>>().join(","), 1).into()
}

/// Whether two fractions of a parent differ by more than the rounding of a conversion.
pub fn differ_noticeably(one: f32, other: f32) -> bool {
    (one - other).abs() > (one.max(other) / 100.0).clamp(1e-6, 0.005)
}

/// A capacity field's name in one partition. `""` is the default partition.
pub fn labelled(label: &str, field: &str) -> String {
    if label.is_empty() { field.into() } else { format!("accessible-node-labels.{label}.{field}") }
}

/// Follows the subject of a sentence, unless it is the default partition.
pub fn for_label(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!(" for the label {label}") }
}

/// A capacity value with its unit.
pub fn shown(value: &str) -> String {
    match Capacity::parse(Some(value)) {
        Capacity::Percent(percent) => format!("{percent}%"),
        _ => java::trim(value).into(),
    }
}
