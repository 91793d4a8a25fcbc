//! Shapes worked out from the operators' definitions. Whole models are checked against ONNX Runtime elsewhere.

use serde_json::json;

use super::*;
use crate::model::network::Value;

/// An input is a shape, or `{"is": numbers}` for a constant list.
fn shapes(op_type: &str, attributes: serde_json::Value, inputs: serde_json::Value) -> serde_json::Value {
    let value = |input: &serde_json::Value| {
        let numbers: Option<Vec<f64>> = serde_json::from_value(input["is"].clone()).ok();
        let shape =
            numbers.as_ref().map_or_else(|| serde_json::from_value(input.clone()).unwrap(), |it| vec![it.len() as i64]);
        Value { stated: Some(shape.into_iter().map(Dimension::Fixed).collect()), numbers, ..Value::default() }
    };
    let mut values = Vec::from_iter(inputs.as_array().unwrap().iter().map(value));
    let step = Step {
        op_type: op_type.to_owned(),
        attributes: serde_json::from_value(attributes).unwrap(),
        inputs: (0..values.len()).map(Some).collect(),
        outputs: vec![Some(values.len())],
        ..Step::default()
    };
    values.push(Value { producer: Some(0), ..Value::default() });
    json!(Network { steps: vec![step], values, ..Network::default() }.infer(&Sizes::default()).pop().unwrap().shape)
}

#[test]
fn an_open_size_stays_open_and_spoils_no_other() {
    assert_eq!(shapes("Add", json!({}), json!([[-1, 1, 8], [5, 1]])), json!([-1, 5, 8]));
    assert_eq!(shapes("MatMul", json!({}), json!([[2, -1, 7], [7, 3]])), json!([2, -1, 3]));
    assert_eq!(shapes("Conv", json!({"strides": [2, 2]}), json!([[1, 3, -1, 9], [8, 3, 3, 3]])), json!([1, 8, -1, 4]));
    assert_eq!(shapes("Reshape", json!({}), json!([[4, -1, 6], {"is": [0, -1, 3]}])), json!([4, -1, 3]));
    assert_eq!(shapes("Slice", json!({}), json!([[9, 4], [1], [1], {"is": [0]}])), json!([-1, 4]));
    assert_eq!(shapes("Squeeze", json!({}), json!([[-1, 1]])), json!(null));
    assert_eq!(shapes("NoSuchOperator", json!({}), json!([[1, 8]])), json!(null));
}

#[test]
fn senseless_attributes_give_no_shape_and_no_panic() {
    let huge = i64::MAX;
    let conv = json!({"strides": [0, huge], "dilations": [huge, huge], "pads": [huge, -huge]});
    assert_eq!(shapes("Conv", conv, json!([[1, 3, 9, 9], [8, 3, 3, 3]])), json!([1, 8, -1, -1]));
    assert_eq!(shapes("Reshape", json!({}), json!([[4, 6], {"is": [5, 5]}])), json!(null));
    assert_eq!(shapes("Transpose", json!({"perm": [0, 7]}), json!([[4, 6]])), json!(null));
    assert_eq!(shapes("Tile", json!({}), json!([[1_i64 << 39], {"is": [huge]}])), json!([-1]));
    assert_eq!(shapes("Einsum", json!({"equation": "é...x,->y"}), json!([[2]])), json!(null));
}
