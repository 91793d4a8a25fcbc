//! The shapes that a benchmark's command line gives a model's inputs.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Default)]
pub(crate) struct Fed {
    /// By the input's name, which is empty if the model has only one.
    shapes: Vec<(String, Vec<i64>)>,
    batch: Option<i64>,
}

/// `a[1,32],b[1,32]` in OpenVINO's terms, and `a:1x32,b:1x32` in TensorRT's.
static SHAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([^,\[\]]*?)(?:\[([0-9, ]+)\]|:([0-9x]+))(?:,|$)").expect("the pattern is valid"));

impl Fed {
    pub(crate) fn new(shapes: Option<&str>, batch: Option<&str>) -> Self {
        let shape = |found: regex::Captures| {
            let sizes = found.get(2).or(found.get(3))?.as_str().split([',', 'x']).map(|it| it.trim().parse().ok());
            Some((found[1].trim_matches([' ', '\'', '"']).to_owned(), sizes.collect::<Option<_>>()?))
        };
        let shapes = SHAPE.captures_iter(shapes.unwrap_or_default().trim_matches([' ', '"'])).filter_map(shape);
        Self { shapes: shapes.collect(), batch: batch.and_then(|it| it.parse().ok()).filter(|it| *it > 0) }
    }

    /// `stated` is the model's own, with negative sizes where it leaves them open.
    pub(crate) fn shape(&self, input: &str, stated: Option<Vec<i64>>) -> Option<Vec<i64>> {
        let named = self.shapes.iter().find(|(name, _)| name.is_empty() || name == input);
        named.map(|(_, shape)| shape.clone()).or_else(|| {
            let mut shape = stated?;
            *shape.first_mut()? = self.batch?;
            Some(shape)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Fed;

    #[test]
    fn both_spellings_give_each_input_its_shape() {
        for text in ["ids[1,32],mask:0[2, 8]", "ids:1x32,'mask:0':2x8"] {
            let fed = Fed::new(Some(text), None);
            let shapes = ["ids", "mask:0", "other"].map(|input| fed.shape(input, None));
            assert_eq!(shapes, [Some(vec![1, 32]), Some(vec![2, 8]), None], "{text}");
        }
        assert_eq!(Fed::new(None, Some("4")).shape("x", Some(vec![1, 3])), Some(vec![4, 3]));
    }
}
