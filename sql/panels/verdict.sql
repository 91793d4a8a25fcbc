-- @title Verdict
-- @empty The two runs share no timeline and input shape that has a steady inference.
SELECT * FROM compare_total($base, $candidate) ORDER BY timeline, base_us, shapes
