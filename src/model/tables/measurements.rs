//! The common model: every source becomes timelines, layers, inferences and layer executions.

use crate::table::table;

table! {
    /// One row per clock in a run. The host's fused node contains the NPU's layers, so never add
    /// times across timelines.
    timelines: TimelineRow<'a> {
        /// `npu` for an NPU's or a DPU's own times, `gpu` for a GPU's, and `host` for a runtime's, as in an ONNX Runtime
        /// profile. VTune's tables are `cpu`, `gpu`, `npu` and `api`. Further ones are `npu:1` and so on.
        timeline: &'a str,
        /// How it was read: `dpu`, `dynamic_dispatch`, `vaiml`, `unknown`, `trace`, `onnxruntime`,
        /// `openvino`, `npu_tasks`, `vtune`, `vaitrace`, `qnn` or `trtexec`.
        flow: &'a str,
        /// The file it came from, or the first of several.
        file: &'a str,
        /// The clock that turned its cycles into time.
        clock_mhz: Option<f64>,
        /// Where that clock came from: `option`, `header` or `assumed`.
        clock_source: Option<&'a str>,
        /// The hardware counter's value at the start of the timeline.
        origin_cycle: Option<i64>,
        /// What it times: `host`, `npu`, `gpu`, `cpu` or `api`. NULL in a run from store format 1; `run_timelines` has it.
        kind: &'a str,
        /// True if its inferences are whole, as the program that asked for them sees them. NULL likewise.
        spans_inference: bool,
        /// What its latency includes, if that is particular to its source. Only timelines that agree in this are compared.
        includes: Option<&'a str>,
        /// What a layer's time is, likewise.
        layer_unit: Option<&'a str>,
        /// The session's own name: the prefix of an ONNX Runtime profile's file.
        session: Option<&'a str>,
    }
}

table! {
    /// One row per layer, timed or not. Where input shapes vary, its shapes, MACs and bytes are those of the
    /// first inference, and `layer_shapes` has them all. Where only its own vary, they are its median execution's.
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
        /// `NPU`, `CPU`, `GPU` or `DLA`; else the execution provider's short name.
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
        /// The implementation that the runtime chose: a kernel, a tactic, an Intel NPU's engine, or QNN's id.
        kernel: Option<&'a str>,
        /// The first timer id that times the layer. This is the id to use in `layer_names.csv`.
        timer_id: Option<i64>,
        /// False when no source gave a name, so that `layer` is made up.
        is_named: bool,
        /// False when the source lists the layer but never timed it.
        is_timed: bool,
        /// The innermost module around it, as in `/encoder/layer.3/attention`, from its nodes or else its name.
        block: Option<&'a str>,
        /// How many of the ONNX model's nodes it runs. 0 if the runtime added it for the sake of a neighbour,
        /// and NULL if it is not linked to the model.
        model_nodes: Option<i64>,
        /// The nodes that it stands for, one to a line and as the float model names them. The main one comes
        /// first, and a subgraph has an empty line there. NULL if only its own name is known.
        origins: Option<&'a str>,
        /// True for a part of the model that was compiled as a whole.
        is_subgraph: bool,
        /// True if its time is that of queueing its work on a GPU, and not of doing it.
        is_queued: bool,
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
        /// True for the capture's first inference of these shapes, if its start survived and a complete one follows.
        is_warmup: bool,
        /// The part of the duration that lies in no layer.
        unattributed_ns: i64,
        /// The model's inputs, each distinct one once, as in `int64[1,128]`. A `*` is the length of a
        /// language model's cache. NULL when the source gives no shapes.
        shapes: Option<&'a str>,
        /// For a language model: `first token` if it reads a prompt, and `later token` for a step.
        phase: Option<&'a str>,
        /// The part of `unattributed_ns` that comes after the last layer.
        trailing_ns: Option<i64>,
        /// The part that comes before the first.
        leading_ns: Option<i64>,
    }
}

table! {
    /// One row per layer and input shapes, where a timeline has several. For a language model's steps,
    /// it describes the middle one.
    layer_shapes: LayerShapeRow<'a> {
        /// The clock the layer was timed on.
        timeline: &'a str,
        /// The model's inputs, as in `inferences`.
        shapes: &'a str,
        /// The layer.
        layer: &'a str,
        /// Its own inputs and outputs, as in `layers.shapes`.
        layer_shapes: Option<&'a str>,
        /// Multiply-accumulate operations in one execution.
        macs: Option<i64>,
        /// The size of its variable inputs.
        input_bytes: Option<i64>,
        /// The size of its weights.
        weight_bytes: Option<i64>,
        /// The size of its outputs.
        output_bytes: Option<i64>,
    }
}

table! {
    /// One row per execution of a layer; or per layer, from a source that gives only means or totals.
    layer_executions: ExecutionRow<'a> {
        /// The clock the execution was timed on.
        timeline: &'a str,
        /// The inference it belongs to. Only a sample has one.
        inference: Option<i32>,
        /// The layer.
        layer: &'a str,
        /// The layer's operator type.
        op_type: Option<&'a str>,
        /// A number that is unique within the run.
        execution_id: i64,
        /// The `execution_id` of the execution that contains this one.
        parent_id: Option<i64>,
        /// The host thread; in a task trace, a lane in which no layers overlap.
        thread: Option<i64>,
        /// `sample` for one measured execution; `average` for a layer's mean time in an inference;
        /// `total` for its time in a whole collection.
        basis: &'a str,
        /// Its start, from the start of the timeline. Only a sample has one.
        start_ns: Option<i64>,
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

table! {
    /// One row per timeline whose source gives only means or totals, with the figures that the tool
    /// itself reported. Such a timeline has no rows in `inferences`.
    reported_times: ReportedRow<'a> {
        /// The timeline.
        timeline: &'a str,
        /// `average` or `total`, as in `layer_executions`.
        basis: &'a str,
        /// The device as the tool names it.
        device: Option<&'a str>,
        /// The inferences that the tool ran.
        inferences: Option<i64>,
        /// Their median latency.
        median_ns: Option<i64>,
        /// The 95th percentile, if the tool was asked for that in place of the median.
        p95_ns: Option<i64>,
        /// The mean.
        mean_ns: Option<i64>,
        /// The shortest.
        min_ns: Option<i64>,
        /// The longest.
        max_ns: Option<i64>,
        /// The first inference, which the other figures leave out.
        first_ns: Option<i64>,
        /// The length of the whole measurement.
        elapsed_ns: Option<i64>,
        /// The throughput.
        frames_per_s: Option<f64>,
        /// The sum of the layers' times.
        layer_sum_ns: Option<i64>,
        /// Why the run failed.
        error: Option<&'a str>,
    }
}

table! {
    /// One row per occurrence of a phase, or of a section of one, in the runtime's host timers.
    /// Add up `self_ns` within one `source`: the sources describe the same work at other levels.
    host_timers: HostTimerRow<'a> {
        /// The file it came from.
        file: &'a str,
        /// The kind of file: `inference`, `subgraph`, `partition`, `benchmark_app` or `qnn`.
        source: &'a str,
        /// The phase, such as `ExecuteRunner execution`.
        phase: &'a str,
        /// The section of the phase, such as `Kernel Execution`. NULL for the phase itself.
        section: Option<&'a str>,
        /// The partition, where the file names one; for a further run of benchmark_app, its timeline.
        subgraph: Option<&'a str>,
        /// Which occurrence of the phase in the file, from 0.
        occurrence: i32,
        /// The start as the file gives it. Its origin is not known.
        start_ns: Option<i64>,
        /// The length, with the phase's sections.
        duration_ns: Option<i64>,
        /// The length without sections. NULL for a row that repeats time counted elsewhere.
        self_ns: Option<i64>,
        /// All other fields, as JSON with sorted keys.
        args: Option<&'a str>,
    }
}
