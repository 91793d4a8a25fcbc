-- How near each layer with known work comes to the most that its device allows. This is an estimate: it takes
-- every byte to come from memory exactly once. `layer_boundness.bound` is the measurement.
--
-- run_id            The capture or merged run.
-- timeline          The clock.
-- layer             The layer.
-- op_type           Its operator type.
-- device            What ran it.
-- macs              Its multiply-accumulate operations.
-- bytes             Its inputs, weights and outputs.
-- median_us         The time of one execution.
-- gmacs_per_s       10^9 MACs a second.
-- macs_per_byte     Its arithmetic intensity.
-- roof_gmacs_per_s  The most MACs that it could do.
-- roof_gb_per_s     The most bytes that it could move.
-- least_us          The time that the tighter of the two allows. A layer that beats the memory's roof evidently
--                   keeps its data on the chip, so only the other one counts for it.
-- of_roof_pct       That as a share of its time.
-- tighter_roof      `compute` or `memory`.
-- estimated_bound   The same; or `overhead` if it reaches less than the setting `overhead_pct`, so that neither explains its time.
-- is_peak_known     False if the roofs are only the best rates that any layer of this run and device reached.
-- roof              Where the roofs come from, in words.
-- mean_us           Its time in an average inference.
-- share_pct         Its part of the time in all layers.
--
-- @compute once
-- @key run_id, timeline, layer
WITH rates AS (
    SELECT *, CASE WHEN macs > 0 THEN macs / median_us / 1e3 END AS gmacs_per_s, bytes / median_us / 1e3 AS own_gb_per_s
    FROM layer_work
    -- These touch only a part of their input, or none of it. A subgraph or a product with no MACs has work that is not known.
    WHERE median_us > 0 AND NOT is_queued AND (macs > 0 OR (bytes > 0 AND NOT multiplies(op_type) AND NOT regexp_like(op_type,
        '^(reshape|flatten|(un)?squeeze|shape|size|identity|dropout|gather|slice|strided|embed|if$|loop$|scan$|subgraph)|[0-9]$', 'i')))
),
peaks AS (
    SELECT r.*, r.device = 'NPU' AND setting('peak_gmacs') > 0 AS is_set, d.name, d.roof AS device_roof,
           CASE WHEN o.name IS NOT NULL THEN concat(o.name, ' is of the kind ', o.kind)
                WHEN g.value IS NOT NULL THEN concat('no device is named ', g.value)
                ELSE 'no peak is known'
           END AS lack,
           -- Cycles became time at the run's clock, so the roof is taken at that clock too, and it cancels.
           d.peak_gmacs * coalesce(t.clock_mhz / d.clock_mhz, 1) * CASE
               WHEN r.op_type ILIKE '%a16w8%' THEN d.int16x8_factor
               WHEN r.op_type ILIKE '%a16w16%' OR r.op_type ILIKE '%int16%' THEN d.int16_factor
               WHEN r.op_type ILIKE '%bf16%' THEN d.bf16_factor
               ELSE 1
           END AS device_gmacs,
           coalesce(CASE WHEN r.device = 'NPU' THEN nullif(setting('peak_gb_per_s'), 0) END,
                    least(d.gb_per_s, d.ports_gb_per_s * coalesce(t.clock_mhz / d.clock_mhz, 1))) AS device_gb_per_s,
           max(r.gmacs_per_s) OVER alike AS best_gmacs, max(r.own_gb_per_s) OVER alike AS best_gb_per_s
    FROM run_timelines t
    JOIN rates r ON r.run_id = t.run_id AND r.timeline = t.timeline
    LEFT JOIN run_devices d ON d.run_id = r.run_id AND d.kind = r.device
    LEFT JOIN run_devices o ON o.run_id = r.run_id
    LEFT JOIN run_properties g ON g.run_id = r.run_id AND g.key = 'device' AND g.origin = 'tag'
    WINDOW alike AS (PARTITION BY r.run_id, r.timeline, r.device)
),
roofs AS (
    SELECT *, is_set IS TRUE OR name IS NOT NULL AS is_peak_known,
           CASE WHEN is_set THEN setting('peak_gmacs') ELSE coalesce(device_gmacs, best_gmacs) END AS roof_gmacs_per_s,
           CASE WHEN is_set OR name IS NOT NULL THEN device_gb_per_s ELSE best_gb_per_s END AS roof_gb_per_s
    FROM peaks
),
limits AS (
    SELECT *, 100 * (gmacs_per_s / roof_gmacs_per_s) AS compute_pct,
           CASE WHEN own_gb_per_s <= roof_gb_per_s THEN 100 * (own_gb_per_s / roof_gb_per_s) END AS memory_pct
    FROM roofs
),
judged AS (
    SELECT *, greatest(compute_pct, memory_pct) AS of_roof_pct,
           CASE WHEN memory_pct > coalesce(compute_pct, 0) THEN 'memory' WHEN compute_pct > 0 THEN 'compute' END AS tighter_roof
    FROM limits
)
SELECT run_id, timeline, layer, op_type, device, macs, bytes, median_us, gmacs_per_s, macs::DOUBLE / nullif(bytes, 0) AS macs_per_byte,
       roof_gmacs_per_s, roof_gb_per_s, median_us * of_roof_pct / 100 AS least_us, of_roof_pct, tighter_roof,
       CASE WHEN of_roof_pct < setting('overhead_pct') THEN 'overhead' ELSE tighter_roof END AS estimated_bound, is_peak_known,
       CASE WHEN is_set THEN 'the peaks in the settings' ELSE coalesce(device_roof, 'the best layer of this run, since ' || lack) END AS roof,
       mean_us, share_pct
FROM judged
