-- Time and work per block of the model, at every depth. What lies in a block and in none of its parts is a row
-- such as `/encoder/(rest)`, so each depth adds up to all layers. A model with no times has its nodes counted.
--
-- run_id         The capture or merged run.
-- timeline       The clock. NULL for a model with no times.
-- block          The module, from the scopes in the nodes' names or the exporter's metadata.
-- depth          1 for the outermost.
-- is_rest        Whether it is such a remainder.
-- pattern        The block with `*` for its numbers, which repeated blocks share.
-- layers         The layers in it, or the nodes. A fused layer counts with its main node.
-- mean_us        Their time in an average inference.
-- share_pct      Its part of the time in all layers.
-- macs           Their multiply-accumulate operations in an inference. NULL if those of any product are not known.
-- macs_pct       Its part of all MACs.
-- macs_time_pct  The part of its time that lies in layers with known MACs.
-- ordinal        The place of its first layer.
--
-- @compute once
-- @key run_id, timeline, depth, block, is_rest
WITH members AS (
    SELECT run_id, timeline, block, mean_us, share_pct, (macs * executions)::BIGINT AS macs, multiplies(op_type) AS multiplies, ordinal
    FROM layer_work
-- @include parts/untimed_nodes
),
innermost AS (
    SELECT run_id, timeline, block, count(*) AS layers, sum(mean_us) AS mean_us, sum(share_pct) AS share_pct, sum(macs) AS macs,
           bool_or(multiplies AND macs IS NULL) AS lacks_macs, sum(mean_us) FILTER (WHERE macs > 0) AS counted_us, min(ordinal) AS ordinal,
           max(length(block) - length(replace(block, '/', ''))) OVER (PARTITION BY run_id, timeline) AS deepest
    FROM members
    GROUP BY run_id, timeline, block
),
blocks AS (
    SELECT run_id, timeline, block_at(block, value) AS block, value AS depth, sum(layers) AS layers, sum(mean_us) AS mean_us,
           sum(share_pct) AS share_pct, CASE WHEN NOT bool_or(lacks_macs) THEN sum(macs) END AS macs, bool_or(lacks_macs) AS lacks_macs,
           100 * coalesce(sum(counted_us), 0) / nullif(sum(mean_us), 0) AS macs_time_pct, min(ordinal) AS ordinal
    FROM range(1, 13)
    CROSS JOIN innermost
    WHERE value <= deepest
    GROUP BY 1, 2, 3, 4
)
SELECT run_id, timeline, block, depth, ends_with(block, '/(rest)') AS is_rest,
       regexp_replace(block, '([._/])[0-9]+\b', '\1*', 'g') AS pattern, layers, mean_us, share_pct, macs,
       CASE WHEN NOT bool_or(lacks_macs) OVER level THEN 100e0 * macs / nullif(sum(macs) OVER level, 0) END AS macs_pct, macs_time_pct, ordinal
FROM blocks
WINDOW level AS (PARTITION BY run_id, timeline, depth)
