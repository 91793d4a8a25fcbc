//! Window functions that say what goes with what, over several runs. `place` puts the runs in order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int64Array, StringArray};
use arrow::datatypes::DataType::{Boolean, Int64, Utf8};
use arrow::datatypes::Int64Type;
use datafusion::logical_expr::WindowUDF;

use super::function;
use crate::evidence::counterparts::{self, Layer};
use crate::evidence::pairing::{Inputs, Session, Sessions};

/// Each row's place, and its text in the second column.
fn keys(columns: &[ArrayRef]) -> impl Iterator<Item = (Option<i64>, Option<&str>)> {
    columns[0].as_primitive::<Int64Type>().iter().zip(columns[1].as_string::<i32>())
}

/// `paired_timeline(place, timeline, layer, op_type)`, over the layers on one kind of clock, gives the
/// timeline's name in the first run that has it.
pub(super) fn sessions() -> WindowUDF {
    function("paired_timeline", vec![Int64, Utf8, Utf8, Utf8], Utf8, |columns| {
        let mut runs = BTreeMap::<_, BTreeMap<_, Session>>::new();
        let layers = columns[2].as_string::<i32>().iter().zip(columns[3].as_string::<i32>());
        for ((place, name), (layer, op_type)) in keys(columns).zip(layers) {
            let session =
                runs.entry(place).or_default().entry(name).or_insert_with(|| Session::new(name.unwrap_or_default()));
            session.add_layer(layer.unwrap_or_default(), op_type);
        }
        let (mut known, mut paired) = (Sessions::default(), HashMap::new());
        for (place, run) in runs {
            let (keys, sessions): (Vec<_>, Vec<_>) = run.into_iter().map(|(name, it)| ((place, name), it)).unzip();
            paired.extend(keys.into_iter().zip(known.pair(sessions)));
        }
        Ok(Arc::new(StringArray::from_iter(keys(columns).map(|key| paired.get(&key)))))
    })
}

/// `paired_shapes(place, shapes)`, over one timeline, gives a number that like inputs share.
pub(super) fn shapes() -> WindowUDF {
    function("paired_shapes", vec![Int64, Utf8], Int64, |columns| {
        let mut runs = BTreeMap::<_, BTreeSet<_>>::new();
        for (place, shapes) in keys(columns) {
            runs.entry(place).or_default().insert(shapes);
        }
        let (mut known, mut paired) = (Inputs::default(), HashMap::new());
        for (place, run) in runs {
            let run = Vec::from_iter(run);
            paired.extend(run.iter().zip(known.pair(&run)).map(|(shapes, kind)| ((place, *shapes), kind as i64)));
        }
        Ok(Arc::new(Int64Array::from_iter(keys(columns).map(|key| paired.get(&key).copied()))))
    })
}

/// `paired_layer(is_candidate, is_named, is_linked, timer_id, layer, stem, op_family, shapes, node, origins, block, device)`,
/// over one timeline of two runs in order, gives a key that a layer shares with its counterparts.
pub(super) fn layers() -> WindowUDF {
    function("paired_layer", [vec![Boolean, Boolean, Boolean, Int64], vec![Utf8; 8]].concat(), Utf8, |columns| {
        let layer = |row: usize| {
            let [is_candidate, is_named, is_linked] =
                [0, 1, 2].map(|at| columns[at].is_valid(row) && columns[at].as_boolean().value(row));
            let [name, stem, op_family, shapes, node, origins, block, device] = [4, 5, 6, 7, 8, 9, 10, 11]
                .map(|at| columns[at].is_valid(row).then(|| columns[at].as_string::<i32>().value(row)));
            let timer_id = columns[3].is_valid(row).then(|| columns[3].as_primitive::<Int64Type>().value(row));
            let (name, stem, multiplies) =
                (name.unwrap_or_default(), stem.unwrap_or_default(), op_family.is_some_and(crate::model::multiplies));
            Layer {
                is_candidate,
                name,
                stem,
                is_named,
                op_family,
                shapes,
                timer_id,
                node,
                origins,
                is_linked,
                multiplies,
                block,
                device,
            }
        };
        Ok(Arc::new(StringArray::from(counterparts::keys(&Vec::from_iter((0..columns[0].len()).map(layer))))))
    })
}
