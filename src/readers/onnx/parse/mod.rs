//! The messages of `onnx.proto`, read as a stream. Of a tensor's content, only that of a tiny one is kept,
//! since it may be a shape. External data is never opened.

mod wire;

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use protobuf::CodedInputStream;
use protobuf::rt::WireType::{Fixed32, Fixed64, Varint};
use serde_json::{Value as Json, json};

use crate::model::network::{Dimension, Value};
use crate::model::tensor::element_named;
use crate::parse::{Damage, Head};
use wire::{Numbers, Wire};

/// The largest exports have a quarter of this.
const MOST_NODES: usize = 200_000;
/// Where PyTorch's exporter lists the modules around a node.
const SCOPES: &str = "pkg.torch.onnx.name_scopes";

#[derive(Default)]
pub(crate) struct Model {
    pub(super) producer: Vec<String>,
    pub(super) opset: Option<i64>,
    /// The domain and the name of each.
    pub(super) functions: Vec<[String; 2]>,
    pub(super) has_external_data: bool,
    pub(super) graph: Graph,
    nodes: usize,
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) stored: Vec<Value>,
    pub(super) inputs: Vec<Value>,
    pub(super) outputs: Vec<Value>,
    /// The types and shapes of other tensors.
    pub(super) described: Vec<Value>,
}

#[derive(Default)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) op_type: String,
    pub(super) domain: String,
    pub(super) inputs: Vec<String>,
    pub(super) outputs: Vec<String>,
    pub(super) attributes: BTreeMap<String, Json>,
    /// That of an attribute.
    pub(super) tensor: Option<Box<Value>>,
    pub(super) bodies: Vec<Graph>,
    pub(super) scopes: Option<String>,
}

/// A model starts with its small version number, and its other fields are known ones, up to the graph.
pub(crate) fn recognise(head: &Head) -> bool {
    let mut stream = CodedInputStream::from_bytes(head.bytes);
    let mut reaches_a_graph = || loop {
        let (tag, number) = (stream.read_raw_tag_or_eof().ok()??, stream.read_raw_varint32().ok()?);
        match (tag >> 3, tag & 7) {
            (7, 2) => return Some(number > 0),
            (1 | 5, 0) => {}
            // A long description may fill the rest of the head.
            (6 | 14, 2) if number as usize > head.bytes.len() - stream.pos() as usize => return Some(true),
            (2..=4 | 6 | 8 | 14, 2) => stream.skip_raw_bytes(number).ok()?,
            _ => return None,
        }
    };
    matches!(head.bytes, [8, 1..=64, ..]) && reaches_a_graph() == Some(true)
}

pub(crate) fn parse(bytes: &mut dyn Read) -> Result<Model, Damage> {
    let (mut bytes, mut model) = (BufReader::with_capacity(256 << 10, bytes), Model::default());
    Wire::new(&mut bytes).fields(|wire, field| {
        match field {
            2 | 3 => model.producer.push(wire.text()?),
            7 => model.graph = model.graph(wire)?,
            8 => {
                let (mut domain, mut version) = (String::new(), None);
                wire.message(|wire, field| match field {
                    1 => wire.text().map(|it| domain = it),
                    2 => wire.integer().map(|it| version = Some(it)),
                    _ => Ok(()),
                })?;
                model.opset = version.filter(|_| ["", "ai.onnx"].contains(&domain.as_str())).or(model.opset);
            }
            25 => model.functions.push(texts(wire, [10, 1])?),
            _ => {}
        }
        Ok(())
    })?;
    Ok(model)
}

/// Two fields of a message.
fn texts(wire: &mut Wire, fields: [u32; 2]) -> Result<[String; 2], Damage> {
    let mut texts = <[String; 2]>::default();
    wire.message(|wire, field| match fields.iter().position(|it| *it == field) {
        Some(at) => wire.text().map(|text| texts[at] = text),
        None => Ok(()),
    })?;
    Ok(texts)
}

impl Model {
    fn graph(&mut self, wire: &mut Wire) -> Result<Graph, Damage> {
        let mut graph = Graph::default();
        wire.message(|wire, field| {
            match field {
                1 => graph.nodes.push(self.node(wire)?),
                5 => graph.stored.push(self.tensor(wire)?),
                11 => graph.inputs.push(described(wire)?),
                12 => graph.outputs.push(described(wire)?),
                13 => graph.described.push(described(wire)?),
                15 => graph.stored.push(self.sparse_tensor(wire)?),
                _ => {}
            }
            Ok(())
        })?;
        Ok(graph)
    }

    fn node(&mut self, wire: &mut Wire) -> Result<Node, Damage> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err(Damage::over_limit(MOST_NODES, "nodes"));
        }
        let mut node = Node::default();
        wire.message(|wire, field| {
            match field {
                1 => node.inputs.push(wire.text()?),
                2 => node.outputs.push(wire.text()?),
                3 => node.name = wire.text()?,
                4 => node.op_type = wire.text()?,
                5 => self.attribute(wire, &mut node)?,
                7 => node.domain = wire.text()?,
                9 => node.scopes = scopes(wire)?.or(node.scopes.take()),
                _ => {}
            }
            Ok(())
        })?;
        Ok(node)
    }

    /// A long list or text may be weights or a compiled program, so it is left out.
    fn attribute(&mut self, wire: &mut Wire, node: &mut Node) -> Result<(), Damage> {
        const LEFT_OUT: &str = "(too long)";
        let (mut name, mut value, mut numbers, mut texts) = (String::new(), None, Numbers::default(), Vec::new());
        let short = |wire: &mut Wire| {
            Ok::<_, Damage>(wire.bytes(256)?.map_or(LEFT_OUT.into(), |it| Json::from(String::from_utf8_lossy(&it))))
        };
        let mut usual = Json::Null;
        wire.message(|wire, field| {
            match field {
                1 => name = wire.text()?,
                2 => value = Some(shortest(wire.float()?)),
                3 => value = Some(wire.integer()?.into()),
                4 => value = Some(short(wire)?),
                5 | 22 => {
                    let tensor = if field == 5 { self.tensor(wire) } else { self.sparse_tensor(wire) }?;
                    let only = tensor.numbers.as_deref().filter(|it| it.len() == 1).map(|it| it[0]);
                    (value, node.tensor) = (Some(json!({"type": tensor.element, "value": only})), Some(tensor.into()));
                }
                6 | 11 => {
                    node.bodies.push(self.graph(wire)?);
                    value = Some("(a graph)".into());
                }
                7 => wire.numbers(Fixed32, &mut numbers)?,
                8 => wire.numbers(Varint, &mut numbers)?,
                9 if texts.len() < Numbers::MOST => texts.push(short(wire)?),
                // Some writers leave out a value that is zero or empty, and the type says which.
                20 => {
                    usual = match wire.integer()? {
                        1 | 2 => 0.into(),
                        3 => "".into(),
                        _ => json!([]),
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        let list = (!numbers.is_empty()).then(|| numbers.as_json().unwrap_or(LEFT_OUT.into()));
        let value = value.or(list).or((!texts.is_empty()).then(|| texts.into())).unwrap_or(usual);
        wire.keep(4 * value.to_string().len() + 32 * value.as_array().map_or(0, Vec::len))?;
        node.attributes.insert(name, value);
        Ok(())
    }

    fn tensor(&mut self, wire: &mut Wire) -> Result<Value, Damage> {
        let (mut value, mut sizes, mut numbers, mut raw) =
            (Value::default(), Numbers::default(), Numbers::default(), None);
        wire.message(|wire, field| {
            match field {
                1 => wire.numbers(Varint, &mut sizes)?,
                2 => value.element = element(wire)?,
                4 => wire.numbers(Fixed32, &mut numbers)?,
                5 | 7 => wire.numbers(Varint, &mut numbers)?,
                8 => value.name = wire.text()?,
                9 => raw = wire.bytes(8 * Numbers::MOST as u32)?.ok(),
                10 => wire.numbers(Fixed64, &mut numbers)?,
                14 => self.has_external_data |= wire.integer()? == 1,
                _ => {}
            }
            Ok(())
        })?;
        let numbers = match (value.element, raw) {
            (Some("int64"), Some(raw)) => Some(decoded(&raw, |bytes| i64::from_le_bytes(bytes) as f64)),
            (Some("int32"), Some(raw)) => Some(decoded(&raw, |bytes| i32::from_le_bytes(bytes).into())),
            (Some("float"), Some(raw)) => Some(decoded(&raw, |bytes| f32::from_le_bytes(bytes).into())),
            (Some("double"), Some(raw)) => Some(decoded(&raw, f64::from_le_bytes)),
            (Some("bool"), Some(raw)) => Some(decoded(&raw, |[byte]| byte.into())),
            (Some("int64" | "int32" | "float" | "double" | "bool"), None) => numbers.as_floats(),
            _ => None,
        };
        let numbers = numbers.filter(|it| it.len() <= Numbers::MOST);
        wire.keep(size_of::<Value>() + 8 * numbers.as_ref().map_or(0, Vec::len))?;
        Ok(Value { stated: fixed(&sizes, wire)?, numbers, is_stored: true, ..value })
    }

    fn sparse_tensor(&mut self, wire: &mut Wire) -> Result<Value, Damage> {
        let (mut value, mut sizes) = (Value::default(), Numbers::default());
        wire.message(|wire, field| match field {
            1 => self.tensor(wire).map(|it| value = it),
            3 => wire.numbers(Varint, &mut sizes),
            _ => Ok(()),
        })?;
        Ok(Value { stated: fixed(&sizes, wire)?, numbers: None, ..value })
    }
}

fn decoded<const WIDTH: usize>(raw: &[u8], number: impl Fn([u8; WIDTH]) -> f64) -> Vec<f64> {
    raw.as_chunks().0.iter().copied().map(number).collect()
}

fn fixed(sizes: &Numbers, wire: &mut Wire) -> Result<Option<Vec<Dimension>>, Damage> {
    let sizes = sizes.as_floats().map(|sizes| Vec::from_iter(sizes.iter().map(|it| Dimension::Fixed(*it as i64))));
    wire.keep(sizes.as_deref().map_or(0, size_of_val)).map(|()| sizes)
}

fn element(wire: &mut Wire) -> Result<Option<&'static str>, Damage> {
    Ok(usize::try_from(wire.integer()?).ok().and_then(element_named))
}

/// `0.1`, and not the 17 digits of its nearest double.
fn shortest(number: f32) -> Json {
    number.to_string().parse::<f64>().unwrap_or_default().into()
}

fn scopes(wire: &mut Wire) -> Result<Option<String>, Damage> {
    let (mut is_wanted, mut scopes) = (false, None);
    wire.message(|wire, field| match field {
        1 => wire.bytes(64).map(|key| is_wanted = key.is_ok_and(|key| key == SCOPES.as_bytes())),
        2 if is_wanted => wire.text().map(|text| scopes = Some(text)),
        _ => Ok(()),
    })?;
    Ok(scopes)
}

/// A name, with the type and the shape if it is a tensor's.
fn described(wire: &mut Wire) -> Result<Value, Damage> {
    let mut value = Value::default();
    wire.keep(size_of::<Value>())?;
    wire.message(|wire, field| match field {
        1 => wire.text().map(|name| value.name = name),
        2 => wire.message(|wire, kind| if kind == 1 { tensor_type(wire, &mut value) } else { Ok(()) }),
        _ => Ok(()),
    })?;
    Ok(value)
}

fn tensor_type(wire: &mut Wire, value: &mut Value) -> Result<(), Damage> {
    wire.message(|wire, field| match field {
        1 => element(wire).map(|it| value.element = it),
        2 => {
            let shape = value.stated.insert(Vec::new());
            wire.message(|wire, field| if field == 1 { dimension(wire).map(|it| shape.push(it)) } else { Ok(()) })
        }
        _ => Ok(()),
    })
}

fn dimension(wire: &mut Wire) -> Result<Dimension, Damage> {
    let mut dimension = Dimension::Open;
    wire.message(|wire, field| {
        match field {
            1 => dimension = Some(wire.integer()?).filter(|it| *it >= 0).map_or(Dimension::Open, Dimension::Fixed),
            2 => {
                dimension = Some(wire.text()?)
                    .filter(|it| !["", "?"].contains(&it.as_str()))
                    .map_or(Dimension::Open, Dimension::Named)
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(dimension)
}
