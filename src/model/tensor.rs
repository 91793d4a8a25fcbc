//! A tensor's type and shape, as the compiler's report and ONNX Runtime give them.

use std::fmt;

/// ONNX's element types in the order of their numbers, from 1, with their widths in bits.
const ELEMENTS: [(&str, i64); 23] = [
    ("float", 32),
    ("uint8", 8),
    ("int8", 8),
    ("uint16", 16),
    ("int16", 16),
    ("int32", 32),
    ("int64", 64),
    ("string", 0),
    ("bool", 8),
    ("float16", 16),
    ("double", 64),
    ("uint32", 32),
    ("uint64", 64),
    ("complex64", 64),
    ("complex128", 128),
    ("bfloat16", 16),
    ("float8e4m3fn", 8),
    ("float8e4m3fnuz", 8),
    ("float8e5m2", 8),
    ("float8e5m2fnuz", 8),
    ("uint4", 4),
    ("int4", 4),
    ("float4e2m1", 4),
];

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Tensor {
    pub(crate) element: Option<String>,
    /// A negative size is dynamic. A scalar has no dimensions.
    pub(crate) shape: Option<Vec<i64>>,
}

pub(crate) fn element_named(number: usize) -> Option<&'static str> {
    ELEMENTS.get(number.checked_sub(1)?).map(|(name, _)| *name)
}

/// The same name, from the list.
pub(crate) fn element_called(name: &str) -> Option<&'static str> {
    ELEMENTS.iter().map(|(own, _)| *own).find(|own| *own == name)
}

pub(crate) fn element_bits(element: &str) -> Option<i64> {
    ELEMENTS.iter().find(|(name, bits)| *name == element && *bits > 0).map(|(_, bits)| *bits)
}

impl Tensor {
    /// The sizes, with a dynamic batch counted as 1. Any other dynamic size leaves them unknown.
    pub(crate) fn sizes(&self) -> Option<Vec<i64>> {
        let size = |(axis, &size): (usize, &i64)| if size >= 0 { Some(size) } else { (axis == 0).then_some(1) };
        self.shape.as_ref()?.iter().enumerate().map(size).collect()
    }

    pub(crate) fn has_dynamic_batch(&self) -> bool {
        self.shape.as_ref().and_then(|shape| shape.first()).is_some_and(|batch| *batch < 0)
    }

    pub(crate) fn elements(&self) -> Option<i64> {
        product(&self.sizes()?)
    }

    /// Its size if its elements were of this type.
    pub(crate) fn bytes_as(&self, element: Option<&str>) -> Option<i64> {
        Some(self.elements()?.checked_mul(element_bits(element?)?)?.checked_add(7)? / 8)
    }
}

pub(crate) fn product(sizes: &[i64]) -> Option<i64> {
    sizes.iter().try_fold(1_i64, |product, size| product.checked_mul(*size))
}

/// Known only if every part is.
pub(crate) fn sum(parts: impl IntoIterator<Item = Option<i64>>) -> Option<i64> {
    parts.into_iter().try_fold(0_i64, |total, part| total.checked_add(part?))
}

/// The inputs and the outputs of a signature. A size that is no number is dynamic.
pub(crate) fn of_signature(signature: &str) -> [Vec<Tensor>; 2] {
    let tensor = |text: &str| {
        let (element, sizes) = text.trim().strip_suffix(']')?.split_once('[')?;
        let shape = (sizes != "?").then(|| sizes.split_terminator(',').map(|it| it.parse().unwrap_or(-1)).collect());
        Some(Tensor { element: Some(element.to_owned()).filter(|it| !it.is_empty()), shape })
    };
    let (inputs, outputs) = signature.split_once(" -> ").unwrap_or((signature, ""));
    [inputs, outputs].map(|side| side.split(", ").filter_map(tensor).collect())
}

/// `float[1,8], int64[] -> float[8]`.
pub(crate) fn signature<'a>(
    inputs: impl IntoIterator<Item = &'a Tensor>,
    outputs: impl IntoIterator<Item = &'a Tensor>,
) -> String {
    let (inputs, outputs): (Vec<String>, Vec<String>) =
        (inputs.into_iter().map(Tensor::to_string).collect(), outputs.into_iter().map(Tensor::to_string).collect());
    format!("{} -> {}", inputs.join(", "), outputs.join(", "))
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes = self.shape.as_ref().map(|shape| shape.iter().map(i64::to_string).collect::<Vec<_>>().join(","));
        write!(f, "{}[{}]", self.element.as_deref().unwrap_or_default(), sizes.as_deref().unwrap_or("?"))
    }
}
