-- @title Roofs
-- @empty No timed layer has known MACs or sizes.
-- @footnote An estimate, which takes each byte to come from memory once. To set or change the peaks, use `ingest --device NAME` or `vaisql tag RUN device=NAME`; `vaisql report devices` lists the names.
SELECT timeline, device, max(roof_gmacs_per_s) AS gmacs_per_s, max(roof_gb_per_s) AS gb_per_s, sum(share_pct) AS time_covered_pct, roof
FROM roofline
WHERE run_id = $run
GROUP BY timeline, device, roof
ORDER BY timeline, device
