//! The common model: every source becomes timelines, layers, inferences and layer executions.

use super::table;

table! {
    /// One row per clock in a run. The host's fused node contains the NPU's layers, so never add
    /// times across timelines.
    timelines: TimelineRow<'a> {
        /// `npu` for a timer file and `host` for an ONNX Runtime profile; further ones are
        /// `npu:1`, `host:1` and so on.
        timeline: &'a str,
        /// How it was read: `dpu`, `dynamic_dispatch`, `vaiml`, `unknown`, `trace` or `onnxruntime`.
        flow: &'a str,
        /// The file it came from, or the first of several.
        file: &'a str,
        /// The clock that turned its cycles into time.
        clock_mhz: Option<f64>,
        /// Where that clock came from: `option`, `header` or `assumed`.
        clock_source: Option<&'a str>,
        /// The hardware counter's value at the start of the timeline.
        origin_cycle: Option<i64>,
    }
}

table! {
    /// One row per layer, timed or not.
    layers: LayerRow<'a> {
        /// The clock the layer was timed on.
        timeline: &'a str,
        /// The readable name, made unique within the timeline (`conv#2`). A layer with no name is
        /// called after its timer id (`id_7`).
        layer: &'a str,
        /// The layer's place in execution order, from 0.
        ordinal: i32,
        /// The operator type as the source names it.
        op_type: Option<&'a str>,
        /// `NPU`, `CPU` or `GPU`; else the execution provider's short name.
        device: Option<&'a str>,
        /// Input and output types and shapes, as in `float[1,8], float[8] -> float[1,8]`.
        shapes: Option<&'a str>,
        /// Multiply-accumulate operations in one execution. NULL when not known.
        macs: Option<i64>,
        /// The size of its variable inputs. For an NPU layer, this is the graph's view: tiling can move more.
        input_bytes: Option<i64>,
        /// The size of its weights.
        weight_bytes: Option<i64>,
        /// The size of its outputs.
        output_bytes: Option<i64>,
        /// The layer that runs this one, for a node in a Loop, If or Scan body.
        parent_layer: Option<&'a str>,
        /// The ONNX Runtime execution provider.
        provider: Option<&'a str>,
        /// The first timer id that times the layer. This is the id to use in `layer_names.csv`.
        timer_id: Option<i64>,
        /// False when no source gave a name, so that `layer` is made up.
        is_named: bool,
        /// False when the layer is in the id map but the device never timed it.
        is_timed: bool,
    }
}

table! {
    /// One row per inference.
    inferences: InferenceRow<'a> {
        /// The clock the inference was timed on.
        timeline: &'a str,
        /// Its number in order of start, from 0.
        inference: i32,
        /// Its start, from the start of the timeline.
        start_ns: i64,
        /// On the NPU, from the first layer's start to the last layer's end. On the host, the
        /// `model_run` event.
        duration_ns: i64,
        /// The same in NPU cycles, which are the measurement.
        cycles: Option<i64>,
        /// False if its records are cut off, or it lacks outermost layers that the others have.
        is_complete: bool,
        /// True for the capture's first inference, if its start survived and a complete one follows.
        is_warmup: bool,
        /// The part of the duration that lies in no layer.
        unattributed_ns: i64,
    }
}

table! {
    /// One row per execution of a layer.
    layer_executions: ExecutionRow<'a> {
        /// The clock the execution was timed on.
        timeline: &'a str,
        /// The inference it belongs to.
        inference: i32,
        /// The layer.
        layer: &'a str,
        /// The layer's operator type.
        op_type: Option<&'a str>,
        /// A number that is unique within the run.
        execution_id: i64,
        /// The `execution_id` of the execution that contains this one.
        parent_id: Option<i64>,
        /// The host thread.
        thread: Option<i64>,
        /// `sample` for one measured execution; `average` for a source that gives only means.
        basis: &'a str,
        /// Its start, from the start of the timeline.
        start_ns: i64,
        /// Its length, with nested executions.
        duration_ns: i64,
        /// Its length without nested executions. Shares and totals use this.
        self_ns: i64,
        /// Its length in NPU cycles.
        cycles: Option<i64>,
        /// Its start in NPU cycles, from the start of the timeline.
        start_cycle: Option<i64>,
    }
}
