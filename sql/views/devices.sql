-- The peaks of AMD's NPUs and DPUs, and of the devices in `devices.csv` in the store. All rates are dense.
--
-- name              What `--device` takes.
-- kind              The `device` of the layers that it runs.
-- description       The products.
-- columns           The columns of its array that a model can get. A DPU core counts as one.
-- cores_per_column  The cores in each.
-- int8_rate         The MACs of one core in a cycle, in int8.
-- int16x8_rate      The same for int16 times int8. NULL if it is not known, or the core cannot do it.
-- int16_rate        The same for int16.
-- bf16_rate         The same for bfloat16.
-- bfp16_rate        The same for block floating point.
-- clock_mhz         The clock that `peak_gmacs` is for. A run that is timed in cycles needs none.
-- peak_gmacs        10^9 int8 MACs a second on all columns. One TOPS is 500.
-- gb_per_s          The most that memory delivers.
-- column_gb_per_s   The most that one column's ports pass at that clock.
-- source            Where the figures come from, and which of them are inferred.
--
-- @key name
WITH arrays(name, description, columns, cores_per_column, int8_rate, int16x8_rate, int16_rate, bf16_rate, bfp16_rate,
            clock_mhz, gb_per_s, column_gb_per_s, source) AS (VALUES
    ('phoenix', 'Ryzen AI: Phoenix', 4, 4, 256, 128, 64, 128, NULL, 1000e0, NULL::DOUBLE, 8e0,
     'amd/xdna-driver; AM020. Inferred: the clock, which reaches 1800 MHz on desktops, int16x8, and the ports.'),
    ('hawk-point', 'Ryzen AI: Hawk Point', 4, 4, 256, 128, 64, 128, NULL, 1600, NULL, 12.8,
     'amd/xdna-driver; AM020. Inferred: int16x8 and the ports.'),
    ('strix', 'Ryzen AI: Strix Point, Strix Halo, Krackan', 8, 4, 512, 256, NULL, 512, 512, 1800, 57, NULL,
     'amd/xdna-driver. Inferred: all rates but int8, with bf16 computed as bfp16. Users measured 47 to 57 GB/s; arXiv 2512.13282 has about 50.'),
    ('vek280', 'Versal AI Edge: VE2802', 38, 8, 256, 128, 64, 128, NULL, 1250, NULL, NULL,
     'AM020. Inferred: the array, the clock and int16x8.'),
    ('vek385', 'Versal AI Edge Gen 2: 2VE3858', 36, 4, 512, NULL, 128, 256, 512, 1250, NULL, 20,
     'Xilinx/MLDebugger. Inferred: the rates, from the TOPS that AMD gave at Hot Chips 2024, the clock and the ports.'),
    ('vck190', 'Versal AI Core: VC1902', 50, 8, 128, NULL, 32, NULL, NULL, 1250, NULL, NULL,
     'AM020; DS957. The array was not checked.')
),
dpus(name, description, int8_rate, clock_mhz, gb_per_s) AS (VALUES
    ('kv260', 'One B4096 core, as in AMD''s image', 2048, 300e0, NULL::DOUBLE),
    ('zcu104', 'One of two B4096 cores, as in AMD''s image', 2048, 300, NULL),
    ('zcu102', 'One of three B4096 cores, as in AMD''s image', 2048, 281, 17.06),
    ('b512', NULL, 256, 300, NULL), ('b800', NULL, 400, 300, NULL), ('b1024', NULL, 512, 300, NULL),
    ('b1152', NULL, 576, 300, NULL), ('b1600', NULL, 800, 300, NULL), ('b2304', NULL, 1152, 300, NULL),
    ('b3136', NULL, 1568, 300, NULL), ('b4096', NULL, 2048, 300, NULL)
),
own(name, kind, source, peak_gmacs, gb_per_s, columns, clock_mhz) AS (VALUES
    ('', '', '', 0e0, 0e0, 0e0, 0e0)
    -- The rows of devices.csv go here.
),
built_in AS (
    SELECT * FROM arrays
    UNION ALL
    SELECT name, coalesce(description, 'One DPUCZDX8G core; its clock is the designer''s choice'), 1, 1, int8_rate,
           NULL, NULL, NULL, NULL, clock_mhz, gb_per_s, NULL,
           concat('Xilinx/Vitis-AI.', CASE WHEN gb_per_s > 0 THEN ' Inferred: the memory, which the processors share.' END)
    FROM dpus
)
SELECT name, 'NPU' AS kind, description, columns, cores_per_column, int8_rate, int16x8_rate, int16_rate, bf16_rate, bfp16_rate,
       clock_mhz, columns * cores_per_column * int8_rate * clock_mhz / 1e3 AS peak_gmacs, gb_per_s, column_gb_per_s, source
FROM built_in
WHERE name NOT IN (SELECT name FROM own)
UNION ALL
SELECT name, kind, 'Your own', coalesce(ceil(columns)::BIGINT, 1), NULL, NULL, NULL, NULL, NULL, NULL, clock_mhz, peak_gmacs, gb_per_s, NULL, source
FROM own
WHERE name <> ''
