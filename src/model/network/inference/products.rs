//! The shapes of matrix products, attention and recurrent nodes.

use std::collections::BTreeMap;

use super::{Call, OPEN, Shape, broadcast, over, plus, times};

pub(super) fn of(call: &Call) -> Option<Vec<Shape>> {
    let only = match call.op() {
        "MatMul" | "MatMulInteger" | "MatMulInteger16" | "MatMulIntegerToFloat" | "DynamicQuantizeMatMul" => {
            multiplied(call, 1)?
        }
        "Gemm" | "FusedGemm" | "FusedMatMul" | "TransposeMatMul" | "GemmFastGelu" => multiplied(call, 1)?,
        "QLinearMatMul" | "QGemm" => multiplied(call, 3)?,
        "MatMulNBits" | "MatMulBnb4" => with_last(call.shape(0)?, call.int("N")?)?,
        "Einsum" => {
            let shapes = (0..call.count()).map(|at| call.shape(at)).collect::<Option<Vec<_>>>()?;
            einsum_sizes(call.text("equation")?, &shapes)?.1
        }
        "LSTM" | "GRU" | "RNN" => return recurrent(call),
        "Attention" if call.int("num_heads").is_none() => return attention(call, ["q_num_heads", "kv_num_heads"], 4),
        "Attention" | "QAttention" => return attention_with_weights(call),
        "MultiHeadAttention" => return attention(call, ["num_heads"; 2], 6),
        "GroupQueryAttention" => return attention(call, ["num_heads", "kv_num_heads"], 3),
        _ => return None,
    };
    Some(vec![only])
}

fn with_last(mut shape: Shape, size: i64) -> Option<Shape> {
    *shape.last_mut()? = size;
    Some(shape)
}

fn multiplied(call: &Call, second: usize) -> Option<Shape> {
    let operand = |at: usize, side: &str| {
        let mut shape = call.shape(at).filter(|it| !it.is_empty() && !call.is_set(&format!("transBatch{side}")))?;
        if let ([.., rows, columns], true) = (&mut shape[..], call.is_set(&format!("trans{side}"))) {
            std::mem::swap(rows, columns);
        }
        Some(shape)
    };
    let (a, b) = (operand(0, "A")?, operand(second, "B")?);
    let (batch_a, batch_b) = (a.len().saturating_sub(2), b.len().saturating_sub(2));
    Some([&broadcast(&a[..batch_a], &b[..batch_b]), &a[batch_a..a.len() - 1], &b[batch_b + 1..]].concat())
}

fn recurrent(call: &Call) -> Option<Vec<Shape>> {
    let ([first, second, _], [directions, _, units]) =
        (call.shape(0)?.try_into().ok()?, call.shape(2)?.try_into().ok()?);
    let (all, last) = match call.is_set("layout") {
        true => (vec![first, second, directions, units], vec![first, directions, units]),
        false => (vec![first, directions, second, units], vec![directions, second, units]),
    };
    Some(vec![all, last.clone(), last])
}

/// It takes queries, keys and values, and gives the result and the grown cache.
fn attention(call: &Call, heads: [&str; 2], cache: usize) -> Option<Vec<Shape>> {
    let (query, past) = (call.shape(0)?, call.shape(cache));
    let (result, key_heads, new, widths) = match (&query[..], call.shape(1), call.shape(2)) {
        (&[_, _, _, width], Some(key), Some(value)) => {
            (with_last(query.clone(), *value.last()?)?, *key.get(1)?, *key.get(2)?, [width, *value.last()?])
        }
        (&[batch, tokens, width], key, value) => {
            let (heads, key_heads) = (call.int(heads[0])?, call.int(heads[1])?);
            let is_packed = call.input(1).is_none();
            let width = over(width, if is_packed { heads + 2 * key_heads } else { heads });
            let (new, value_width) = match (key.as_deref(), value.as_deref()) {
                _ if is_packed => (tokens, width),
                (Some(&[_, new, _]), Some(&[_, _, value])) => (new, over(value, key_heads)),
                (Some(&[_, _, new, _]), Some(&[_, _, _, value])) => (new, value),
                _ => return None,
            };
            (vec![batch, tokens, times(&[heads, value_width])], key_heads, new, [width, value_width])
        }
        _ => return None,
    };
    let earlier = if call.input(cache).is_some() { past.and_then(|it| it.get(2).copied()).unwrap_or(OPEN) } else { 0 };
    // Its caller may give it one buffer for both caches, so only a profile can tell.
    let length = if call.op() == "GroupQueryAttention" && earlier != 0 { OPEN } else { plus(earlier, new) };
    let [keys, values] = widths.map(|width| vec![query[0], key_heads, length, width]);
    Some(vec![result, keys, values])
}

fn attention_with_weights(call: &Call) -> Option<Vec<Shape>> {
    let ([batch, tokens, _], heads) = (call.shape(0)?.try_into().ok()?, call.int("num_heads")?);
    let even = || Some(over(*call.shape(1)?.last()?, 3));
    let width = call.ints("qkv_hidden_sizes").and_then(|it| it.last().copied()).or_else(even)?;
    let cache = if call.op() == "QAttention" { 8 } else { 4 };
    let earlier = call.input(cache).map_or(Some(0), |_| call.shape(cache)?.get(3).copied()).unwrap_or(OPEN);
    Some(vec![vec![batch, tokens, width], vec![2, batch, heads, plus(earlier, tokens), over(width, heads)]])
}

/// The size of each of an equation's indices, and the shape of its result.
pub(crate) fn einsum_sizes(equation: &str, shapes: &[Shape]) -> Option<(Shape, Shape)> {
    let equation = equation.replace(' ', "");
    let (operands, result) = equation.split_once("->").map_or((equation.as_str(), None), |(a, b)| (a, Some(b)));
    let (mut sizes, mut batch) = (BTreeMap::new(), Shape::new());
    for (letters, shape) in operands.split(',').zip(shapes) {
        let (front, back) = letters.split_once("...").unwrap_or((letters, ""));
        let middle = shape.get(front.len()..shape.len().checked_sub(back.len())?)?;
        batch = broadcast(&batch, middle);
        for (letter, size) in front.bytes().zip(shape).chain(back.bytes().rev().zip(shape.iter().rev())) {
            sizes.entry(letter).and_modify(|own| *own = broadcast(&[*own], &[*size])[0]).or_insert(*size);
        }
    }
    let unsummed = sizes.keys().filter(|&&letter| operands.bytes().filter(|it| *it == letter).count() == 1);
    let implied = format!("...{}", String::from_iter(unsummed.map(|&letter| char::from(letter))));
    let result = result.unwrap_or(&implied);
    let named = |letters: &str| letters.bytes().map(|letter| sizes.get(&letter).copied()).collect::<Option<Shape>>();
    let shape = match result.split_once("...") {
        Some((front, back)) => [named(front)?, batch.clone(), named(back)?].concat(),
        None => named(result)?,
    };
    Some((sizes.into_values().chain(batch).collect(), shape))
}
