//! The model's name and the build's settings, from the files that describe a run as a whole.

use super::builder::RunBuilder;
use crate::error::Result;
use crate::formats::compiler::{self, Build};
use crate::formats::{Damage, Format, xrt_summary};

type Parser = fn(&str) -> Result<Build, Damage>;

/// In order of precedence.
const PARSERS: [(Format, Parser); 5] = [
    (Format::PassSummary, |text| Ok(compiler::parse_pass_summary(text))),
    (Format::Context, compiler::parse_context),
    (Format::VitisConfig, compiler::parse_config),
    (Format::EpReport, compiler::check_json),
    (Format::FusedGraph, compiler::check_json),
];

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    for (format, parse) in PARSERS {
        for (_, build) in run.parse_all(format, parse) {
            run.model = run.model.take().or(build.model);
            run.add_properties("compiler", build.properties);
        }
    }
    for (_, properties) in run.parse_all(Format::XrtSummary, |text| Ok(xrt_summary::parse(text))) {
        run.add_properties("header", properties);
    }
    Ok(())
}
