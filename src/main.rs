//! The `vaisql` command.

fn main() -> std::process::ExitCode {
    vaisql::run_command_line()
}
