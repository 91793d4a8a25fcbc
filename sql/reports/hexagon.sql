-- What delays the result on a Hexagon NPU, and how busy its units are. From QHAS, so of the first inference only.
--
-- run_id       The capture.
-- timeline     The graph.
-- layer        The operation.
-- op_type      Its type.
-- cycles       Its cycles, added over the units that work in parallel.
-- share_pct    Their part of all such cycles.
-- path_cycles  Its cycles on the dominant path.
-- path_pct     Their part of that path.
-- dram_bytes   What it moved to and from DRAM.
--
-- @title Dominant path
-- @rows 20
-- @bar path_pct
-- @spare cycles, path_cycles, dram_bytes
-- @sections hexagon, hexagon_units
-- @footnote Only cycles on the dominant path delay the result. The others overlap it.
-- @empty The run has no QHAS summary. Profile at the level optrace, run qnn-profile-viewer with its optrace reader, and ingest the JSON with the CSV.
SELECT o.run_id, o.timeline, o.layer, o.op_type, o.cycles, o.cycles_pct AS share_pct, o.path_cycles, o.path_pct,
       o.dram_read_bytes + o.dram_write_bytes AS dram_bytes
FROM run_members m
JOIN qnn_ops o ON o.run_id = m.member_id
WHERE m.run_id = $run
ORDER BY o.run_id, o.timeline, o.path_cycles DESC, o.cycles DESC, o.layer
