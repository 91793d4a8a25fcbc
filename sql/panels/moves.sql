-- @title Moved between the NPU and the CPU
-- @empty Nothing moved.
SELECT * FROM compare_moves($base, $candidate) ORDER BY from_device DESC, name
