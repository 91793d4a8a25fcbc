-- A run's tags as one text, for the runs that have any.
--
-- run_id  The run.
-- tags    `key=value` pairs in order of key, with commas between: a selector for the run.
--
-- @key run_id
SELECT run_id, string_agg(key || '=' || value, ',' ORDER BY key)::TEXT AS tags
FROM run_properties
WHERE origin = 'tag'
GROUP BY run_id
