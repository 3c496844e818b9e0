//! Amounts of resources, and the two ways in which the scheduler compares them.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Sub};

use crate::model::Resources;

/// Memory, vcores and the first custom resource types.
pub const MAX_RESOURCES: usize = 8;
pub const MEMORY: usize = 0;
pub const VCORES: usize = 1;

/// All zeros is the scheduler's "none".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quantity(pub [i64; MAX_RESOURCES]);

impl Quantity {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    pub fn map(self, change: impl Fn(usize, i64) -> i64) -> Self {
        Self(std::array::from_fn(|resource| change(resource, self.0[resource])))
    }

    /// Rounded down.
    pub fn times(self, factor: f32) -> Self {
        self.map(|_, amount| (amount as f64 * f64::from(factor)) as i64)
    }

    pub fn fits_in(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).all(|(&own, other)| own <= other)
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.map(|resource, amount| amount.wrapping_add(other.0[resource]))
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.map(|resource, amount| amount.wrapping_sub(other.0[resource]))
    }
}

impl std::iter::Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

impl From<Resources> for Quantity {
    fn from(resources: Resources) -> Self {
        let mut quantity = Self::default();
        (quantity.0[MEMORY], quantity.0[VCORES]) = (resources.memory, resources.vcores);
        quantity
    }
}

impl From<Quantity> for Resources {
    fn from(quantity: Quantity) -> Self {
        Self { memory: quantity.0[MEMORY], vcores: quantity.0[VCORES] }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let plural = if self.0[VCORES] == 1 { "" } else { "s" };
        write!(f, "{} MB and {} vcore{plural}", self.0[MEMORY], self.0[VCORES])
    }
}

/// The names of the cluster's resource types, in a [`Quantity`]'s order after memory and vcores.
#[derive(Clone, Debug, Default)]
pub struct ResourceTypes(pub Vec<String>);

impl ResourceTypes {
    /// May be past the end of a [`Quantity`], for a type that is known but not tracked.
    pub fn index(&self, name: &str) -> Option<usize> {
        match name {
            "memory" | "memory-mb" => Some(MEMORY),
            "vcores" => Some(VCORES),
            _ => self.0.iter().position(|custom| custom == name).map(|index| index + 2),
        }
    }

    pub fn name(&self, index: usize) -> &str {
        ["memory", "vcores"].into_iter().chain(self.0.iter().map(String::as_str)).nth(index).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calculator {
    /// `DefaultResourceCalculator`.
    Memory,
    /// `DominantResourceCalculator`.
    Dominant,
}

impl Calculator {
    pub fn compare(self, cluster: Quantity, left: Quantity, right: Quantity) -> Ordering {
        match self {
            Self::Memory => left.0[MEMORY].cmp(&right.0[MEMORY]),
            // With no nodes there are no shares, and amounts that disagree count as equal.
            Self::Dominant if cluster.is_none() => right.fits_in(&left).cmp(&left.fits_in(&right)),
            Self::Dominant => {
                let dominant_first = |quantity| {
                    let [memory, vcores] = shares(cluster, quantity);
                    (memory.max(vcores), memory.min(vcores))
                };
                dominant_first(left).partial_cmp(&dominant_first(right)).unwrap_or(Ordering::Equal)
            }
        }
    }

    /// One of the two, whole: never a mix of their resources.
    pub fn min(self, cluster: Quantity, left: Quantity, right: Quantity) -> Quantity {
        if self.compare(cluster, left, right).is_le() { left } else { right }
    }

    pub fn max(self, cluster: Quantity, left: Quantity, right: Quantity) -> Quantity {
        if self.compare(cluster, left, right).is_ge() { left } else { right }
    }

    /// In every resource that it counts.
    pub fn fits(self, small: Quantity, large: Quantity) -> bool {
        match self {
            Self::Memory => small.0[MEMORY] <= large.0[MEMORY],
            Self::Dominant => small.fits_in(&large),
        }
    }

    /// The largest among the resources that it counts.
    pub fn ratio(self, part: Quantity, whole: Quantity) -> f32 {
        let of = |resource: usize| match (part.0[resource], whole.0[resource]) {
            (0, 0) => 0.0,
            (part, whole) => part as f32 / whole as f32,
        };
        if self == Self::Memory { of(MEMORY) } else { of(MEMORY).max(of(VCORES)) }
    }

    pub fn divide(self, cluster: Quantity, part: Quantity, whole: Quantity) -> f32 {
        let dominant = |quantity| shares(cluster, quantity).into_iter().filter(|s| s.is_finite()).fold(0.0, f64::max);
        match self {
            Self::Memory if part.0[MEMORY] == 0 && whole.0[MEMORY] == 0 => 0.0,
            Self::Memory => part.0[MEMORY] as f32 / whole.0[MEMORY] as f32,
            Self::Dominant => (dominant(part) / dominant(whole)) as f32,
        }
    }
}

fn shares(cluster: Quantity, quantity: Quantity) -> [f64; 2] {
    [MEMORY, VCORES].map(|resource| match cluster.0[resource] {
        0 => f64::INFINITY,
        whole => quantity.0[resource] as f64 / whole as f64,
    })
}
