//! The `vaisql` command.

// Planning a query and filling batches allocate a great deal, and system allocators differ widely.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    vaisql::run_command_line()
}
