-- The verdict on a row of `tested` that also has `base_total_us`, the sum of its timeline's base medians.
CASE
    WHEN base_us IS NULL THEN 'added'
    WHEN candidate_us IS NULL THEN 'removed'
    WHEN has_moved AND abs(candidate_us - base_us) * 100 >= base_total_us * setting('min_share_pct')
        THEN CASE WHEN candidate_us > base_us THEN 'slower' ELSE 'faster' END
    WHEN has_power THEN 'same'
    ELSE 'too_few_samples'
END
