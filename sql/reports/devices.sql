-- The devices whose peaks are known, for `ingest --device`.
--
-- name         What `--device` takes.
-- description  The products.
-- columns      The columns that a model can get.
-- clock_mhz    The clock that the peak is for.
-- peak_gmacs   10^9 int8 MACs a second on all columns.
-- gb_per_s     The most that memory delivers.
-- source       Where the figures come from.
--
-- @title Devices
-- @detail source
-- @footnote A model often gets only some columns: write strix:4 for four. For other devices, put a file devices.csv into the store, with the columns name, peak_gmacs and gb_per_s; kind says CPU or GPU.
SELECT name, description, columns, clock_mhz, round(peak_gmacs)::BIGINT AS peak_gmacs, gb_per_s, source
FROM devices
ORDER BY int8_rate IS NOT NULL, columns = 1, description, peak_gmacs, name
