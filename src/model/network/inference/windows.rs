//! The shapes of convolutions and pools.

use super::{Call, OPEN, Shape, times};

pub(super) fn of(call: &Call) -> Option<Vec<Shape>> {
    let (mut input, is_channels_last) = (call.shape(0).filter(|it| it.len() > 2)?, call.is_set("channels_last"));
    if is_channels_last {
        input[1..].rotate_right(1);
    }
    let filter = call.shape(if call.op() == "QLinearConv" { 3 } else { 1 }).filter(|it| it.len() == input.len());
    let (channels, kernel) = match call.op().trim_start_matches("QLinear") {
        "Conv" | "FusedConv" | "ConvInteger" => filter.map(|it| (it[0], it[2..].to_vec()))?,
        "ConvTranspose" => filter.map(|it| (times(&[it[1], call.int("group").unwrap_or(1)]), it[2..].to_vec()))?,
        "MaxPool" | "AveragePool" | "LpPool" => (input[1], call.ints("kernel_shape")?),
        "GlobalAveragePool" | "GlobalMaxPool" | "GlobalLpPool" => (input[1], Vec::new()),
        _ => return None,
    };
    let side = |axis: usize| match kernel.get(axis) {
        Some(kernel) => side(call, axis, input.len() - 2, input[2 + axis], *kernel).unwrap_or(OPEN),
        None => 1,
    };
    let mut shape = Shape::from_iter([input[0], channels].into_iter().chain((0..input.len() - 2).map(side)));
    if is_channels_last {
        shape[1..].rotate_left(1);
    }
    Some(vec![shape; 2])
}

fn side(call: &Call, axis: usize, axes: usize, size: i64, kernel: i64) -> Option<i64> {
    let option = |name: &str, at: usize, usual: i64| {
        i128::from(call.ints(name).and_then(|list| list.get(at).copied()).unwrap_or(usual))
    };
    let (size, stride) = (i128::from(size), option("strides", axis, 1));
    let reach = (i128::from(kernel) - 1) * option("dilations", axis, 1) + 1;
    let (front, back) = (option("pads", axis, 0), option("pads", axes + axis, 0));
    let keeps_size = call.text("auto_pad").is_some_and(|it| it.starts_with("SAME"));
    let room = size + front + back - reach;
    let length = match call.op() {
        _ if size < 0 || kernel < 1 || stride < 1 => return None,
        "ConvTranspose" => match call.ints("output_shape") {
            Some(stated) => (*stated.get(stated.len().checked_sub(axes)? + axis)?).into(),
            None if keeps_size => size * stride,
            None => stride * (size - 1) + option("output_padding", axis, 0) + reach - front - back,
        },
        _ if keeps_size => (size + stride - 1) / stride,
        _ if room < 0 => return None,
        // A last window must start within the input.
        _ if call.is_set("ceil_mode") => ((room + stride - 1) / stride).min((size + front - 1) / stride) + 1,
        _ => room / stride + 1,
    };
    length.try_into().ok()
}
