-- @title Other differences
-- @empty The runs have the same settings, versions and tags.
-- @detail warning
SELECT * FROM compare_properties($base, $candidate) ORDER BY warning IS NULL, key
