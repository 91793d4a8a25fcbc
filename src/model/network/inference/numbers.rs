//! The contents of the small tensors in which a model computes shapes. NaN is a number that is not known.

use super::{Call, elements, from_front, layout, times, whole};

const MOST_NUMBERS: i64 = 64;

/// Of the first output, which has this shape.
pub(super) fn of(call: &Call, shape: &[i64]) -> Option<Vec<f64>> {
    let count = usize::try_from(times(shape)).ok().filter(|count| *count as i64 <= MOST_NUMBERS)?;
    let as_number = |size: i64| if size < 0 { f64::NAN } else { size as f64 };
    match call.op() {
        "Shape" => Some(sizes_taken(call)?.into_iter().map(as_number).collect()),
        "Size" => Some(vec![as_number(times(&call.shape(0)?))]),
        "Identity" | "Reshape" | "Squeeze" | "Unsqueeze" | "Flatten" => call.list(0),
        "ConstantOfShape" => {
            Some(vec![call.step.attributes.get("value").map_or(Some(0.0), |it| it["value"].as_f64())?; count])
        }
        "Range" => {
            let (start, step) = (*call.numbers(0)?.first()?, *call.numbers(2)?.first()?);
            Some((0..count).map(|at| start + at as f64 * step).collect())
        }
        "Concat" if call.axis(0, shape.len())? == 0 => {
            Some((0..call.count()).map(|at| call.list(at)).collect::<Option<Vec<_>>>()?.concat())
        }
        "Gather" => {
            let (rows, axis) = (rows(call)?, call.axis(0, call.shape(0)?.len())?);
            let row = |index: &f64| rows.get(from_front(whole(*index)?, rows.len())?).copied().filter(|_| axis == 0);
            Some(call.numbers(1)?.iter().map(row).collect::<Option<Vec<_>>>()?.concat())
        }
        "Slice" if !call.has("axes", 3) || shape.len() == 1 || call.option("axes", 3)? == [0] => {
            let rows = rows(call)?;
            let (start, step, length) = layout::stretch(call, 0, rows.len() as i64)?;
            Some((0..length).flat_map(|at| rows[(start + at * step) as usize]).copied().collect())
        }
        // As PyTorch's exporter puts the sizes of a padding in order.
        "Transpose" if shape.len() == 2 && call.ints("perm").is_none_or(|order| order == [1, 0]) => {
            let rows = rows(call)?;
            Some((0..rows.first()?.len()).flat_map(|column| rows.iter().map(move |row| row[column])).collect())
        }
        "ReduceProd" if count == 1 => Some(vec![call.numbers(0)?.iter().product()]),
        _ => (0..count).map(|at| element(call, at, count)).collect(),
    }
}

/// The sizes that a `Shape` node gives.
pub(super) fn sizes_taken(call: &Call) -> Option<Vec<i64>> {
    let shape = call.shape(0)?;
    let rank = shape.len() as i64;
    let place = |name, usual| {
        let place = call.int(name).unwrap_or(usual);
        (if place < 0 { place + rank } else { place }).clamp(0, rank) as usize
    };
    Some(shape.get(place("start", 0)..place("end", rank)).unwrap_or_default().to_vec())
}

/// The first input, cut along its first axis.
fn rows<'a>(call: &'a Call) -> Option<Vec<&'a [f64]>> {
    let width = usize::try_from(times(call.shape(0)?.get(1..)?)).ok().filter(|width| *width > 0)?;
    Some(call.numbers(0)?.chunks(width).collect())
}

/// One result of an operator that works element by element.
fn element(call: &Call, at: usize, count: usize) -> Option<f64> {
    let operand = |input: usize| match call.numbers(input)? {
        [only] => Some(*only),
        all => all.get(at).copied().filter(|_| all.len() == count),
    };
    let truth = |is_true: bool| f64::from(u8::from(is_true));
    let (a, b) = (operand(0)?, operand(1));
    let result = match (call.op(), b) {
        ("Where", _) if !a.is_nan() => return operand(if a == 0.0 { 2 } else { 1 }),
        // A size that is not known is never negative.
        ("Equal", Some(b)) if a.is_nan() && b < 0.0 => 0.0,
        _ if a.is_nan() || b.is_some_and(f64::is_nan) => return Some(f64::NAN),
        ("Cast" | "Expand", _) => a,
        ("Floor", _) => a.floor(),
        ("Ceil", _) => a.ceil(),
        ("Sqrt", _) => a.sqrt(),
        ("Neg", _) => -a,
        ("Abs", _) => a.abs(),
        ("Not", _) => truth(a == 0.0),
        ("Add", Some(b)) => a + b,
        ("Sub", Some(b)) => a - b,
        ("Mul", Some(b)) => a * b,
        ("Div", Some(b)) => a / b,
        ("Pow", Some(b)) => a.powf(b),
        ("Mod", Some(b)) if call.is_set("fmod") => a % b,
        ("Mod", Some(b)) => a - b * (a / b).floor(),
        ("Min", Some(b)) if call.count() == 2 => a.min(b),
        ("Max", Some(b)) if call.count() == 2 => a.max(b),
        ("Equal", Some(b)) => truth(a == b),
        ("Less", Some(b)) => truth(a < b),
        ("Greater", Some(b)) => truth(a > b),
        _ => return None,
    };
    Some(match elements::of(call, 0)? {
        "bool" => truth(result != 0.0),
        "float" => f64::from(result as f32),
        element if element.contains("int") => result.trunc(),
        _ => result,
    })
}
