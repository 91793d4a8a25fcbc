-- @title Left out or damaged
SELECT * FROM compare_caveats($base, $candidate) ORDER BY caveat
