//! ONNX models: their nodes, shapes and the sizes of their weights. The pipeline decides which of them ran.

mod network;
pub(crate) mod parse;
mod scopes;

use rayon::prelude::*;

use super::{Format, Input, Origin, Outline, Rank, Reader, Source, formats};
use crate::capture::Kind;
use crate::error::{Error, ErrorKind, Result};
use crate::model::network::Network;
use crate::parse::{Damage, Head};

pub(crate) use network::assemble;

formats! {
    ONNX "onnx" 1 Model, parse::recognise, "*.onnx", gives_times: false;
}

#[derive(Debug)]
pub(super) struct Onnx;

impl Reader for Onnx {
    fn rank(&self) -> Rank {
        Rank::Framework
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let (sources, mut outline) = (input.sources(ONNX), Outline::default());
        let networks = sources.par_iter().map(|source| read(source)).collect::<Vec<_>>();
        for (source, network) in sources.into_iter().zip(networks) {
            match network {
                Err(damage) if source.given_kind == Kind::File && source.origin != Origin::Design => {
                    return Err(refusal(&source.given, &damage));
                }
                network => outline.networks.extend(input.sound(source, network)),
            }
        }
        Ok(outline)
    }
}

/// For a file that the user named as a model.
fn refusal(path: &std::path::Path, damage: &Damage) -> Error {
    let help = match damage.is_over_limit {
        true => "leave the model out; a profile is read without it",
        false => "copy or export the model again; `onnx.checker.check_model` in Python says more about it",
    };
    Error::new(format!("{} {damage}", path.display())).of_kind(ErrorKind::BadCapture).help(help)
}

fn read(source: &Source) -> Result<Network, Damage> {
    if !parse::recognise(&Head::new(&source.head())) {
        return Err(Damage::new("is no ONNX model"));
    }
    let model = source.file.stream(|bytes| Ok(parse::parse(bytes)))??;
    let name = source.file.name();
    Ok(Network {
        file: source.path.clone(),
        name: name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
        is_given: source.given_kind == Kind::File,
        format: ONNX.name,
        ..assemble(model)?
    })
}
