//! The shapes of operators that rearrange, pick or repeat elements.

use super::{Call, OPEN, Shape, as_size, from_front, over, plus, times, whole};

pub(super) fn of(call: &Call) -> Option<Vec<Shape>> {
    let only = match call.op() {
        "Reshape" => reshaped(call)?,
        "Concat" => joined(call, 0..call.count())?,
        "QLinearConcat" => joined(call, (2..call.count()).step_by(3))?,
        "GatherElements" => call.shape(1)?,
        "Split" => return parts(call),
        _ => changed(call, call.shape(0)?)?,
    };
    Some(vec![only])
}

fn changed(call: &Call, mut shape: Shape) -> Option<Shape> {
    let rank = shape.len();
    let axes = |rank: usize| call.option("axes", 1)?.iter().map(|it| from_front(*it, rank)).collect::<Option<Vec<_>>>();
    match call.op() {
        "Flatten" => {
            let axis = call.int("axis").unwrap_or(1);
            let (front, back) = shape.split_at(if axis == rank as i64 { rank } else { from_front(axis, rank)? });
            return Some(vec![times(front), times(back)]);
        }
        "Squeeze" if call.has("axes", 1) => {
            let axes = axes(rank)?;
            return Some((0..rank).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis]).collect());
        }
        "Squeeze" if !shape.contains(&OPEN) => shape.retain(|size| *size != 1),
        "Unsqueeze" => {
            let (rank, mut own) = (rank + call.option("axes", 1)?.len(), shape.into_iter());
            let axes = axes(rank)?;
            return (0..rank).map(|axis| if axes.contains(&axis) { Some(1) } else { own.next() }).collect();
        }
        "Transpose" => match call.ints("perm") {
            Some(order) => return order.iter().map(|axis| Some(shape[from_front(*axis, rank)?])).collect(),
            None => shape.reverse(),
        },
        "Gather" => {
            let axis = call.axis(0, rank)?;
            shape.splice(axis..=axis, call.shape(1)?);
        }
        "GatherND" => {
            let mut indices = call.shape(1)?;
            let taken = usize::try_from(plus(indices.pop()?, call.int("batch_dims").unwrap_or(0))).ok()?;
            return Some([&indices, shape.get(taken..)?].concat());
        }
        "Slice" => return sliced(call, shape),
        "Tile" => {
            return Some(shape.iter().zip(call.list(1)?).map(|(size, it)| times(&[*size, as_size(it)])).collect());
        }
        "Pad" => {
            let pads = call.ints("pads").map(|it| it.into_iter().map(|pad| pad as f64).collect()).or(call.list(1))?;
            let axes = if call.has("axes", 3) { call.option("axes", 3)? } else { (0..rank as i64).collect() };
            for (at, axis) in axes.iter().enumerate() {
                let size = &mut shape[from_front(*axis, rank)?];
                let added = whole(pads.get(at)? + pads.get(at + axes.len())?);
                *size = added.filter(|_| *size >= 0).map_or(OPEN, |added| *size + added);
            }
        }
        "Resize" | "Upsample" => return Some(resized(call, &shape).unwrap_or(vec![OPEN; rank])),
        "DepthToSpace" | "SpaceToDepth" => {
            let ([batch, channels, height, width], side) = (shape[..].try_into().ok()?, call.int("blocksize")?);
            return Some(match call.op() {
                "DepthToSpace" => {
                    vec![batch, over(channels, times(&[side, side])), times(&[height, side]), times(&[width, side])]
                }
                _ => vec![batch, times(&[channels, side, side]), over(height, side), over(width, side)],
            });
        }
        "GridSample" => return Some([shape.get(..2)?, call.shape(1)?.get(1..rank - 1)?].concat()),
        _ => return None,
    }
    Some(shape)
}

fn reshaped(call: &Call) -> Option<Shape> {
    let (input, wanted) = (call.shape(0), call.list(1)?);
    let size = |(axis, &wanted): (usize, &f64)| match wanted == 0.0 && !call.is_set("allowzero") {
        true => input.as_ref().and_then(|shape| shape.get(axis).copied()).unwrap_or(OPEN),
        false => as_size(wanted),
    };
    let mut shape = Shape::from_iter(wanted.iter().enumerate().map(size));
    let total = input.map_or(OPEN, |shape| times(&shape));
    if let Some(axis) = shape.iter().position(|size| *size == OPEN) {
        shape[axis] = 1;
        shape[axis] = over(total, times(&shape));
    }
    // The model was exported for other sizes, and would fail with these.
    (total == OPEN || [OPEN, total].contains(&times(&shape))).then_some(shape)
}

fn joined(call: &Call, inputs: impl Iterator<Item = usize>) -> Option<Shape> {
    let mut shapes = inputs.map(|at| call.shape(at));
    let first = shapes.next()??;
    let axis = call.axis(0, first.len())?;
    shapes.try_fold(first, |joined, next| {
        let next = next.filter(|next| next.len() == joined.len())?;
        let size = |at: usize| if at == axis { plus(joined[at], next[at]) } else { joined[at].max(next[at]) };
        Some((0..joined.len()).map(size).collect())
    })
}

fn parts(call: &Call) -> Option<Vec<Shape>> {
    let (shape, count) = (call.shape(0)?, call.step.outputs.len() as i64);
    let axis = call.axis(0, shape.len())?;
    let (whole, stated) = (shape[axis], call.option("split", 1));
    let length = |part: i64| match over(plus(whole, count - 1), count) {
        _ if call.has("split", 1) => stated.as_ref().and_then(|it| it.get(part as usize).copied()).unwrap_or(OPEN),
        OPEN => OPEN,
        even => even.min(whole - part * even),
    };
    Some((0..count).map(|part| [&shape[..axis], &[length(part)], &shape[axis + 1..]].concat()).collect())
}

fn sliced(call: &Call, mut shape: Shape) -> Option<Shape> {
    let rank = shape.len();
    let count = call.ints("starts").map(|it| it.len()).or_else(|| Some(call.list(1)?.len()))?;
    let axes = if call.has("axes", 3) { call.option("axes", 3)? } else { (0..count as i64).collect() };
    for (at, axis) in axes.into_iter().enumerate() {
        let size = &mut shape[from_front(axis, rank)?];
        *size = stretch(call, at, *size).map_or(OPEN, |(_, _, length)| length);
    }
    Some(shape)
}

/// The start, the step and the length of a slice's axis at this place in its lists.
pub(super) fn stretch(call: &Call, at: usize, size: i64) -> Option<(i64, i64, i64)> {
    let number = |name: &str, input: usize| {
        call.ints(name).map_or_else(|| whole(*call.numbers(input)?.get(at)?), |list| list.get(at).copied())
    };
    let step = if call.input(4).is_some() { number("steps", 4)? } else { 1 };
    if size <= 0 || step == 0 {
        return (size == 0).then_some((0, 1, 0));
    }
    let place = |index: i64| if index < 0 { index + size } else { index };
    let (start, end) = (place(number("starts", 1)?), place(number("ends", 2)?));
    let (start, end) = if step > 0 {
        (start.clamp(0, size), end.clamp(0, size))
    } else {
        (start.clamp(0, size - 1), end.clamp(-1, size - 1))
    };
    Some((start, step, ((end - start + step - step.signum()) / step).max(0)))
}

fn resized(call: &Call, shape: &[i64]) -> Option<Shape> {
    if call.text("keep_aspect_ratio_policy").is_some_and(|policy| policy != "stretch") {
        return None;
    }
    let (axes, mut shape) = (call.ints("axes").unwrap_or((0..shape.len() as i64).collect()), shape.to_vec());
    let sizes = call.list(3).filter(|sizes| !sizes.is_empty());
    let stated = || call.step.attributes.get("scales")?.as_array()?.iter().map(|it| it.as_f64()).collect();
    let scales = call.list(if call.op() == "Upsample" || call.opset < 11 { 1 } else { 2 }).or_else(stated);
    for (at, axis) in axes.into_iter().enumerate() {
        let axis = from_front(axis, shape.len())?;
        shape[axis] = match &sizes {
            Some(sizes) => as_size(*sizes.get(at)?),
            None if shape[axis] == OPEN => OPEN,
            // In single precision, as the runtime does it.
            None => as_size(f64::from(shape[axis] as f32 * *scales.as_ref()?.get(at)? as f32)),
        };
    }
    Some(shape)
}
