-- @title Units
-- @needs qnn_units
-- @footnote HMX multiplies matrices, and HVX works on vectors.
SELECT u.timeline, u.unit, u.tid, u.cycles, u.busy_pct, u.dram_read_bytes, u.dram_write_bytes
FROM run_members m
JOIN qnn_units u ON u.run_id = m.member_id
WHERE m.run_id = $run
ORDER BY u.run_id, u.timeline, u.tid
