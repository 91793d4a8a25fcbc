//! What the server keeps in the temporary folder, and what it gives the browser.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use crate::sandbox::{Sandbox, assert_contains};
use crate::server::Server;
use crate::synthetic::vaiml_file;

fn scratch_folders(sandbox: &Sandbox) -> Vec<PathBuf> {
    let paths = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("vaisql-serve-")).collect()
}

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..3000).any(|_| condition() || (std::thread::sleep(Duration::from_millis(20)), false).1)
}

#[test]
fn a_killed_server_leaves_none_of_the_capture_behind() {
    let sandbox = Sandbox::new();
    sandbox.write("t.json", vaiml_file(&[&[5]]));
    sandbox.write("vaisql-serve-old/.vaisql-owner", "");
    sandbox.write("vaisql-serve-mine/notes.txt", "");
    let mut server = Server::start(sandbox, &["t.json"]);
    assert!(!server.sandbox.path("vaisql-serve-old").exists());
    assert_eq!(scratch_folders(&server.sandbox).len(), 2);
    server.stop();
    assert!(eventually(|| scratch_folders(&server.sandbox) == [server.sandbox.path("vaisql-serve-mine")]));
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_given_a_private_file_and_not_the_token() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/xdg-open", "#!/bin/sh\necho \"$*\" > opened\n");
    fs::set_permissions(sandbox.path("bin/xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.command(&["serve", "-p", "0"]);
    let mut server = command.env("PATH", sandbox.path("bin")).env("DISPLAY", ":0").spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let has_opened = eventually(|| fs::read_to_string(sandbox.path("opened")).is_ok_and(|text| text.ends_with('\n')));
    let seen = has_opened.then(|| PathBuf::from(sandbox.read("opened").trim())).map(|file| {
        (fs::read_to_string(&file), file.parent().map(|folder| folder.metadata().map(|it| it.permissions().mode())))
    });
    server.kill().and_then(|()| server.wait()).unwrap();

    let (page, mode) = seen.unwrap();
    assert_contains(&page.unwrap(), &[&address]);
    assert_eq!(mode.unwrap().unwrap() & 0o777, 0o700);
}
