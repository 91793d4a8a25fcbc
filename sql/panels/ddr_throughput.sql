-- @title DDR throughput per channel, in GB/s
-- @empty No DDR channel was measured. Set interface_tile to detailed_ddr_read_bandwidth:0 in vitisai_config.json; `vaisql report coverage` has the other channels' settings.
-- @elsewhere The files of TOOL have no counters of stalls or of waits for memory. Given the model (--onnx), `vaisql report roofline` estimates what limits each layer.
-- @footnote All measured columns together, slowest layers first. Each channel is usually measured in a pass of its own.
SELECT d.timeline, d.layer,
       max(d.gb_per_s) FILTER (WHERE d.channel = 'read0') AS read0_gb_per_s,
       max(d.gb_per_s) FILTER (WHERE d.channel = 'read1') AS read1_gb_per_s,
       max(d.gb_per_s) FILTER (WHERE d.channel = 'write0') AS write0_gb_per_s,
       max(d.gb_per_s) FILTER (WHERE d.channel = 'write1') AS write1_gb_per_s,
       sum(d.gb_per_s) AS gb_per_s,
       string_agg(CASE WHEN d.is_limited THEN d.channel END, ', ' ORDER BY d.channel)::TEXT AS limited
FROM ddr_bandwidth d
JOIN layer_stats s ON s.run_id = $run AND s.timeline = d.timeline AND s.layer = d.layer
WHERE d.run_id = $run AND d.gb_per_s IS NOT NULL
GROUP BY d.timeline, d.layer, s.mean_us
ORDER BY d.timeline, s.mean_us DESC, d.layer
