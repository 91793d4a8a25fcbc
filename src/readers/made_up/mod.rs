//! A made-up accelerator, which exists only in tests. It shows all that a new reader needs.
//!
//! ```text
//! MADE-UP PROFILE
//! 0 conv Conv 100 400     the inference, the layer, its type, and its start and end in nanoseconds
//! ```

use indexmap::IndexSet;

use super::{Format, Input, Outline, Rank, Reader, formats};
use crate::error::Result;
use crate::model::{Execution, Inference, Layer, Relation, Timeline, TimelineKind};
use crate::parse::{self, Damage};

formats! {
    PROFILE "made_up" 1 Measurement, |head| head.text.starts_with("MADE-UP PROFILE"), "*.madeup";
}

#[derive(Debug)]
pub(super) struct MadeUp;

impl Reader for MadeUp {
    fn rank(&self) -> Rank {
        Rank::Device
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let mut outline = Outline::default();
        for (source, timeline) in input.parse_all(PROFILE, parse) {
            outline.add(Timeline { file: source.path.clone(), ..timeline }, input);
            outline.facts.device = Some("Made-up 1".to_owned());
        }
        Ok(outline)
    }
}

fn parse(text: &str) -> Result<Timeline, Damage> {
    let mut timeline =
        Timeline { kind: TimelineKind::Gpu, flow: "made_up", relation: Relation::Same, ..Timeline::default() };
    let mut layers = IndexSet::new();
    for line in parse::lines(text).skip(1) {
        let damaged = || Damage::new(format!("has the line `{line}`"));
        let [inference, name, op_type, start, end] = Vec::from_iter(line.split(' '))[..] else { return Err(damaged()) };
        let number = |text: &str| text.parse::<u32>().map_err(|_| damaged());
        let (inference, start, end) = (number(inference)?, number(start)?.into(), number(end)?.into());
        let layer = layers.insert_full((name, op_type)).0 as u32;
        timeline.executions.push(Execution { inference, layer, parent: None, thread: 0, start, end });
        match timeline.inferences.get_mut(inference as usize) {
            Some(open) => open.end = end,
            None => timeline.inferences.push(Inference { start, end, is_complete: true }),
        }
    }
    let layer = |(name, op_type): (&str, &str)| Layer {
        name: name.to_owned(),
        is_named: true,
        op_type: Some(op_type.to_owned()),
        device: Some("GPU".to_owned()),
        ..Layer::default()
    };
    Ok(Timeline { layers: layers.into_iter().map(layer).collect(), ..timeline })
}
