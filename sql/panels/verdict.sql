-- @title Verdict
-- @empty The two runs share no timeline that has a steady inference.
-- @footnote The inferences of one process are not independent repeats. For a sturdier answer, capture each side several times and merge the captures.
SELECT * FROM compare_total($base, $candidate) ORDER BY timeline
