-- The steps of an IPU's program at which the most memory is live, and the tensors behind the peaks.
--
-- run_id             The capture.
-- step               The place in the program tree.
-- program_type       What runs there.
-- name               Its name.
-- always_live_bytes  What is live throughout, on all tiles.
-- temporary_bytes    What is live at this step besides.
-- largest            For the 20 highest steps, the three largest of those tensors.
--
-- @title Liveness
-- @rows 8
-- @bar temporary_bytes
-- @detail largest
-- @spare always_live_bytes
-- @footnote A step is a place in the program tree, and not a time. ipu_programs has the whole tree.
-- @empty The run has no Poplar profile with liveness. Run with POPLAR_ENGINE_OPTIONS='{"autoReport.all":"true"}', and ingest profile.pop.
WITH steps AS (
    SELECT *, row_number() OVER (PARTITION BY run_id ORDER BY temporary_bytes DESC, step) AS place
    FROM ipu_programs
    WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run) AND temporary_bytes IS NOT NULL
),
live AS (
    SELECT s.run_id, s.step, r.tensor, sum(r.size_bytes) AS bytes
    FROM steps s
    JOIN ipu_live_ranges r ON r.run_id = s.run_id AND r.from_step <= s.step AND s.step < r.to_step
    WHERE s.place <= 20
    GROUP BY s.run_id, s.step, r.tensor
    QUALIFY row_number() OVER (PARTITION BY s.run_id, s.step ORDER BY sum(r.size_bytes) DESC, r.tensor) <= 3
),
largest AS (
    SELECT run_id, step, string_agg(concat(tensor, ' (', amount(bytes, 'byte'), ')'), ', ' ORDER BY bytes DESC, tensor)::TEXT AS largest
    FROM live
    GROUP BY run_id, step
),
always AS (
    SELECT run_id, sum(always_live_bytes) AS bytes FROM ipu_tiles GROUP BY run_id
)
SELECT s.run_id, s.step, s.program_type, s.name, a.bytes AS always_live_bytes, s.temporary_bytes, l.largest
FROM steps s
LEFT JOIN always a ON a.run_id = s.run_id
LEFT JOIN largest l ON l.run_id = s.run_id AND l.step = s.step
ORDER BY s.run_id, s.place
