-- The statistics of a comparison, as common table expressions.
--
-- It takes `observations(is_candidate, member_id, own_timeline, own_shapes, item, device, is_rebuilt, inference, ns, cycles)`
-- and gives `tested`, with one row per timeline, shapes and item. A value with no inference is a whole
-- capture's average. Those are tested against each other, and never against samples. An item that is rebuilt
-- runs other kernels than before, so it has no say in the shift that the others share.
--
-- `estimate_change` takes a row per item and capture, and answers in each item's first row. Its figures
-- are those of `Change` in `src/evidence/change/`.
scaled AS (
    SELECT x.timeline, x.shapes, x.counts_cycles, x.noise_pct, o.item, o.device, o.is_rebuilt, o.is_candidate, o.member_id, o.inference,
           x.scale * coalesce(o.cycles / x.clock_mhz, o.ns / 1e3) AS us
    FROM compare_series($base, $candidate) x
    JOIN observations o ON o.is_candidate = x.is_candidate AND o.own_timeline = x.own_timeline AND coalesce(o.own_shapes, '') = coalesce(x.own_shapes, '')
    WHERE NOT x.is_unmatched
),
per_capture AS (
    SELECT timeline, shapes, item, is_candidate, member_id, min(device) AS device, bool_and(counts_cycles) AS counts_cycles,
           max(noise_pct) AS noise_pct, bool_or(is_rebuilt) AS is_rebuilt,
           count(inference)::DOUBLE AS samples, counted_percentile(us, 0.1) AS low_us, counted_percentile(us, 0.5) AS median_us
    FROM scaled
    GROUP BY timeline, shapes, item, is_candidate, member_id
),
estimated AS (
    SELECT timeline, shapes, item, counts_cycles,
           estimate_change(item, device, member_id, is_candidate, counts_cycles, samples, low_us, median_us, noise_pct, setting('alpha'), is_rebuilt)
               OVER (PARTITION BY timeline, shapes ORDER BY item, is_candidate, member_id) AS e
    FROM per_capture
),
unpacked AS (
    SELECT timeline, shapes, item, counts_cycles, e['base_us'] AS base_us, e['candidate_us'] AS candidate_us,
           e['base_captures']::BIGINT AS base_captures, e['candidate_captures']::BIGINT AS candidate_captures,
           e['base_samples']::BIGINT AS base_samples, e['candidate_samples']::BIGINT AS candidate_samples,
           e['base_averages']::BIGINT AS base_averages, e['candidate_averages']::BIGINT AS candidate_averages,
           coalesce(e['candidate_us'], 0) - coalesce(e['base_us'], 0) AS change_us,
           100 * (e['candidate_us'] / nullif(e['base_us'], 0) - 1) AS change_pct,
           e['tested_pct'] AS tested_pct, e['shift_pct'] AS shift_pct, e['between_best_pct'] AS between_best_pct,
           CASE WHEN e['least_p_value'] < setting('alpha') THEN e['low_pct'] END AS change_low_pct,
           CASE WHEN e['least_p_value'] < setting('alpha') THEN e['high_pct'] END AS change_high_pct,
           CASE WHEN e['base_averages'] + e['candidate_averages'] <> 2 THEN e['raw_p_value'] END AS raw_p_value,
           CASE WHEN e['base_averages'] + e['candidate_averages'] <> 2 THEN e['p_value'] END AS p_value,
           e['captures_needed']::BIGINT AS captures_needed,
           coalesce(e['least_p_value'] < setting('alpha'), false) AS has_power
    FROM estimated
    WHERE e['base_captures'] IS NOT NULL
),
with_doubts AS (
    SELECT *, CASE WHEN abs(tested_pct) > setting('min_change_pct') AND p_value >= setting('alpha') THEN tested_pct * base_us / 100 END AS doubtful_us
    FROM unpacked
),
tested AS (
    SELECT *, sum(base_us) OVER series AS base_total_us,
           CASE WHEN tested_pct > 0 THEN sum(greatest(doubtful_us, 0)) OVER series ELSE sum(least(doubtful_us, 0)) OVER series END AS alike_us
    FROM with_doubts
    WINDOW series AS (PARTITION BY timeline, shapes)
)
