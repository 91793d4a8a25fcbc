-- @title Blocks side by side
-- @empty Neither run has a timed layer.
-- @footnote Different tools timed these, so no block is judged; the shares carry over best. Blocks come from the layers' names, or from the model that `ingest --onnx` gives.
SELECT * FROM compare_devices($base, $candidate)
