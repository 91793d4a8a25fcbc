-- The ONNX model's size and work, and its operators.
--
-- run_id            The run.
-- file              The model.
-- producer          The program that wrote it.
-- opset             The version of ONNX's operators that it uses.
-- inputs            Its inputs, with the sizes that its figures are for.
-- nodes             Its nodes, without the constants.
-- parameters        The numbers that were learnt.
-- weight_bytes      The size of all that is stored.
-- activation_bytes  The size of all that its nodes make in one inference.
-- macs              Multiply-accumulate operations in one inference.
-- linked_time_pct   The part of the layers' time in layers that lead to nodes.
-- macs_time_pct     The part in layers with known MACs.
--
-- @title Model
-- @layout record
-- @keep file
-- @sections model, model_operators
-- @empty The run has no ONNX model. Ingest it with --onnx MODEL.onnx.
SELECT *
FROM model_summary
WHERE run_id = $run
ORDER BY file
