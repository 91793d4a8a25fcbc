//! A Graphcore IPU's memory and programs, from a Poplar profile.

use crate::table::table;

table! {
    /// One row per tile of a Poplar program.
    ipu_tiles: IpuTileRow {
        /// The tile, counted over all IPUs.
        tile: i32,
        /// Its IPU.
        ipu: i32,
        /// The memory that it has.
        capacity_bytes: i64,
        /// The memory that is in use.
        used_bytes: i64,
        /// The same with the gaps between variables. This is what must fit.
        with_gaps_bytes: i64,
        /// The part that is live throughout.
        always_live_bytes: Option<i64>,
        /// The most that is live besides, at any one step.
        peak_temporary_bytes: Option<i64>,
    }
}

table! {
    /// One row per variable: a tensor's part on one tile, or code. Those that are never live together
    /// share addresses, so they add up to more than a tile uses.
    ipu_variables: IpuVariableRow<'a> {
        /// Its name.
        variable: &'a str,
        /// The tensor that it is a part of.
        tensor: Option<&'a str>,
        /// Poplar's category, such as `variable`, `vertexCode` or `stack`.
        category: Option<&'a str>,
        /// Its tile. NULL if it was not allocated.
        tile: Option<i32>,
        /// Its size.
        size_bytes: i64,
        /// Whether it is live throughout.
        is_always_live: bool,
    }
}

table! {
    /// One row per compute set and type of vertex in it.
    ipu_compute_sets: IpuVertexRow<'a> {
        /// The compute set's number.
        compute_set: i64,
        /// Its name. Names repeat.
        name: Option<&'a str>,
        /// The codelet. NULL for a compute set with no vertices.
        vertex_type: Option<&'a str>,
        /// How many vertices run it, on all tiles.
        vertices: i64,
    }
}

table! {
    /// One row per step of a depth-first walk of the program tree. Steps are places, not times.
    ipu_programs: IpuProgramRow<'a> {
        /// The step, from 0.
        step: i64,
        /// The step that contains it.
        parent_step: Option<i64>,
        /// Its depth in the tree, from 0.
        depth: i32,
        /// The program's number.
        program: i64,
        /// Its type, such as `Sequence`, `OnTileExecute` or `DoExchange`.
        program_type: Option<&'a str>,
        /// Its name, or its compute set's.
        name: Option<&'a str>,
        /// The compute set that it runs.
        compute_set: Option<i64>,
        /// How often a `Repeat` runs its body.
        repeats: Option<i64>,
        /// What an exchange or a stream copy sends, from all tiles.
        sent_bytes: Option<i64>,
        /// The memory that is live at this step but not throughout, on all tiles.
        temporary_bytes: Option<i64>,
    }
}

table! {
    /// One row per tensor that is not always live, and range of steps in which it is.
    ipu_live_ranges: IpuLiveRangeRow<'a> {
        /// The tensor.
        tensor: &'a str,
        /// Its bytes on all tiles.
        size_bytes: i64,
        /// The first step.
        from_step: i64,
        /// The step after the last.
        to_step: i64,
    }
}

table! {
    /// One row per executed step and IPU, copied as written. No real profile with any is public, so
    /// nothing is derived from them.
    ipu_executed_steps: IpuStepRow<'a> {
        /// Its place in time. This is no step of `ipu_programs`.
        ordinal: Option<i64>,
        /// Its type.
        step_type: Option<&'a str>,
        /// The program's number.
        program: Option<i64>,
        /// The IPU.
        ipu: Option<i64>,
        /// The cycles of its slowest tile, by the schema's own comment.
        cycles: Option<i64>,
        /// The other columns, as JSON with sorted keys.
        args: Option<&'a str>,
    }
}
