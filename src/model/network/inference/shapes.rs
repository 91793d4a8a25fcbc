//! The shapes of each operator's outputs, as far as they are known.

use super::alike::{BROADCASTING, KEEPING};
use super::{Call, OPEN, Shape, as_size, broadcast, layout, products, windows};
use crate::model::operators::{is_dequantiser, is_quantiser};

pub(super) fn of(call: &Call) -> Option<Vec<Shape>> {
    let only = match call.op() {
        _ if call.is_among(BROADCASTING) => {
            (0..call.count()).try_fold(Shape::new(), |joined, at| Some(broadcast(&joined, &call.shape(at)?)))?
        }
        _ if call.is_among(KEEPING) => call.shape(0)?,
        "DynamicQuantizeLinear" => return Some(vec![call.shape(0)?, Shape::new(), Shape::new()]),
        op if is_quantiser(op) || is_dequantiser(op) => call.shape(0)?,
        "Dropout" => return Some(vec![call.shape(0)?; 2]),
        "SkipLayerNormalization" | "SkipSimplifiedLayerNormalization" => {
            let (shape, mut per_row) = (call.shape(0)?, call.shape(0)?);
            *per_row.last_mut()? = 1;
            return Some(vec![shape.clone(), per_row.clone(), per_row, shape]);
        }
        "EmbedLayerNormalization" => {
            let shape = [call.shape(0)?, vec![*call.shape(2)?.last()?]].concat();
            return Some(vec![shape.clone(), vec![shape[0]], shape]);
        }
        "QLinearAdd" | "QLinearMul" => broadcast(&call.shape(0)?, &call.shape(3)?),
        "Shape" => vec![super::numbers::sizes_taken(call).map_or(OPEN, |sizes| sizes.len() as i64)],
        "Size" => Shape::new(),
        "ConstantOfShape" => call.list(0)?.into_iter().map(as_size).collect(),
        "Expand" => broadcast(&call.shape(0)?, &Shape::from_iter(call.list(1)?.into_iter().map(as_size))),
        "Range" => vec![range_length(call).unwrap_or(OPEN)],
        "NonZero" => vec![call.shape(0).map_or(OPEN, |shape| shape.len() as i64), OPEN],
        "NonMaxSuppression" => vec![OPEN, 3],
        "TopK" => {
            let mut shape = call.shape(0)?;
            let axis = call.axis(-1, shape.len())?;
            shape[axis] = call.int("k").or_else(|| call.numbers(1)?.first().copied().map(as_size)).unwrap_or(OPEN);
            return Some(vec![shape; 2]);
        }
        "ArgMax" | "ArgMin" => reduced(call, Some(vec![call.int("axis").unwrap_or(0)]))?,
        op if op.starts_with("Reduce") => {
            reduced(call, if call.has("axes", 1) { Some(call.option("axes", 1)?) } else { None })?
        }
        "If" => return (0..call.step.outputs.len()).map(|output| either_branch(call, output)).collect(),
        _ => return layout::of(call).or_else(|| windows::of(call)).or_else(|| products::of(call)),
    };
    Some(vec![only])
}

fn range_length(call: &Call) -> Option<i64> {
    let [start, end, step] = [0, 1, 2].map(|at| call.numbers(at).and_then(<[f64]>::first).copied());
    let length = ((end? - start?) / step?).ceil();
    length.is_finite().then(|| as_size(length.max(0.0)))
}

fn reduced(call: &Call, axes: Option<Vec<i64>>) -> Option<Shape> {
    let (shape, axes) = (call.shape(0)?, axes.unwrap_or_default());
    let takes_all = axes.is_empty() && !call.is_set("noop_with_empty_axes");
    let is_reduced = |axis: usize| takes_all || axes.iter().any(|it| super::from_front(*it, shape.len()) == Some(axis));
    let kept = (call.int("keepdims") != Some(0)).then_some(1);
    Some((0..shape.len()).filter_map(|axis| if is_reduced(axis) { kept } else { Some(shape[axis]) }).collect())
}

/// What both branches agree on.
fn either_branch(call: &Call, output: usize) -> Option<Shape> {
    let (a, b) = (call.shape(1 + output)?, call.shape(1 + call.step.outputs.len() + output)?);
    (a.len() == b.len()).then(|| a.iter().zip(&b).map(|(a, b)| if a == b { *a } else { OPEN }).collect())
}
