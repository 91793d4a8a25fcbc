-- Latency per input shape. A language model has a row for each length of prompt, which is its time to
-- the first token, and one for all its steps, which is its time per later token.
--
-- run_id        The capture or merged run.
-- timeline      The clock.
-- shapes        The model's inputs. A `*` is the length of a language model's cache. NULL when the source gives none.
-- phase         For a language model, `first token` or `later token`.
-- inferences    The steady inferences, which the statistics rest on.
-- median_us     Their median length.
-- p95_us        The 95th percentile, interpolated.
-- mean_us       The mean length.
-- min_us        The shortest.
-- max_us        The longest.
-- warmup_us     The first inference of these shapes, if another followed; for a merged run, the members' mean.
-- share_pct     Their part of the time in all steady inferences of the timeline.
-- is_cold       True if each is the first of its capture, so that it includes the cost of starting.
--
-- @compute once
WITH flagged AS (
    SELECT run_id, timeline, shapes, phase, inference, is_warmup,
           CASE WHEN NOT is_warmup THEN duration_ns / 1e3 END AS us, CASE WHEN is_warmup THEN duration_ns / 1e3 END AS warmup_us
    FROM run_inferences
    WHERE is_complete
)
SELECT run_id, timeline, shapes, max(phase) AS phase, count(us) AS inferences, median(us) AS median_us,
       percentile_cont(us, 0.95) AS p95_us, avg(us) AS mean_us, min(us) AS min_us, max(us) AS max_us, avg(warmup_us) AS warmup_us,
       100 * sum(us) / nullif(sum(sum(us)) OVER (PARTITION BY run_id, timeline), 0) AS share_pct,
       max(inference) = 0 AS is_cold
FROM flagged
GROUP BY run_id, timeline, shapes
