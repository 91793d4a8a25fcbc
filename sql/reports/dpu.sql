-- Each subgraph on each core of a DPU, as vaitrace measured it; then the host's functions and the memory's ports.
--
-- run_id          The capture.
-- timeline        The summary.
-- subgraph        The subgraph. Its rows on several cores are alternatives.
-- core            The core.
-- batch           The images in one call.
-- calls           How often it was called, where the file says.
-- hardware_us     The mean time of a call by the core's own counter.
-- software_us     The same as the runtime sees it.
-- macs            Multiply-accumulate operations for one image.
-- bytes           What one call loads and stores.
-- gmacs_per_s     10^9 MACs a second, over the hardware's time if there is one.
-- gb_per_s        10^9 bytes a second, likewise.
-- efficiency_pct  Its rate as a share of the core's peak.
--
-- @title DPU cores
-- @rows 30
-- @spare batch, calls, macs, bytes, gb_per_s
-- @sections dpu, dpu_functions, dpu_ports
-- @empty The run has no summary from vaitrace. Run the program under `vaitrace --txt_summary`, and ingest what it prints.
SELECT t.run_id, t.timeline, t.name AS subgraph, t.core, t.batch, t.calls, t.hardware_ns / 1e3 AS hardware_us, t.software_ns / 1e3 AS software_us,
       t.macs, t.bytes, t.macs::DOUBLE * coalesce(t.batch, 1) / nullif(coalesce(t.hardware_ns, t.software_ns), 0) AS gmacs_per_s,
       t.bytes::DOUBLE / nullif(coalesce(t.hardware_ns, t.software_ns), 0) AS gb_per_s, t.efficiency_pct
FROM run_members m
JOIN dpu_times t ON t.run_id = m.member_id
WHERE m.run_id = $run AND t.core IS NOT NULL
ORDER BY t.run_id, t.timeline, max(t.software_ns) OVER (PARTITION BY t.run_id, t.timeline, t.name) DESC, t.name, t.core
