-- The verdict on a layer or an operator type, from a row of `tested`. Its own change and its median
-- must both have moved. Among many layers a small one often strays, so it is `too_noisy` only if it
-- moves the whole by 2%, or the layers that moved its way do so by 10%.
CASE
    WHEN base_us IS NULL THEN 'added'
    WHEN candidate_us IS NULL THEN 'removed'
    WHEN abs(change_us) * 100 > base_us * setting('min_change_pct') AND abs(change_us) * 100 >= base_total_us * setting('min_share_pct')
         AND tested_pct * signum(change_us) > setting('min_change_pct') AND (has_power OR p_value < setting('alpha')) THEN CASE
        WHEN p_value < setting('alpha') THEN CASE WHEN change_us > 0 THEN 'slower' ELSE 'faster' END
        WHEN abs(tested_pct) * base_us >= 2 * base_total_us OR abs(alike_us) * 10 >= base_total_us THEN 'too_noisy'
        ELSE 'same'
    END
    WHEN has_power THEN 'same'
    ELSE 'too_few_samples'
END
