//! Works out each tensor's type and shape from the sizes of the model's inputs. Exporters compute shapes
//! with nodes, so the contents of small tensors are followed too. What cannot be worked out stays unknown.

mod alike;
mod elements;
mod layout;
mod numbers;
mod products;
mod shapes;
#[cfg(test)]
mod tests;
mod windows;

use std::collections::{BTreeMap, HashMap};

pub(super) use products::einsum_sizes;

use super::{Dimension, Network, Step};
use crate::model::tensor::{Tensor, element_bits, product};

/// A size that is not known.
const OPEN: i64 = -1;
/// No tensor has more, and sums of such sizes cannot overflow.
const MOST_SIZE: i64 = 1 << 40;
const MOST_AXES: usize = 16;

type Shape = Vec<i64>;

/// What is known of a tensor.
#[derive(Debug, Default, Clone)]
pub(crate) struct Known {
    pub(crate) element: Option<&'static str>,
    pub(crate) shape: Option<Shape>,
    /// Its content, in which NaN is not known.
    numbers: Option<Vec<f64>>,
}

/// What is known from outside the model.
#[derive(Debug, Default, Clone)]
pub(crate) struct Sizes {
    /// Of dimensions, by name.
    pub(crate) named: BTreeMap<String, i64>,
    /// Shapes that a profile shows, by value. They give only the sizes that the model leaves open, since
    /// a runtime may pad or transpose.
    pub(crate) seen: HashMap<usize, Shape>,
}

impl Known {
    pub(crate) fn tensor(&self) -> Tensor {
        Tensor { element: self.element.map(str::to_owned), shape: self.shape.clone() }
    }

    pub(crate) fn elements(&self) -> Option<i64> {
        self.shape.as_deref().filter(|shape| !shape.contains(&OPEN)).and_then(product)
    }

    pub(crate) fn bytes(&self) -> Option<i64> {
        Some(self.elements()?.checked_mul(element_bits(self.element?)?)?.checked_add(7)? / 8)
    }

    /// Takes the sizes that are still open from a shape that does not contradict the others.
    fn learn(&mut self, other: &[i64]) {
        let shape = self.shape.get_or_insert_with(|| vec![OPEN; other.len()]);
        if shape.len() == other.len() && shape.iter().zip(other).all(|(a, b)| a == b || *a < 0 || *b < 0) {
            shape.iter_mut().zip(other).for_each(|(own, other)| *own = (*own).max(*other));
        }
    }

    /// Forgets what is beyond belief.
    fn bounded(mut self) -> Self {
        self.shape = self.shape.filter(|shape| shape.len() <= MOST_AXES);
        self.shape.iter_mut().flatten().filter(|size| !(0..=MOST_SIZE).contains(size)).for_each(|size| *size = OPEN);
        let count = self.elements();
        Self { numbers: self.numbers.filter(|numbers| Some(numbers.len() as i64) == count), ..self }
    }
}

impl Network {
    /// By value.
    pub(crate) fn infer(&self, sizes: &Sizes) -> Vec<Known> {
        let completed = |at: usize, known: Known| {
            let (value, mut known) = (&self.values[at], known.bounded());
            known.element = value.element.or(known.element);
            // A benchmark can reshape a model, so an input that was seen overrules the file.
            sizes.seen.get(&at).into_iter().chain(&self.stated_shape(at, sizes)).for_each(|shape| known.learn(shape));
            known.bounded()
        };
        let given = |(at, value): (usize, &super::Value)| match value.producer {
            Some(_) => Known::default(),
            None => Known { numbers: value.numbers.clone(), ..completed(at, Known::default()) }.bounded(),
        };
        let mut known = Vec::from_iter(self.values.iter().enumerate().map(given));
        for step in &self.steps {
            let call = Call { step, known: &known, opset: self.opset.unwrap_or(i64::MAX) };
            let shapes = if step.is_opaque { None } else { shapes::of(&call) }.unwrap_or_default();
            let mut numbers = shapes.first().and_then(|shape| numbers::of(&call, shape));
            let outputs = Vec::from_iter((0..step.outputs.len()).map(|at| Known {
                element: elements::of(&call, at),
                shape: shapes.get(at).cloned(),
                numbers: numbers.take(),
            }));
            for (value, output) in step.outputs.iter().zip(outputs) {
                value.iter().for_each(|&value| known[value] = completed(value, output.clone()));
            }
        }
        known
    }

    /// As the file gives it, with the sizes that have been named.
    pub(crate) fn stated_shape(&self, value: usize, sizes: &Sizes) -> Option<Shape> {
        let size = |dimension: &Dimension| match dimension {
            Dimension::Fixed(size) => *size,
            Dimension::Named(name) => sizes.named.get(name).copied().unwrap_or(OPEN),
            Dimension::Open => OPEN,
        };
        Some(self.values[value].stated.as_ref()?.iter().map(size).collect())
    }
}

/// A node with what is known of its inputs.
struct Call<'a> {
    step: &'a Step,
    known: &'a [Known],
    opset: i64,
}

impl Call<'_> {
    fn op(&self) -> &str {
        &self.step.op_type
    }

    fn is_among(&self, types: &str) -> bool {
        types.split(' ').any(|name| name == self.op())
    }

    fn count(&self) -> usize {
        self.step.inputs.len()
    }

    fn input(&self, at: usize) -> Option<&Known> {
        Some(&self.known[(*self.step.inputs.get(at)?)?])
    }

    fn shape(&self, at: usize) -> Option<Shape> {
        self.input(at)?.shape.clone()
    }

    fn numbers(&self, at: usize) -> Option<&[f64]> {
        self.input(at)?.numbers.as_deref()
    }

    /// The content of a list. Where only its length is known, each is NaN.
    fn list(&self, at: usize) -> Option<Vec<f64>> {
        let unknown = || Some(vec![f64::NAN; self.input(at)?.elements().filter(|it| *it <= 64)? as usize]);
        self.numbers(at).map(<[f64]>::to_vec).or_else(unknown)
    }

    fn int(&self, name: &str) -> Option<i64> {
        Some(self.step.attributes.get(name)?.as_i64()?.clamp(-MOST_SIZE, MOST_SIZE))
    }

    fn is_set(&self, name: &str) -> bool {
        self.int(name).is_some_and(|it| it != 0)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.step.attributes.get(name)?.as_str()
    }

    fn ints(&self, name: &str) -> Option<Vec<i64>> {
        self.step.attributes.get(name)?.as_array()?.iter().map(|it| whole(it.as_f64()?)).collect()
    }

    fn has(&self, name: &str, at: usize) -> bool {
        self.step.attributes.contains_key(name) || self.input(at).is_some()
    }

    /// A list that is an attribute in old releases of an operator, and an input in later ones.
    fn option(&self, name: &str, at: usize) -> Option<Vec<i64>> {
        self.ints(name).or_else(|| self.numbers(at)?.iter().copied().map(whole).collect())
    }

    /// The attribute `axis`, counted from the front.
    fn axis(&self, usual: i64, rank: usize) -> Option<usize> {
        from_front(self.int("axis").unwrap_or(usual), rank)
    }
}

fn whole(number: f64) -> Option<i64> {
    (!number.is_nan()).then(|| (number as i64).clamp(-MOST_SIZE - 2, MOST_SIZE + 2))
}

fn as_size(number: f64) -> i64 {
    whole(number).filter(|size| *size >= 0).unwrap_or(OPEN)
}

fn from_front(axis: i64, rank: usize) -> Option<usize> {
    usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok().filter(|axis| *axis < rank)
}

/// The product of sizes, which is open if any is.
fn times(sizes: &[i64]) -> i64 {
    product(sizes).filter(|_| sizes.iter().all(|size| *size >= 0)).unwrap_or(OPEN)
}

fn plus(a: i64, b: i64) -> i64 {
    if a < 0 || b < 0 { OPEN } else { a.saturating_add(b) }
}

fn over(size: i64, parts: i64) -> i64 {
    if size < 0 || parts <= 0 { OPEN } else { size / parts }
}

fn broadcast(a: &[i64], b: &[i64]) -> Shape {
    let rank = a.len().max(b.len());
    let size = |shape: &[i64], axis: usize| (axis + shape.len()).checked_sub(rank).map_or(1, |axis| shape[axis]);
    let joined = |axis| match (size(a, axis), size(b, axis)) {
        (1, other) | (other, 1) => other,
        (a, b) => a.max(b),
    };
    (0..rank).map(joined).collect()
}
