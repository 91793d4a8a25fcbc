-- The latency of each input shape, and a language model's time to its first token and per later token.
--
-- run_id      The run.
-- timeline    The clock.
-- shapes      The model's inputs. A `*` is the length of a language model's cache.
-- phase       `first token` or `later token`.
-- inferences  The steady inferences.
-- warmup_us   The first inference of these shapes, which the statistics leave out.
-- median_us   The median length.
-- p95_us      The 95th percentile.
-- share_pct   Their part of the time in all steady inferences.
-- caveat      Why the figure may be too high.
--
-- @title Input shapes
-- @rows 30
-- @preview 10
-- @bar share_pct
-- @detail caveat
-- @spare warmup_us, p95_us
-- @empty This run records no input shapes. They come from an ONNX Runtime profile; one that an earlier vaisql ingested needs `ingest --replace`.
SELECT run_id, timeline, shapes, phase, inferences, warmup_us, median_us, p95_us, share_pct,
       CASE WHEN is_cold THEN 'It ran only as the first inference, so its time includes the warm-up.' END AS caveat
FROM shape_stats
WHERE run_id = $run
QUALIFY count(shapes) OVER (PARTITION BY timeline) > 0
ORDER BY timeline, phase, median_us, shapes
