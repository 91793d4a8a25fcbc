//! The model's graph, and how the compiler divided it.

use crate::table::table;

table! {
    /// One row per run that says anything about its graph. The counts are those that the compiler's
    /// files state; `partition_summary` prefers those of `graph_nodes`.
    graphs: GraphRow<'a> {
        /// The format that `graph_nodes` came from. With `context`, it lacks the CPU's nodes; with
        /// `unsupported_ops`, it has only those. NULL if no file lists nodes.
        source: Option<&'a str>,
        /// The operators in the model.
        nodes: Option<i64>,
        /// Those offloaded to the NPU.
        npu_nodes: Option<i64>,
        /// Half the operations that the compiler states. It counts some that are no products, and
        /// leaves out integer ones, so `partition_summary` does not take these for MACs.
        macs: Option<i64>,
        /// Those offloaded.
        npu_macs: Option<i64>,
        /// The subgraphs that the NPU runs, each with a call of its own.
        npu_subgraphs: Option<i64>,
        /// Those that failed to compile, and fell back to the CPU.
        failed_subgraphs: Option<i64>,
        /// Those that were left on the CPU for having too little work, or for being too many.
        dropped_subgraphs: Option<i64>,
        /// `whole`; `planned` if the nodes were placed before they were compiled; `one device`; or `profile`,
        /// which has only the nodes that ran. NULL in a run from store format 1; `run_graphs` has it.
        extent: Option<&'a str>,
    }
}

table! {
    /// One row per node of the model's graph: from the compiler's files or the ONNX model, or else from an
    /// ONNX Runtime profile, where a whole NPU subgraph is one node.
    graph_nodes: NodeRow<'a> {
        /// The node's name. An EP report has none, so there it is the first output's.
        node: &'a str,
        /// Its place in the file, from 0.
        ordinal: i32,
        /// The ONNX operator type.
        op_type: Option<&'a str>,
        /// `NPU` or `CPU`; else as `placement`.
        device: Option<&'a str>,
        /// The device as the file names it.
        placement: Option<&'a str>,
        /// The compiled subgraph that holds it.
        subgraph: Option<&'a str>,
        /// Input and output types and shapes.
        shapes: Option<&'a str>,
        /// Multiply-accumulate operations, for convolutions and matrix products. A dynamic batch counts as 1.
        macs: Option<i64>,
        /// The size of its variable inputs. A quantised tensor counts at its quantised width.
        input_bytes: Option<i64>,
        /// The size of its constant inputs.
        weight_bytes: Option<i64>,
        /// The size of its outputs.
        output_bytes: Option<i64>,
        /// The compiler's reason for leaving it on the CPU.
        reason: Option<&'a str>,
        /// For a node that is not offloaded: whether nodes on the NPU, or in any provider's subgraphs, both feed it and wait for it.
        splits_npu: Option<bool>,
        /// The part of the graph that its device runs without handing over to another, from 0.
        region: i32,
        /// The innermost module around it.
        block: Option<&'a str>,
        /// Its attributes as JSON, from the ONNX model. Long lists and texts are left out.
        attributes: Option<&'a str>,
        /// Whether it has MACs, known or not. NULL if only its type says so.
        multiplies: Option<bool>,
        /// True if it does no work when the model runs: it is constant, or the runtime optimised it away.
        is_removed: bool,
    }
}

table! {
    /// One row per tensor that passes from one node to another.
    graph_edges: EdgeRow<'a> {
        /// The node that makes it.
        from_node: &'a str,
        /// The node that takes it.
        to_node: &'a str,
        /// The tensor.
        tensor: &'a str,
    }
}

table! {
    /// One row per tensor of the graph.
    tensors: TensorRow<'a> {
        /// Its name.
        tensor: &'a str,
        /// Its element type, as ONNX names it.
        element_type: Option<&'a str>,
        /// Its sizes as a JSON list, in which -1 is dynamic.
        shape: Option<&'a str>,
        /// Its size, with a dynamic batch counted as 1.
        size_bytes: Option<i64>,
        /// Whether its content is stored with the model. NULL without the ONNX model.
        is_weight: Option<bool>,
    }
}

table! {
    /// One row per layer and a node that it implements. An AMD layer also covers fused neighbours of
    /// that node, which no file names. A layer that the runtime added has the node that it serves.
    layer_nodes: LayerNodeRow<'a> {
        /// The layer's timeline.
        timeline: &'a str,
        /// The layer.
        layer: &'a str,
        /// The node.
        node: &'a str,
        /// The layer's part of the node's MACs. A node split over several layers shares them out equally.
        macs: Option<i64>,
        /// Whether the layer's time counts as this node's. NULL if the layer is not linked to the ONNX model.
        is_main: Option<bool>,
    }
}

table! {
    /// One row per tensor that passes between two operators of the graph after fusion, whose NPU
    /// operators are the layers.
    layer_edges: LayerEdgeRow<'a> {
        /// The operator that makes it.
        from_layer: &'a str,
        /// The operator that takes it.
        to_layer: &'a str,
        /// The tensor.
        tensor: &'a str,
    }
}

table! {
    /// One row per ONNX model of a run. Its figures are for the sizes in `inputs`.
    model_files: ModelRow<'a> {
        /// The file.
        file: &'a str,
        /// The program that wrote it.
        producer: Option<&'a str>,
        /// The version of ONNX's operators that it uses.
        opset: Option<i64>,
        /// Its inputs' names, types and shapes, in which -1 is not known. Where they vary, those of the first inference.
        inputs: &'a str,
        /// Its nodes, without the constants.
        nodes: i64,
        /// The numbers that were learnt. Scalars, indices, and a quantiser's scales do not count.
        parameters: i64,
        /// The size of all that is stored, in the file or beside it.
        weight_bytes: i64,
        /// The size of all that its nodes make in one inference.
        activation_bytes: Option<i64>,
        /// Multiply-accumulate operations in one inference. NULL if any node's are not known.
        macs: Option<i64>,
        /// Whether its weights lie in other files, which are never opened.
        has_external_data: bool,
    }
}
