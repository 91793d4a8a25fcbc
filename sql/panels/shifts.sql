-- What to add to each timeline's numbers of inferences to get its capture's.
WITH
-- @include parts/inference_shifts
SELECT shifted_run AS member_id, shifted_timeline AS timeline, shift
FROM shifts
