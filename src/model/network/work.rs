//! The arithmetic and the traffic of some of a model's nodes, and the size of its weights.

use std::collections::{BTreeMap, BTreeSet};

use super::inference::einsum_sizes;
use super::{Known, Nature, Network, Step};
use crate::model::operators::{is_dequantiser, is_quantiser};
use crate::model::tensor::{self, Tensor, product, sum};
use crate::model::work::{Work, macs_of};

impl Network {
    /// The work of nodes that run as one. Only the tensors that enter or leave them are moved.
    pub(crate) fn work_of(&self, steps: &[usize], known: &[Known]) -> Work {
        let inside = BTreeSet::from_iter(steps.iter().copied());
        let own = || inside.iter().map(|&step| &self.steps[step]);
        let enters = |value: &usize| self.values[*value].producer.is_none_or(|step| !inside.contains(&step));
        let leaves = |value: &usize| {
            let value = &self.values[*value];
            value.is_an_output || value.readers.iter().any(|step| !inside.contains(step))
        };
        let read = indexmap::IndexSet::<_>::from_iter(own().flat_map(Step::reads).filter(enters));
        // Other layers that need what it dequantises read the integers, as it does.
        let is_borrowed = |step: &&Step| {
            steps.len() > 1 && is_dequantiser(&step.op_type) && step.reads().next().is_some_and(|it| enters(&it))
        };
        let made = Vec::from_iter(own().filter(|step| !is_borrowed(step)).flat_map(Step::makes).filter(leaves));
        let bytes_read = |are_weights: bool| {
            let values = read.iter().filter(|&&value| (self.values[value].nature == Nature::Constant) == are_weights);
            sum(values.map(|&value| self.bytes_read(value, known)))
        };
        let tensors = |values: &mut dyn Iterator<Item = &usize>| Vec::from_iter(values.map(|&it| known[it].tensor()));
        let mut products = own().filter(|step| step.multiplies()).peekable();
        Work {
            shapes: Some(tensor::signature(&tensors(&mut read.iter()), &tensors(&mut made.iter()))),
            macs: products.peek().is_some().then(|| sum(products.map(|step| macs(step, known)))).flatten(),
            input_bytes: bytes_read(false),
            weight_bytes: bytes_read(true),
            output_bytes: sum(made.iter().map(|&value| self.bytes_written(value, known))),
        }
    }

    /// In a quantised graph an operator works on floats, but the hardware moves the integers behind them.
    fn bytes_read(&self, value: usize, known: &[Known]) -> Option<i64> {
        let is_a_weight = self.values[value].nature == Nature::Constant;
        let source = |value: &usize| {
            let step = &self.steps[self.values[*value].producer?];
            let only_converts = is_dequantiser(&step.op_type) || is_a_weight && step.op_type == "Identity";
            step.reads().next().filter(|_| only_converts)
        };
        known[std::iter::successors(Some(value), source).take(8).last()?].bytes()
    }

    fn bytes_written(&self, value: usize, known: &[Known]) -> Option<i64> {
        match self.values[value].readers[..] {
            [only] if is_quantiser(&self.steps[only].op_type) => known[self.steps[only].makes().next()?].bytes(),
            _ => known[value].bytes(),
        }
    }

    /// Of one inference. A product in a branch or a loop leaves it unknown.
    pub(crate) fn macs(&self, known: &[Known]) -> Option<i64> {
        let products = self.steps.iter().filter(|step| step.multiplies());
        sum(products.map(|step| macs(step, known).filter(|_| !step.is_in_a_body)))
    }

    /// The bytes of all that is stored.
    pub(crate) fn weight_bytes(&self, known: &[Known]) -> i64 {
        let stored = self.values.iter().zip(known).filter(|(value, _)| value.is_stored);
        stored.filter_map(|(_, known)| known.bytes()).fold(0, i64::saturating_add)
    }

    /// The bytes that the nodes make in one inference.
    pub(crate) fn activation_bytes(&self, known: &[Known]) -> Option<i64> {
        let is_used = |value: &usize| self.values[*value].is_an_output || !self.values[*value].readers.is_empty();
        let made = self.steps.iter().filter(|step| step.nature == Nature::Data).flat_map(Step::makes);
        sum(made.filter(is_used).map(|value| known[value].bytes()))
    }

    /// The numbers that were learnt: all that are stored, but for scalars, indices, masks and a quantiser's scales.
    pub(crate) fn parameters(&self, known: &[Known]) -> i64 {
        let mut counts = BTreeMap::new();
        for (at, known) in known.iter().enumerate().filter(|(at, _)| self.values[*at].is_stored) {
            let is_learnt = !matches!(known.element, Some("int64" | "bool")) && known.shape.as_deref() != Some(&[]);
            counts.extend(known.elements().filter(|_| is_learnt).map(|count| (at, count)));
        }
        for step in &self.steps {
            let size = |name: &str| step.attributes.get(name)?.as_i64();
            let packed = size("K").zip(size("N")).and_then(|(rows, columns)| rows.checked_mul(columns));
            for (at, value) in step.inputs.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?))) {
                match packed.filter(|_| step.op_type == "MatMulNBits" && at == 1) {
                    Some(unpacked) => counts.entry(value).and_modify(|count| *count = unpacked.max(0)),
                    None if is_a_scale(step, at) => counts.entry(value).and_modify(|count| *count = 0),
                    None => continue,
                };
            }
        }
        counts.into_values().fold(0, i64::saturating_add)
    }
}

/// Whether the input at this place is a scale or a zero point.
fn is_a_scale(step: &Step, at: usize) -> bool {
    match step.op_type.as_str() {
        "MatMulInteger" | "ConvInteger" | "MatMulNBits" | "DynamicQuantizeMatMul" => matches!(at, 2 | 3),
        "QLinearConv" | "QLinearMatMul" => !matches!(at, 0 | 3 | 8),
        "Mul" => step.origin.as_ref() != Some(&step.name),
        op => at > 0 && (is_quantiser(op) || is_dequantiser(op)),
    }
}

fn macs(step: &Step, known: &[Known]) -> Option<i64> {
    // A size that is not known is no batch of 1 here.
    let tensor = |value: &Option<usize>| {
        value.filter(|&value| known[value].elements().is_some()).map(|value| known[value].tensor()).unwrap_or_default()
    };
    let [inputs, outputs] = [&step.inputs, &step.outputs].map(|it| Vec::<Tensor>::from_iter(it.iter().map(tensor)));
    match step.op_type.as_str() {
        _ if step.is_opaque => None,
        "Einsum" => {
            let shapes = inputs.iter().map(Tensor::sizes).collect::<Option<Vec<_>>>()?;
            let (sizes, _) = einsum_sizes(step.attributes.get("equation")?.as_str()?, &shapes)?;
            [Some(0), product(&sizes)].get(shapes.len().checked_sub(1)?).copied()?
        }
        op => macs_of(op, &inputs, &outputs),
    }
}
