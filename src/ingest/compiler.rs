//! The model's name and the build's settings, from the files that describe a run as a whole.

use super::builder::RunBuilder;
use crate::error::Result;
use crate::formats::compiler::{self, Build};
use crate::formats::{Damage, Format, xrt_summary};
use crate::note::Note;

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
        let builds = run.parse_all(format, parse);
        // The settings of two builds must not blend.
        if let Some((first, _)) =
            builds.first().filter(|(_, first)| builds.iter().any(|(_, other)| other.properties != first.properties))
        {
            let message = "other files of this kind have other settings; this one's were taken";
            run.note_all(
                first,
                [Note::info("settings_ambiguous", message, "give --design the folder of the one build that ran")],
            );
        }
        run.model = run.model.take().or_else(|| builds.iter().find_map(|(_, build)| build.model.clone()));
        run.add_properties(
            "compiler",
            builds.into_iter().next().map(|(_, build)| build.properties).unwrap_or_default(),
        );
    }
    for (_, properties) in run.parse_all(Format::XrtSummary, |text| Ok(xrt_summary::parse(text))) {
        run.add_properties("header", properties);
    }
    Ok(())
}
