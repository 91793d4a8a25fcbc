-- `compare_series('base', 'candidate')` says which inferences of two runs are set against each other:
-- those of one timeline and input shape.
--
-- is_candidate   Which run the inferences are from.
-- run_id         That run.
-- own_timeline   Their timeline's name there.
-- own_shapes     Their inputs there.
-- inferences     How many steady ones there are. 0 from a source that gives no samples.
-- timeline       The timeline's name in the comparison.
-- shapes         The inputs that name them in the comparison. NULL where each run has only one kind.
-- is_unmatched   True if the other run has the timeline and not these inputs. They are then left out.
-- share_pct      Their part of the time in their timeline's steady inferences.
-- scale          What their times are multiplied by. Where four or more shapes are each too rare to
--                judge, they are brought to a common size and judged together, as `other shapes`.
-- counts_cycles  Whether both runs timed them in NPU cycles.
-- clock_mhz      As in `compare_timelines`.
-- noise_pct      How far processes are taken to differ, before these captures are looked at.
WITH kinds AS (
    SELECT t.*, s.shapes AS own_shapes, coalesce(s.inferences, 0) AS inferences, s.median_us, coalesce(s.share_pct, 100) AS share_pct,
           paired_shapes(t.is_candidate::BIGINT, CASE WHEN setting('ignore_shapes') = 0 THEN s.shapes END) OVER (PARTITION BY t.timeline) AS kind
    FROM compare_timelines($base, $candidate) t
    LEFT JOIN shape_stats s ON s.run_id = t.run_id AND s.timeline = t.own_timeline
),
matched AS (
    SELECT *, max(kind) OVER (PARTITION BY timeline) > 0 AS has_several,
           is_shared AND bool_or(is_candidate) OVER alike = bool_and(is_candidate) OVER alike AS is_unmatched,
           count(*) OVER alike = 2 AND min(inferences) OVER alike < 4 AND min(median_us) OVER alike > 0 AS is_rare,
           coalesce(max(CASE WHEN NOT is_candidate THEN own_shapes END) OVER alike, max(own_shapes) OVER alike, 'unknown') AS name,
           avg(ln(nullif(median_us, 0))) OVER alike AS size
    FROM kinds
    WINDOW alike AS (PARTITION BY timeline, kind)
),
pooled AS (
    SELECT *, is_rare AND count(*) OVER (PARTITION BY timeline, is_rare) >= 2 * 4 AS is_pooled,
           exp(avg(size) OVER (PARTITION BY timeline, is_rare) - size) AS scale
    FROM matched
),
-- Earlier runs may differ for good reasons, so they only ever make the figure smaller. Even a calm
-- machine has bad minutes, so it has a floor.
earlier AS (
    SELECT timeline, shapes, greatest(noise_pct, 4) AS noise_pct
    FROM compare_noise($base, $candidate)
    WHERE noise_pct < setting('host_noise_pct')
)
SELECT p.is_candidate, p.run_id, p.own_timeline, p.own_shapes, p.inferences, p.timeline,
       CASE WHEN p.is_pooled THEN 'other shapes' WHEN p.has_several THEN p.name END AS shapes,
       p.is_unmatched, p.share_pct, CASE WHEN p.is_pooled THEN p.scale ELSE 1 END AS scale, p.counts_cycles, p.clock_mhz,
       CASE WHEN p.counts_cycles THEN setting('cycle_noise_pct')
            WHEN p.timeline_kind = 'gpu' AND p.inferences > 0 THEN setting('gpu_noise_pct')
            ELSE coalesce(e.noise_pct, setting('host_noise_pct'))
       END AS noise_pct
FROM pooled p
LEFT JOIN earlier e ON e.timeline = p.timeline AND coalesce(e.shapes, 'unknown') = p.name AND NOT p.is_pooled AND NOT p.counts_cycles
