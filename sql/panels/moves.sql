-- @title Moved between devices
-- @empty Nothing moved.
SELECT * FROM compare_moves($base, $candidate) ORDER BY from_device DESC, name
