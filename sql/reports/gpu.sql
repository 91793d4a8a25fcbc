-- Each GPU kernel's active, stalled and idle shares, and its L3 and memory bandwidth, from VTune.
--
-- run_id                 The capture.
-- source                 The table's title, or else its file.
-- kernel                 The kernel, copy or barrier.
-- calls                  How often it ran.
-- total_us               Its time in the whole collection.
-- share_pct              Its part of the table's time.
-- active_pct             The share of that time in which the vector engines execute.
-- stalled_pct            In which they have threads, and all are stalled.
-- idle_pct               In which they have none.
-- occupancy_pct          The share of their thread slots that are filled.
-- l3_read_gb_per_s       What it reads from the GPU's L3 cache.
-- l3_write_gb_per_s      What it writes there.
-- memory_read_gb_per_s   What it reads from memory.
-- memory_write_gb_per_s  What it writes there.
-- bandwidth              Those four in a sentence.
--
-- @title GPU kernels
-- @per source
-- @rows 15
-- @hide l3_read_gb_per_s, l3_write_gb_per_s, memory_read_gb_per_s, memory_write_gb_per_s
-- @detail bandwidth
-- @spare calls, occupancy_pct
-- @empty The run has no GPU kernels; `vaisql report findings` may say why. Export them with `vtune -report hotspots -group-by computing-task -r DIR -format csv -report-output gpu.csv`.
SELECT * EXCLUDE (table_id),
       nullif(concat_ws(' ',
           'L3 ' || nullif(concat_ws(' and ', 'reads ' || round(l3_read_gb_per_s, 2)::TEXT,
                                              'writes ' || round(l3_write_gb_per_s, 2)::TEXT), '') || ' GB/s.',
           'Memory ' || nullif(concat_ws(' and ', 'reads ' || round(memory_read_gb_per_s, 2)::TEXT,
                                                  'writes ' || round(memory_write_gb_per_s, 2)::TEXT), '') || ' GB/s.'
       ), '') AS bandwidth
FROM gpu_kernels
WHERE run_id IN (SELECT member_id FROM run_members WHERE run_id = $run)
ORDER BY run_id, table_id, total_us DESC NULLS LAST, kernel
